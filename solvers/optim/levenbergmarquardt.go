package optim

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

// LMOptions configures [LevenbergMarquardt].
type LMOptions struct {
	// InitialDamping is the first λ, as a fraction of the largest diagonal element of JᵀJ. The default is 1e-5.
	InitialDamping float64
	// Corrections is the most that one step takes. The default is 16; 1 gives the usual
	// geodesic acceleration, and a negative number plain Levenberg-Marquardt.
	Corrections int
}

// LevenbergMarquardt minimises a sum of squares, with geodesic acceleration carried to higher order.
//
// A step δ starts as the velocity v = −(JᵀJ + λI)⁻¹ Jᵀr. Where the valley is curved, r(x+δ) is not what J
// predicted, and the same factor gives a correction:
//
//	δ ← δ − (JᵀJ + λI)⁻¹ (Jᵀ r(x+δ) + λδ)
//
// The first is half the geodesic acceleration (Transtrum and Sethna, arXiv:1201.5885), with r's second derivative
// along v taken as a difference. Repeating it bends the step further along the valley, at far less cost than a
// new JᵀJ, and so lets λ fall much lower: networks need about a quarter of the iterations. Anderson mixing
// of the corrections, and a λ for each layer, were no better.
type LevenbergMarquardt struct {
	f       LeastSquares
	options LMOptions
	damping float64 // λ; zero before the first step

	// Scratch, which carries nothing from one step to the next.
	jtr, diagonal, shift, step, correction, trial, best []float64
}

// A step's gain is the share of the predicted fall in the loss that it achieves.
const (
	ampleGain = 0.9 // needs no more correcting
	goodGain  = 0.6 // lowers λ
	poorGain  = 0.1 // raises λ, though the step is taken

	dampingFactor = 3
	// Each diagonal element is also raised by its own rounding error, so that λ can fall below that of the largest.
	diagonalError = 4 * epsilon
	leastDamping  = 1e-4 * epsilon
	// largestCorrection is relative to the step. Beyond it the expansion is not to be trusted.
	largestCorrection = 0.75
	// A correction is slow if it takes off less than this share of what is left to gain. Two slow ones end a step.
	slowCorrection = 0.3
)

// NewLevenbergMarquardt returns an optimiser for f, a function of n parameters.
func NewLevenbergMarquardt(f LeastSquares, n int, options LMOptions) *LevenbergMarquardt {
	options.InitialDamping, options.Corrections = cmp.Or(options.InitialDamping, 1e-5), cmp.Or(options.Corrections, 16)
	if options.InitialDamping < 0 {
		panic("optim: the damping is negative")
	}
	lm := &LevenbergMarquardt{f: f, options: options}
	for _, vector := range []*[]float64{&lm.jtr, &lm.diagonal, &lm.shift, &lm.step, &lm.correction, &lm.trial, &lm.best} {
		*vector = make([]float64, n)
	}
	return lm
}

// Damping returns the λ that the next step tries first, in the units of InitialDamping.
func (lm *LevenbergMarquardt) Damping() float64 {
	if lm.damping == 0 {
		return lm.options.InitialDamping
	}
	return lm.damping / floats.Max(lm.diagonal)
}

// Refresh does nothing, because every step linearises the objective anew.
func (lm *LevenbergMarquardt) Refresh() {}

// Step linearises once, and raises λ until the loss falls. Its last evaluation of the objective is at the new x.
func (lm *LevenbergMarquardt) Step(x []float64) (float64, error) {
	checkLength(x, len(lm.trial))
	loss := lm.f.Linearize(x, lm.jtr, lm.diagonal)
	if !finite(loss + floats.Sum(lm.jtr) + floats.Sum(lm.diagonal)) {
		return loss, ErrNotFinite
	}
	largest := floats.Max(lm.diagonal)
	damping := max(cmp.Or(lm.damping, lm.options.InitialDamping*largest), leastDamping*largest)

	for ; damping > 0 && finite(damping); damping *= dampingFactor {
		if !lm.solveVelocity(damping) {
			continue
		}
		predicted := -floats.Dot(lm.step, lm.jtr)
		for i, v := range lm.step {
			predicted += lm.shift[i] * v * v
		}
		if floats.AddTo(lm.trial, x, lm.step); predicted <= epsilon*loss || floats.Equal(lm.trial, x) {
			break // Rounding would hide the gain, and more damping only shrinks it.
		}
		reached := lm.correct(x, damping, loss-predicted, loss-ampleGain*predicted)
		if reached >= loss {
			continue
		}
		switch gain := (loss - reached) / predicted; {
		case gain > goodGain:
			damping /= dampingFactor
		case gain < poorGain:
			damping *= dampingFactor
		}
		if !floats.Equal(lm.trial, lm.best) {
			lm.f.Loss(lm.best)
		}
		copy(x, lm.best)
		lm.damping = damping
		return reached, nil
	}
	return loss, ErrStalled
}

// solveVelocity sets the step to v, and reports whether the damped matrix could be factorised.
func (lm *LevenbergMarquardt) solveVelocity(damping float64) bool {
	for i := range lm.shift {
		lm.shift[i] = damping + diagonalError*lm.diagonal[i]
	}
	if !lm.f.Factor(lm.shift) {
		return false
	}
	lm.f.Solve(lm.step, lm.jtr)
	floats.Scale(-1, lm.step)
	return true
}

// correct bends the step until its loss is ample, or stops nearing the one promised.
// It leaves the best point that it tried in lm.best, and returns the loss there.
func (lm *LevenbergMarquardt) correct(x []float64, damping, promised, ample float64) (least float64) {
	least = math.Inf(1)
	for corrections, slow := 0, 0; ; corrections++ {
		var loss float64
		last := corrections >= lm.options.Corrections
		if last {
			loss = lm.f.Loss(lm.trial)
		} else {
			loss = lm.f.Project(x, lm.trial, lm.correction)
		}
		if !finite(loss) {
			return least
		}
		if least-loss <= slowCorrection*(loss-promised) {
			slow++
		}
		if loss < least {
			least = loss
			copy(lm.best, lm.trial)
		}
		if last || loss <= ample || slow == 2 {
			return least
		}
		floats.AddScaled(lm.correction, damping, lm.step)
		lm.f.Solve(lm.correction, lm.correction)
		if size := floats.Norm(lm.correction, 2); !finite(size) || size > largestCorrection*floats.Norm(lm.step, 2) {
			return least
		}
		floats.Sub(lm.step, lm.correction)
		floats.AddTo(lm.trial, x, lm.step)
	}
}
