package optim

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// SquareRoot returns the objective √f, for an f that is never negative.
// Its gradient does not fade as the loss does, which helps BFGS near a solution.
// Where f is zero, the gradient is taken to be that of f.
func SquareRoot(f Objective) Objective { return squareRoot{f} }

type squareRoot struct{ f Objective }

func (s squareRoot) Loss(x []float64) float64 { return math.Sqrt(s.f.Loss(x)) }

func (s squareRoot) Gradient(x, gradient []float64) float64 {
	root := math.Sqrt(s.f.Gradient(x, gradient))
	if root > 0 {
		floats.Scale(0.5/root, gradient)
	}
	return root
}
