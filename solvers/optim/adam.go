package optim

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/kernels"
)

const (
	// adamChunkRows of each vector stay in L1 through all the passes of an update.
	adamChunkRows = 24
	// momentGrain, added and taken away, rounds a fading moment long before it is subnormal.
	momentGrain = 1e-100
)

// AdamOptions configures [Adam].
type AdamOptions struct {
	// Rate is the learning rate until SetRate changes it. The default is 1e-3.
	Rate float64
	// Beta1 and Beta2, both below 1, are the decay of the mean and of the mean square
	// of the gradient. The defaults are 0.9 and 0.999.
	Beta1, Beta2 float64
	// Epsilon is added to the root mean square. The default is 1e-8.
	Epsilon float64
}

// Adam steps against the running mean of the gradient, divided by its running
// root mean square. It suits objectives that change at every step, and never stalls.
//
// See Kingma and Ba, "Adam: A Method for Stochastic Optimization", arXiv:1412.6980.
type Adam struct {
	f       Objective
	options AdamOptions
	n       int
	steps   int
	// arena holds three vectors padded to whole rows: the gradient, which becomes the
	// step, and the decaying sums of the gradient and of its square.
	arena []float64

	accumulate, divide *kernels.Program[float64]
}

// NewAdam returns an optimiser for f, a function of n parameters.
func NewAdam(f Objective, n int, options AdamOptions) *Adam {
	options.Rate = cmp.Or(options.Rate, 1e-3)
	options.Beta1 = cmp.Or(options.Beta1, 0.9)
	options.Beta2 = cmp.Or(options.Beta2, 0.999)
	options.Epsilon = cmp.Or(options.Epsilon, 1e-8)
	if min(options.Rate, options.Beta1, options.Beta2, options.Epsilon) < 0 || max(options.Beta1, options.Beta2) >= 1 {
		panic("optim: an Adam option is out of range")
	}
	lanes, set := kernels.Lanes[float64](), kernels.For[float64]()
	rows := (n + lanes - 1) / lanes
	work, sum, squares := 0, rows, 2*rows
	return &Adam{
		f:       f,
		options: options,
		n:       n,
		arena:   kernels.Alloc[float64](3 * rows * lanes),
		accumulate: set.Compile([]kernels.Instruction{
			{Op: kernels.OpScaleAdd, Dst: sum, A: sum, B: work, Imm: options.Beta1},
			{Op: kernels.OpShift, Dst: sum, A: sum, Imm: momentGrain},
			{Op: kernels.OpShift, Dst: sum, A: sum, Imm: -momentGrain},
			{Op: kernels.OpMul, Dst: work, A: work, B: work},
			{Op: kernels.OpScaleAdd, Dst: squares, A: squares, B: work, Imm: options.Beta2},
			// The sum of squares is positive, so a floor serves, and keeps the padding from 0/0.
			{Op: kernels.OpShift, Dst: squares, A: squares, Imm: momentGrain * momentGrain},
			{Op: kernels.OpSqrt, Dst: work, A: squares},
		}),
		divide: set.Compile([]kernels.Instruction{{Op: kernels.OpDiv, Dst: work, A: sum, B: work}}),
	}
}

// SetRate sets the learning rate of the steps that follow; see [Schedule].
func (a *Adam) SetRate(rate float64) { a.options.Rate = rate }

// Refresh does nothing, because every step evaluates the objective anew.
func (a *Adam) Refresh() {}

// Step evaluates the gradient once, and returns the loss from before the update.
func (a *Adam) Step(x []float64) (float64, error) {
	checkLength(x, a.n)
	gradient := a.arena[:a.n:a.n]
	loss := a.f.Gradient(x, gradient)
	if !finite(loss + floats.Dot(gradient, gradient)) {
		return loss, ErrNotFinite
	}
	a.steps++
	// Dividing a decaying sum by the sum of its weights gives the unbiased moment.
	weights := func(beta float64) float64 { return (1 - math.Pow(beta, float64(a.steps))) / (1 - beta) }
	root := math.Sqrt(weights(a.options.Beta2))
	rate := a.options.Rate * root / weights(a.options.Beta1)

	lanes := kernels.Lanes[float64]()
	for from := 0; from < a.n; from += adamChunkRows * lanes {
		to := min(a.n, from+adamChunkRows*lanes)
		rows, work := (to-from+lanes-1)/lanes, gradient[from:to]
		a.accumulate.Run(a.arena[from:], rows)
		floats.AddConst(a.options.Epsilon*root, work)
		a.divide.Run(a.arena[from:], rows)
		floats.AddScaled(x[from:to], -rate, work)
	}
	return loss, nil
}
