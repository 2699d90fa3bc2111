package optim

import (
	"cmp"

	"gonum.org/v1/gonum/floats"
)

// LMOptions configures [LevenbergMarquardt].
type LMOptions struct {
	// InitialDamping is the first λ, as a fraction of the largest diagonal
	// element of JᵀJ. The default is 1e-3.
	InitialDamping float64
	// Decrease divides λ after a step is taken. The default is 3.
	Decrease float64
	// Increase multiplies λ after a step is refused, and must exceed 1. The default is 2.
	Increase float64
	// MaxAcceleration is the largest ‖a‖/‖v‖ of a step that is tried. The default is 0.75.
	MaxAcceleration float64
	// NoAcceleration steps by v alone, and never calls Curvature.
	NoAcceleration bool
}

// LevenbergMarquardt minimises a sum of squares. It solves
//
//	(JᵀJ + λI) v = −Jᵀr        (JᵀJ + λI) a = −Jᵀ r_vv
//
// and steps by v + a/2. The geodesic acceleration a bends the step along a
// curved valley; where it is large beside v the expansion is not to be trusted,
// and λ rises as it does when the loss fails to fall.
//
// See Transtrum and Sethna, "Improvements to the Levenberg-Marquardt algorithm
// for nonlinear least-squares minimization", arXiv:1201.5885.
type LevenbergMarquardt struct {
	f       LeastSquares
	options LMOptions
	damping float64 // λ; zero before the first step

	// Scratch, which carries nothing from one step to the next.
	jtr, diagonal, shift, velocity, curvature, acceleration, trial []float64
}

// NewLevenbergMarquardt returns an optimiser for f, a function of n parameters.
func NewLevenbergMarquardt(f LeastSquares, n int, options LMOptions) *LevenbergMarquardt {
	options.InitialDamping = cmp.Or(options.InitialDamping, 1e-3)
	options.Decrease = cmp.Or(options.Decrease, 3)
	options.Increase = cmp.Or(options.Increase, 2)
	options.MaxAcceleration = cmp.Or(options.MaxAcceleration, 0.75)
	if options.InitialDamping < 0 || options.Decrease < 1 || options.Increase <= 1 || options.MaxAcceleration < 0 {
		panic("optim: a Levenberg-Marquardt option is out of range")
	}
	return &LevenbergMarquardt{
		f:            f,
		options:      options,
		jtr:          make([]float64, n),
		diagonal:     make([]float64, n),
		shift:        make([]float64, n),
		velocity:     make([]float64, n),
		curvature:    make([]float64, n),
		acceleration: make([]float64, n),
		trial:        make([]float64, n),
	}
}

// Damping returns the λ that the next step tries first, or 0 before the first step.
func (lm *LevenbergMarquardt) Damping() float64 { return lm.damping }

// Refresh does nothing, because every step linearises the objective anew.
func (lm *LevenbergMarquardt) Refresh() {}

// Step linearises once, and raises λ until the loss falls.
func (lm *LevenbergMarquardt) Step(x []float64) (float64, error) {
	checkLength(x, len(lm.trial))
	loss := lm.f.Linearize(x, lm.jtr, lm.diagonal)
	if !finite(loss + floats.Sum(lm.jtr) + floats.Sum(lm.diagonal)) {
		return loss, ErrNotFinite
	}
	largest := floats.Max(lm.diagonal)
	damping := cmp.Or(lm.damping, lm.options.InitialDamping*largest)
	damping = max(damping, epsilon*epsilon*largest)

	for ; damping > 0 && finite(damping); damping *= lm.options.Increase {
		if !lm.solveVelocity(damping) {
			continue
		}
		if -floats.Dot(lm.velocity, lm.jtr) <= epsilon*loss {
			break // Rounding would hide the gain, and more damping only shrinks it.
		}
		floats.AddTo(lm.trial, x, lm.velocity)
		if floats.Equal(lm.trial, x) {
			break
		}
		if !lm.options.NoAcceleration && !lm.accelerate(x) {
			continue
		}
		if trialLoss := lm.f.Loss(lm.trial); finite(trialLoss) && trialLoss < loss {
			copy(x, lm.trial)
			lm.damping = damping / lm.options.Decrease
			return trialLoss, nil
		}
	}
	return loss, ErrStalled
}

// solveVelocity finds v, and reports whether the damped matrix could be factorised.
func (lm *LevenbergMarquardt) solveVelocity(damping float64) bool {
	for i := range lm.shift {
		lm.shift[i] = damping
	}
	if !lm.f.Factor(lm.shift) {
		return false
	}
	lm.f.Solve(lm.velocity, lm.jtr)
	floats.Scale(-1, lm.velocity)
	return true
}

// accelerate adds a/2 to the trial point, and reports whether a is small enough.
func (lm *LevenbergMarquardt) accelerate(x []float64) bool {
	lm.f.Curvature(x, lm.velocity, lm.curvature)
	lm.f.Solve(lm.acceleration, lm.curvature)
	floats.Scale(-1, lm.acceleration)
	floats.AddScaled(lm.trial, 0.5, lm.acceleration)
	return floats.Norm(lm.acceleration, 2) <= lm.options.MaxAcceleration*floats.Norm(lm.velocity, 2)
}
