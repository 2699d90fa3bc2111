package main

import "math"

// precision is an IEEE 754 binary format.
type precision struct{ elementBytes, mantissaBits, bias int }

var (
	single = precision{elementBytes: 4, mantissaBits: 23, bias: 127}
	double = precision{elementBytes: 8, mantissaBits: 52, bias: 1023}
)

func byPrecision[T any](p precision, ifSingle, ifDouble T) T {
	if p == single {
		return ifSingle
	}
	return ifDouble
}

func (p precision) bits() int        { return 8 * p.elementBytes }
func (p precision) signBit() uint64  { return 1 << (p.bits() - 1) }
func (p precision) epsilon() float64 { return math.Ldexp(1, -p.mantissaBits) }

func (p precision) encode(x float64) uint64 {
	return byPrecision(p, uint64(math.Float32bits(float32(x))), math.Float64bits(x))
}

// bundle is several vectors that go through the same arithmetic, interleaved to hide latency.
// A bundle of one vector, such as a constant, is shared by all the vectors that it meets.
type bundle []*vector

func (b bundle) at(i int) *vector { return b[i%len(b)] }

func (k *kernel) read(from register) bundle {
	return each(k.width, func(i int) *vector { return k.load(from.at(i * k.vectorBytes)) })
}

func (k *kernel) write(to register, b bundle) {
	for i := range k.width {
		k.store(to.at(i*k.vectorBytes), b.at(i))
	}
}

func (k *kernel) pattern(bits uint64) bundle {
	if bits == 0 {
		return bundle{k.zero()}
	}
	return bundle{k.pooled(k.constantOffset(bits))}
}

func (k *kernel) constant(x float64) bundle { return k.pattern(k.encode(x)) }

func (k *kernel) do(op operation, a, b bundle) bundle {
	return each(max(len(a), len(b)), func(i int) *vector { return k.binary(op, a.at(i), b.at(i)) })
}

func (k *kernel) add(a, b bundle) bundle            { return k.do(plus, a, b) }
func (k *kernel) sub(a, b bundle) bundle            { return k.do(minus, a, b) }
func (k *kernel) mul(a, b bundle) bundle            { return k.do(times, a, b) }
func (k *kernel) div(a, b bundle) bundle            { return k.do(over, a, b) }
func (k *kernel) scale(a bundle, c float64) bundle  { return k.mul(a, k.constant(c)) }
func (k *kernel) offset(a bundle, c float64) bundle { return k.add(a, k.constant(c)) }
func (k *kernel) abs(a bundle) bundle               { return k.do(bitAnd, a, k.pattern(k.signBit()-1)) }
func (k *kernel) sign(a bundle) bundle              { return k.do(bitAnd, a, k.pattern(k.signBit())) }
func (k *kernel) negate(a bundle) bundle            { return k.do(bitXor, a, k.pattern(k.signBit())) }

// clamp leaves NaN as it is.
func (k *kernel) clamp(a bundle, low, high float64) bundle {
	return k.do(atMost, k.do(atLeast, a, k.constant(low)), k.constant(high))
}

func (k *kernel) shifted(a bundle, bits int) bundle {
	return each(len(a), func(i int) *vector { return k.shift(a[i], bits) })
}

// fma returns a·b + c.
func (k *kernel) fma(a, b, c bundle) bundle {
	return each(k.width, func(i int) *vector { return k.fused(a.at(i), b.at(i), c.at(i)) })
}

// sumProduct is fma for a sum that may not have begun.
func (k *kernel) sumProduct(a, b, sum bundle) bundle {
	if sum == nil {
		return k.mul(a, b)
	}
	return k.fma(a, b, sum)
}

func (k *kernel) choose(a bundle, is relation, b, yes, no bundle) bundle {
	return each(k.width, func(i int) *vector { return k.blend(a.at(i), is, b.at(i), yes.at(i), no.at(i)) })
}

// polynomial evaluates Σ coefficients[i]·xⁱ by Horner's rule. Running the even and odd terms side
// by side did not pay on Zen 4: it slowed the sine by 5 %.
func (k *kernel) polynomial(x bundle, coefficients ...float64) bundle {
	sum := k.constant(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = k.fma(sum, x, k.constant(coefficients[i]))
	}
	return sum
}
