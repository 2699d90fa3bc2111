package kernels

import (
	"math"
	"math/big"
)

// References in arbitrary precision, with enough bits for fifth differences.
const referenceBits = 256

type number = *big.Float

func precise(x float64) number { return new(big.Float).SetPrec(referenceBits).SetFloat64(x) }
func sum(a, b number) number   { return new(big.Float).Add(a, b) }
func times(a, b number) number { return new(big.Float).Mul(a, b) }
func over(a, b number) number  { return new(big.Float).Quo(a, b) }

func rounded(a number) float64 {
	x, _ := a.Float64()
	return x
}

// halved returns x/2ⁿ below 2⁻²⁴, where a few terms of a series are enough, and n.
func halved(x number) (number, int) {
	n := max(x.MantExp(nil)+24, 0)
	return new(big.Float).SetMantExp(x, -n), n
}

// evenAndOdd returns cosh and sinh of a tiny x, or cos and sin if sign is -1.
func evenAndOdd(x number, sign float64) (even, odd number) {
	even, odd = precise(1), x
	for n, term := 2.0, x; n < 12; n += 2 {
		term = over(times(term, x), precise(sign*n))
		even = sum(even, term)
		term = over(times(term, x), precise(n+1))
		odd = sum(odd, term)
	}
	return even, odd
}

func preciseExp(x number) number {
	tiny, n := halved(x)
	y := sum(evenAndOdd(tiny, 1))
	for range n {
		y = times(y, y)
	}
	return y
}

func preciseCosSin(x number) (cos, sin number) {
	tiny, n := halved(x)
	cos, sin = evenAndOdd(tiny, -1)
	for range n {
		half := times(sin, cos)
		cos, sin = new(big.Float).Sub(times(cos, cos), times(sin, sin)), sum(half, half)
	}
	return cos, sin
}

func preciseCos(x number) number {
	cos, _ := preciseCosSin(x)
	return cos
}

func preciseSin(x number) number {
	_, sin := preciseCosSin(x)
	return sin
}

// preciseLog improves a float64 guess by a step of Newton's method.
func preciseLog(x number) number {
	mantissa, exponent := math.Frexp(rounded(x))
	y := precise(math.Log(mantissa) + float64(exponent)*math.Ln2)
	return sum(y, sum(over(x, preciseExp(y)), precise(-1)))
}

func preciseSigmoid(x number) number {
	e := preciseExp(x)
	return over(e, sum(e, precise(1)))
}

func preciseTanh(x number) number {
	return sum(times(precise(2), preciseSigmoid(sum(x, x))), precise(-1))
}

var preciseActivations = [...]func(number) number{
	Sigmoid: preciseSigmoid,
	Swish:   func(x number) number { return times(x, preciseSigmoid(x)) },
	Tanh:    preciseTanh,
	Sin:     preciseSin,
}

// differences returns f's derivatives at x from central differences, whose error is about step².
func differences(f func(number) number, x float64) (derivatives [MaxDerivative + 1]float64) {
	const step = 0x1p-32
	table := make([]number, 2*MaxDerivative+1)
	for i := range table {
		table[i] = f(sum(precise(x), precise(float64(i-MaxDerivative)*step)))
	}
	for n := range derivatives {
		derivatives[n] = rounded(table[len(table)/2])
		for i := range len(table) - 2 {
			table[i] = over(new(big.Float).Sub(table[i+2], table[i]), precise(2*step))
		}
		table = table[:max(len(table)-2, 0)]
	}
	return derivatives
}

// spread returns n arguments of both signs up to limit: a third uniform, a third uniform up to 3,
// and a third uniform in their logarithm down to 1e-12.
func spread[T Float](n int, limit float64) []T {
	random, xs := seeded(), make([]float64, n)
	for i := range xs {
		u := 2*random.Float64() - 1
		xs[i] = []float64{u * limit, u * 3, math.Copysign(limit*math.Pow(1e-12/limit, math.Abs(u)), u)}[i%3]
	}
	return wholeRows[T](xs)
}

func applyPrecisely[T Float](f func(number) number, xs []T) []number {
	ys := make([]number, len(xs))
	for i, x := range xs {
		ys[i] = f(precise(float64(x)))
	}
	return ys
}

// worstULP returns the largest error and its index. Results below floor are measured in its ulp.
func worstULP[T Float](got []T, want []number, floor float64) (worst float64, at int) {
	for i, y := range got {
		if math.IsNaN(float64(y)) {
			return math.Inf(1), i
		}
		unit := precise(ulp[T](max(math.Abs(rounded(want[i])), floor)))
		if e := math.Abs(rounded(over(sum(want[i], precise(-float64(y))), unit))); e > worst {
			worst, at = e, i
		}
	}
	return worst, at
}
