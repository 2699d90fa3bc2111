package main

import (
	"math"
	"math/big"
)

// The elementary functions. Each reduces its argument to a short interval and evaluates a Taylor
// series that economise has shortened until its error is a fraction of an ulp. NaN gives NaN.

// rounder is a number that rounds whatever is added to it to an integer, which is then in the sum's low bits.
func (p precision) rounder() float64 { return math.Ldexp(1.5, p.mantissaBits) }

// reduce returns r = x - n·step for the nearest integer n, and n + rounder. The step is given in
// parts, negated, so that each product is subtracted with one rounding (Cody and Waite's method).
func (k *kernel) reduce(x bundle, negatedStep []float64, rounder float64) (r, rounded bundle) {
	magic := k.constant(rounder)
	rounded = k.fma(x, k.constant(-1/negatedStep[0]), magic)
	n := k.sub(rounded, magic)
	for _, part := range negatedStep {
		x = k.fma(n, k.constant(part), x)
	}
	return x, rounded
}

// exponentRounder is a rounder whose sums powerOfTwo takes.
func (p precision) exponentRounder() float64 { return p.rounder() + float64(p.bias) }

func (k *kernel) powerOfTwo(rounded bundle) bundle { return k.shifted(rounded, k.mantissaBits) }

// expParts returns q and n + exponentRounder, where exp(x) = 2ⁿ(1 + q).
// q = r + r²P(r) for |r| ≤ ln(2)/2 is within an ulp, however small it is.
func (k *kernel) expParts(x bundle) (q, rounded bundle) {
	r, rounded := k.reduce(x, k.split(ln2Digits, -1, 2), k.exponentRounder())
	p := economise(func(i int) *big.Rat { return overFactorial(1, i, i+2) }, -0.347, 0.347, 0.6*k.epsilon())
	// The even and odd terms run side by side, which halves the longest chain in an activation.
	square, halves := k.mul(r, r), evenAndOdd(p)
	return k.fma(k.fma(k.polynomial(square, halves[1]...), r, k.polynomial(square, halves[0]...)), square, r), rounded
}

// expRatio returns a and b, with b near 1, such that exp(x) = a/b. It suits a caller that divides anyway:
// Padé's approximant P(r)/P(-r) takes half the multiply-adds of a series.
func (k *kernel) expRatio(x bundle) (a, b bundle) {
	r, rounded := k.reduce(x, k.split(ln2Digits, -1, 2), k.exponentRounder())
	square, halves := k.mul(r, r), evenAndOdd(padeNumerator(byPrecision(k.precision, 3, 6)))
	even, odd := k.polynomial(square, halves[0]...), k.polynomial(square, halves[1]...)
	b = k.fma(k.negate(r), odd, even)
	return k.mul(k.fma(r, odd, even), k.powerOfTwo(rounded)), b
}

func evenAndOdd(coefficients []float64) (halves [2][]float64) {
	for i, c := range coefficients {
		halves[i%2] = append(halves[i%2], c)
	}
	return halves
}

// exp is within 2 ulp everywhere. Scaling in two halves lets it overflow and underflow as it should.
func (k *kernel) exp(x bundle) bundle {
	limit := byPrecision(k.precision, 105.0, 750.0)
	q, rounded := k.expParts(k.clamp(x, -limit, limit))
	magic := k.constant(k.exponentRounder())
	half := k.fma(k.sub(rounded, magic), k.constant(0.5), magic)
	rest := k.powerOfTwo(k.add(k.sub(rounded, half), magic))
	first := k.powerOfTwo(half)
	return k.mul(k.fma(q, first, first), rest)
}

// tanh is m/(m + 2) with m = exp(2|x|) - 1, which does not cancel near 0. It is within 3 ulp.
func (k *kernel) tanh(x bundle) bundle {
	saturated := byPrecision(k.precision, 10.0, 20.0) // tanh rounds to 1 from here on.
	size := k.do(atMost, k.abs(x), k.constant(saturated))
	q, rounded := k.expParts(k.add(size, size))
	power := k.powerOfTwo(rounded)
	m := k.fma(q, power, k.offset(power, -1))
	return k.do(bitOr, k.div(m, k.offset(m, 2)), k.sign(x))
}

// log writes x as 2ⁿ(1 + f) with 1 + f in [√½, √2), and takes log(1 + f) = 2·atanh(s) for
// s = f/(2 + f) as f - s(f - s²P(s²)). It is within 2 ulp everywhere.
func (k *kernel) log(x bundle) bundle {
	integral := math.Ldexp(1, k.mantissaBits)
	smallest := math.Ldexp(1, 1-k.bias)
	normal := k.choose(x, less, k.constant(smallest), k.scale(x, integral), x)
	rootHalf := k.encode(math.Sqrt2 / 2)
	carried := k.do(integerPlus, normal, k.pattern(k.encode(1)-rootHalf))
	n := k.do(bitOr, k.shifted(carried, -k.mantissaBits), k.constant(integral))
	excess := integral + float64(k.bias)
	n = k.sub(n, k.choose(x, less, k.constant(smallest), k.constant(excess+float64(k.mantissaBits)), k.constant(excess)))
	mantissa := k.do(bitAnd, carried, k.pattern(1<<k.mantissaBits-1))
	f := k.offset(k.do(integerPlus, mantissa, k.pattern(rootHalf)), -1)

	s := k.div(f, k.offset(f, 2))
	square := k.mul(s, s)
	p := economise(func(i int) *big.Rat { return big.NewRat(2, int64(2*i+3)) }, 0, 0.0295, 4*k.epsilon())
	y := k.fma(s, k.sub(k.mul(square, k.polynomial(square, p...)), f), f)
	ln2 := k.split(ln2Digits, 1, 2)
	y = k.fma(n, k.constant(ln2[0]), k.fma(n, k.constant(ln2[1]), y))

	y = k.choose(x, less, k.constant(math.Inf(1)), y, x)
	y = k.choose(x, equal, k.constant(0), k.constant(math.Inf(-1)), y)
	quietNaN := k.encode(math.Inf(1)) | 1<<(k.mantissaBits-1)
	return k.choose(x, less, k.constant(0), k.pattern(quietNaN), y)
}

// leaveIfHuge jumps unless x is small enough for the reductions below: there the rounding of 1/π
// takes r less than 1 % past its interval. One test of the sum serves the whole bundle.
func (k *kernel) leaveIfHuge(x bundle, to label) {
	k.mayLeave = true
	sizes := k.abs(x)
	for len(sizes) > 1 {
		sizes = mergePairs(sizes, func(a, b *vector) *vector { return k.binary(plus, a, b) })
	}
	k.jumpUnlessAllLess(sizes[0], k.constant(byPrecision(k.precision, 0x1p17, 0x1p32))[0], to)
}

// The bounds of r² after reduction by π and by π/2, with 1 % to spare in r.
const (
	halfTurnSquare    = 2.52
	quarterTurnSquare = 0.63
)

// sinSeries returns r + r³P(r²) for r² ≤ bound.
func (k *kernel) sinSeries(r, square bundle, bound float64) bundle {
	p := economise(func(i int) *big.Rat { return overFactorial(-1, i+1, 2*i+3) }, 0, bound, k.epsilon()/(4*bound))
	return k.fma(k.mul(square, r), k.polynomial(square, p...), r)
}

// cosSeries returns 1 + r²P(r²) for r² ≤ bound.
func (k *kernel) cosSeries(square bundle, bound float64) bundle {
	p := economise(func(i int) *big.Rat { return overFactorial(-1, i+1, 2*i+2) }, 0, bound, k.epsilon()/(4*bound))
	return k.polynomial(square, append([]float64{1}, p...)...)
}

// turnedSin returns sin(x + quarters·π/2) within 2 ulp. Reducing by π/2 makes it exact at its
// peaks and accurate near its zeros, which a user's formula may depend on and an activation does not.
func (k *kernel) turnedSin(x bundle, quarters int, leave label) bundle {
	k.leaveIfHuge(x, leave)
	r, quadrant := k.reduce(x, k.split(piDigits, -0.5, 3), k.rounder()+float64(quarters))
	square := k.mul(r, r)
	sin, cos := k.sinSeries(r, square, quarterTurnSquare), k.cosSeries(square, quarterTurnSquare)
	negativeIfOdd := k.do(bitOr, k.shifted(quadrant, k.bits()-1), k.constant(1))
	y := k.choose(negativeIfOdd, less, k.constant(0), cos, sin)
	return k.do(bitXor, y, k.sign(k.shifted(quadrant, k.bits()-2)))
}
