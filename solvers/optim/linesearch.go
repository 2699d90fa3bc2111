package optim

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

const (
	// The constants of the strong Wolfe conditions, as in SciPy's BFGS.
	decreaseFactor  = 1e-4
	curvatureFactor = 0.9

	maxTrials = 100
	// retreat shortens a step that reached a loss or gradient that is not finite.
	retreat = 0.1
)

// point is a position with the loss and gradient there.
type point struct {
	x, gradient []float64
	loss        float64
}

func newPoint(n int) point {
	return point{x: make([]float64, n), gradient: make([]float64, n)}
}

// evaluate fills in the loss and gradient, and reports whether they are finite.
func (p *point) evaluate(f Objective) bool {
	p.loss = f.Gradient(p.x, p.gradient)
	return finite(p.loss + floats.Sum(p.gradient))
}

// lineSearch looks along direction for a point that meets the strong Wolfe
// conditions, trying step first, and leaves it in to. If the search ends
// without one, a point that only lowers the loss enough will do.
func lineSearch(f Objective, from, to *point, direction []float64, step float64) (taken float64, ok bool) {
	slope := floats.Dot(from.gradient, direction)
	if slope >= 0 || !finite(slope) {
		return 0, false
	}
	search := optimize.MoreThuente{
		DecreaseFactor:  decreaseFactor,
		CurvatureFactor: curvatureFactor,
		StepTolerance:   1e-14,
		MaximumStep:     1e100,
	}
	start := true
	for trial := 0; trial < maxTrials && step > 0; trial++ {
		if start {
			search.Init(from.loss, slope, step)
		}
		floats.AddScaledTo(to.x, from.x, step, direction)
		if floats.Equal(to.x, from.x) {
			break
		}
		if start = !to.evaluate(f); start {
			// Interpolation cannot use this value: begin again, and stay short of it.
			search.MaximumStep = step / 2
			step *= retreat
			continue
		}
		operation, next, err := search.Iterate(to.loss, floats.Dot(to.gradient, direction))
		if operation == optimize.MajorIteration || err != nil || trial == maxTrials-1 {
			return step, to.loss < from.loss && to.loss <= from.loss+decreaseFactor*step*slope
		}
		step = next
	}
	return 0, false
}
