package optim

import (
	"cmp"

	"gonum.org/v1/gonum/floats"
)

// LBFGSOptions configures [LBFGS].
type LBFGSOptions struct {
	// History is the number of steps remembered. The default is 50.
	History int
	// Restarts is as in [QuasiNewtonOptions].
	Restarts int
}

// LBFGS is limited-memory BFGS with a strong Wolfe line search. Its time and
// memory grow only linearly with the number of parameters.
//
// See Nocedal and Wright, Numerical Optimization, section 7.2.
type LBFGS struct {
	descent descent
	history history
}

// NewLBFGS returns an optimiser for f, a function of n parameters.
func NewLBFGS(f Objective, n int, options LBFGSOptions) *LBFGS {
	pairs := make([]pair, cmp.Or(options.History, 50))
	for i := range pairs {
		pairs[i] = pair{s: make([]float64, n), y: make([]float64, n)}
	}
	return &LBFGS{descent: newDescent(f, n, options.Restarts), history: history{pairs: pairs}}
}

// Step makes one line search and remembers its step.
func (l *LBFGS) Step(x []float64) (float64, error) { return l.descent.step(x, &l.history) }

// Refresh drops the remembered loss and gradient, and keeps the history.
func (l *LBFGS) Refresh() { l.descent.current = false }

// pair is one remembered step.
type pair struct {
	s, y  []float64
	ys    float64
	alpha float64 // scratch, passed from the first loop of the recursion to the second
}

// history is an inverse Hessian held as the latest steps.
type history struct {
	pairs []pair // newest first
	used  int
}

func (h *history) reset() { h.used = 0 }

// firstTrial trusts the unit step once H has been scaled by a step.
func (h *history) firstTrial(repeat float64) float64 {
	if h.used == 0 {
		return repeat
	}
	return 1
}

// direct is the two-loop recursion.
func (h *history) direct(direction, gradient []float64) {
	floats.ScaleTo(direction, -1, gradient)
	if h.used == 0 {
		return
	}
	for i := range h.used {
		p := &h.pairs[i]
		p.alpha = floats.Dot(p.s, direction) / p.ys
		floats.AddScaled(direction, -p.alpha, p.y)
	}
	newest := &h.pairs[0]
	floats.Scale(newest.ys/floats.Dot(newest.y, newest.y), direction)
	for i := h.used - 1; i >= 0; i-- {
		p := &h.pairs[i]
		floats.AddScaled(direction, p.alpha-floats.Dot(p.y, direction)/p.ys, p.s)
	}
}

func (h *history) update(direction, gradient []float64, step secant) {
	recycled := h.pairs[len(h.pairs)-1]
	copy(h.pairs[1:], h.pairs)
	copy(recycled.s, step.s)
	copy(recycled.y, step.y)
	recycled.ys = step.ys
	h.pairs[0] = recycled
	h.used = min(h.used+1, len(h.pairs))
	h.direct(direction, gradient)
}
