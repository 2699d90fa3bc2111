package diff

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/jetpinn/jetpinn/kernels"
)

// jump looks for a coefficient in e that jumps along a space coordinate, inside the axes' ranges.
// A coefficient is a branch on position that stands with a field, or that is constant on each side.
func (s *Scope) jump(e Expr, coordinate string) (where float64, found bool) {
	axis := s.Axes[s.axis(coordinate)]
	if !axis.Space || axis.Min >= axis.Max {
		return 0, false
	}
	for _, part := range Find(KindOperation, e) {
		args, isBranch := part.is(kernels.OpSelect)
		if !isBranch || args[0].Has(KindField) || !slices.Contains(Find(KindCoordinate, args[0]), Coordinate(coordinate)) {
			continue
		}
		if e.Has(KindField) || D(part, coordinate) == zero {
			if where, found = s.jumpOfBranch(args[0], args[1], args[2], axis); found {
				return where, true
			}
		}
	}
	return 0, false
}

// jumpOfBranch follows random lines along the axis to where the condition changes, and compares the branches there.
func (s *Scope) jumpOfBranch(condition, yes, no Expr, along Axis) (where float64, found bool) {
	const lines, cells, halvings, tolerance = 16, 32, 60, 1e-6
	random := rand.New(rand.NewPCG(1, 1))
	moving, width := Coordinate(along.Name), (along.Max-along.Min)/cells
	for range lines {
		values := map[Expr]float64{}
		for _, leaf := range Find(leafKinds, condition, yes, no) {
			values[leaf] = random.Float64()
			if leaf.Kind() == KindCoordinate {
				axis := s.Axes[s.axis(leaf.Name())]
				values[leaf] = axis.Min + values[leaf]*(axis.Max-axis.Min)
			}
		}
		at := func(e Expr, x float64) float64 {
			values[moving] = x
			return Eval(e, func(leaf Expr) float64 { return values[leaf] })
		}
		for cell := range cells {
			low := along.Min + float64(cell)*width
			high, side := low+width, at(condition, low)
			if at(condition, high) == side {
				continue
			}
			size := math.Abs(at(Sub(yes, no), low)) + math.Abs(at(Sub(yes, no), high))
			for range halvings {
				if middle := (low + high) / 2; at(condition, middle) == side {
					low = middle
				} else {
					high = middle
				}
			}
			interior := min(high-along.Min, along.Max-high) > tolerance*width
			if interior && math.Abs(at(Sub(yes, no), high)) > tolerance*size {
				return high, true
			}
		}
	}
	return 0, false
}
