package main

import "math/big"

// Everything here is exact rational arithmetic, so the output is the same on every machine.

const (
	piDigits  = "3.14159265358979323846264338327950288419716939937510582097494459"
	ln2Digits = "0.69314718055994530941723212145817656807550013436025525412068001"
)

// split returns numbers of precision p, largest first, whose sum is nearest to factor·digits.
func (p precision) split(digits string, factor float64, parts int) []float64 {
	rest, _ := new(big.Rat).SetString(digits)
	rest.Mul(rest, exact(factor))
	return each(parts, func(int) float64 {
		part, _ := rest.Float64()
		part = byPrecision(p, float64(float32(part)), part)
		rest.Sub(rest, exact(part))
		return part
	})
}

func exact(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// overFactorial returns signⁱ/n!.
func overFactorial(sign, i, n int) *big.Rat {
	numerator := new(big.Int).Exp(big.NewInt(int64(sign)), big.NewInt(int64(i)), nil)
	return new(big.Rat).SetFrac(numerator, new(big.Int).MulRange(1, int64(n)))
}

// padeNumerator returns the polynomial P of that degree for which P(x)/P(-x) has the most terms of exp's series.
func padeNumerator(degree int) []float64 {
	term := exact(1)
	return each(degree+1, func(i int) float64 {
		c, _ := term.Float64()
		term.Mul(term, big.NewRat(int64(degree-i), int64((2*degree-i)*(i+1))))
		return c
	})
}

// taylorTerms is enough that what is left out of every series here is far below float64's rounding.
const taylorTerms = 18

// economise returns a short polynomial that is within tolerance of the power series Σ term(i)·xⁱ on
// [low, high], before its coefficients are rounded. It cancels the highest term with a multiple of
// the Chebyshev polynomial of that degree for as long as the tolerance allows (Lanczos's method).
func economise(term func(i int) *big.Rat, low, high, tolerance float64) []float64 {
	series, chebyshev, budget := each(taylorTerms, term), chebyshevPolynomials(low, high), exact(tolerance)
	for n := len(series) - 1; n > 0; n-- {
		multiple := new(big.Rat).Quo(series[n], chebyshev[n][n])
		if budget.Sub(budget, new(big.Rat).Abs(multiple)).Sign() < 0 {
			break
		}
		series = series[:n]
		for i, c := range series {
			c.Sub(c, new(big.Rat).Mul(multiple, chebyshev[n][i]))
		}
	}
	return each(len(series), func(i int) float64 {
		c, _ := series[i].Float64()
		return c
	})
}

// chebyshevPolynomials returns the coefficients in x of each Tₙ(u), where u = slope·x + intercept
// maps [low, high] to [-1, 1].
func chebyshevPolynomials(low, high float64) [][]*big.Rat {
	length := new(big.Rat).Sub(exact(high), exact(low))
	slope := new(big.Rat).Quo(exact(2), length)
	intercept := new(big.Rat).Sub(exact(1), new(big.Rat).Mul(slope, exact(high)))
	t := each(taylorTerms, func(int) []*big.Rat { return each(taylorTerms, func(int) *big.Rat { return new(big.Rat) }) })
	t[0][0], t[1][0], t[1][1] = exact(1), intercept, slope
	for n := 2; n < taylorTerms; n++ {
		for i, c := range t[n][:n+1] { // Tₙ = 2u·Tₙ₋₁ - Tₙ₋₂
			c.Mul(intercept, t[n-1][i])
			if i > 0 {
				c.Add(c, new(big.Rat).Mul(slope, t[n-1][i-1]))
			}
			c.Add(c, c).Sub(c, t[n-2][i])
		}
	}
	return t
}
