package main

import "fmt"

const (
	maxDerivative = 5
	// widestBundle covers the latency of a multiply-add on current cores, and is at most one row.
	widestBundle = 4
)

// series returns the nth derivative of a function. It is called for n = 0, 1, 2… in turn.
type series func(n int) bundle

// activations are in the order of kernels.Activation. One that cannot handle x jumps to leave.
var activations = []struct {
	name     string
	logistic bool
	at       func(k *kernel, x bundle, leave label) series
}{
	{"sigmoid", true, sigmoid}, {"swish", false, swish}, {"tanh", true, tanh}, {"sin", false, sin},
}

func addActivations(f *file) {
	for i, activation := range activations {
		for derivatives := range maxDerivative + 1 {
			name := fmt.Sprint(activation.name, derivatives)
			f.addWidest("activate", i*(maxDerivative+1)+derivatives, name, widestBundle, func(k *kernel) {
				z, value := k.argument("ActivateArgs_Z"), k.argument("ActivateArgs_Value")
				first, stride := k.argument("ActivateArgs_Derivatives"), k.argument("ActivateArgs_Stride")
				bytes, channel, leave := k.argument("ActivateArgs_Bytes"), k.integer("channel"), k.newLabel("leave")
				k.sweep(bytes, []register{z, value, first}, func() {
					derivative := activation.at(k, k.read(z), leave)
					k.write(value, derivative(0))
					for n := range derivatives {
						k.write(k.walk(channel, first, stride, n), derivative(n+1))
					}
				})
				k.place(leave)
				k.storeInt(k.args.field("ActivateArgs_Bytes"), bytes)
				k.ret()
			})
		}
	}
}

// walk returns a register that holds first + n·stride. It is called for n = 0, 1, 2… in turn.
func (k *kernel) walk(cursor, first, stride register, n int) register {
	if n == 0 {
		return first
	}
	if n == 1 {
		k.moveInt(cursor, first)
	}
	k.addInt(cursor, stride)
	return cursor
}

// flushBeyond is the last whole x for which exp(-x) is a normal number. From the next on, powerOfTwo makes it 0.
func (p precision) flushBeyond() float64 { return byPrecision(p, 87.0, 708.0) }

// sigmoid takes exp(x) as a ratio a/b, so that s = a/(a + b) and 1 - s = b/(a + b) both keep their relative accuracy.
// Its derivatives are polynomials in p = s(1 - s), times 1 - 2s for the even ones.
func sigmoid(k *kernel, x bundle, _ label) series {
	return clampedSigmoid(k, k.clamp(x, -k.flushBeyond()-1, k.flushBeyond()))
}

func clampedSigmoid(k *kernel, x bundle) series {
	a, b := k.expRatio(x)
	sum := k.add(a, b)
	s := k.div(a, sum)
	var rest, p, second bundle
	return func(n int) bundle {
		switch n {
		case 0:
			return s
		case 1:
			rest = k.div(k.choose(x, less, k.constant(k.flushBeyond()), b, k.constant(0)), sum)
			p = k.mul(s, rest)
			return p
		case 2:
			second = k.mul(p, k.sub(rest, s))
			return second
		case 3:
			return k.mul(p, k.polynomial(p, 1, -6))
		case 4:
			return k.mul(second, k.polynomial(p, 1, -12))
		default:
			return k.mul(p, k.polynomial(p, 1, -30, 120))
		}
	}
}

// swish is x·s(x), whose nth derivative is x·s⁽ⁿ⁾ + n·s⁽ⁿ⁻¹⁾. Clamping x keeps Inf·0 out of them.
func swish(k *kernel, x bundle, _ label) series {
	x = k.do(atLeast, x, k.constant(-k.flushBeyond()-1))
	clamped := k.do(atMost, x, k.constant(k.flushBeyond()))
	s := clampedSigmoid(k, clamped)
	var previous bundle
	return func(n int) bundle {
		lower := previous
		if previous = s(n); n == 0 {
			return k.mul(x, previous)
		}
		if n > 1 {
			lower = k.scale(lower, float64(n))
		}
		return k.fma(clamped, previous, lower)
	}
}

// tanh's derivatives are polynomials in p = 1 - t², times -2t for the even ones.
func tanh(k *kernel, x bundle, _ label) series {
	t := k.tanh(x)
	var p, second bundle
	return func(n int) bundle {
		switch n {
		case 0:
			return t
		case 1:
			p = k.fma(k.negate(t), t, k.constant(1))
			return p
		case 2:
			second = k.mul(k.scale(t, -2), p)
			return second
		case 3:
			return k.mul(p, k.polynomial(p, 4, -6))
		case 4:
			return k.mul(second, k.polynomial(p, 4, -12))
		default:
			return k.mul(p, k.polynomial(p, 16, -120, 120))
		}
	}
}

// sin reduces by π, so that sine and cosine each take one series and a sign, and no blend.
// Both are within 2 ulp of 1.
func sin(k *kernel, x bundle, leave label) series {
	k.leaveIfHuge(x, leave)
	r, rounded := k.reduce(x, k.split(piDigits, -1, 2), k.rounder())
	sign, square := k.shifted(rounded, k.bits()-1), k.mul(r, r)
	var pair [2]bundle
	return func(n int) bundle {
		switch n {
		case 0:
			pair[0] = k.sinSeries(k.do(bitXor, r, sign), square, halfTurnSquare)
		case 1:
			pair[1] = k.do(bitXor, k.cosSeries(square, halfTurnSquare), sign)
		case 2, 3:
			return k.negate(pair[n%2])
		}
		return pair[n%2]
	}
}
