package optim

import (
	"errors"
	"math"
)

var (
	// ErrStalled reports that no step lowers the loss. The point is unchanged.
	ErrStalled = errors.New("optim: no step lowers the loss")
	// ErrNotFinite reports that the loss or its derivatives are NaN or infinite
	// at the point passed to Step. The point is unchanged.
	ErrNotFinite = errors.New("optim: the loss or its gradient is not finite")
)

// Objective is a function to minimise. It must neither change nor keep x.
// It may return NaN or an infinity at a bad trial point, which is then refused.
type Objective interface {
	// Loss returns the loss at x.
	Loss(x []float64) float64
	// Gradient overwrites gradient with the gradient at x, and returns the loss.
	Gradient(x, gradient []float64) float64
}

// LeastSquares is an objective whose loss is ‖r‖², for residuals r with
// Jacobian J. Factor and Solve refer to the latest Linearize, even
// if Loss has been called at other points since.
type LeastSquares interface {
	Objective
	// Linearize forms and keeps JᵀJ at x, overwrites jtr with Jᵀr and diagonal
	// with the diagonal of JᵀJ, and returns the loss.
	Linearize(x, jtr, diagonal []float64) float64
	// Factor factorises JᵀJ + diag(shift), and reports whether it is positive definite.
	Factor(shift []float64) bool
	// Solve overwrites dst with (JᵀJ + diag(shift))⁻¹ b, by the latest Factor. dst may be b.
	Solve(dst, b []float64)
	// Project overwrites dst with J(x)ᵀ r(trial), and returns the loss at trial.
	Project(x, trial, dst []float64) float64
}

// Optimizer lowers an objective one step at a time.
type Optimizer interface {
	// Step updates x in place and returns the loss there; Adam and SOAP return the
	// loss before the update. The error is nil, ErrStalled or ErrNotFinite.
	Step(x []float64) (loss float64, err error)
	// Refresh says that the objective or x has changed. It drops the remembered
	// loss and gradient, and keeps curvature, moments and damping.
	Refresh()
}

// epsilon is the distance from 1 to the next float64.
const epsilon = 0x1p-52

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func checkLength(x []float64, n int) {
	if len(x) != n {
		panic("optim: the point's length differs from the optimiser's")
	}
}
