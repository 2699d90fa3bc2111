package solvers

import (
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// filter surrounds each point of an equation with a stencil.
//
// A stencil that would leave the equation's place loses each point outside it, and the point opposite
// with it, so that it stays centred; the weights left are scaled to sum to 1. On a wall only the points along the wall remain.
type filter struct {
	shifts  [][]float64 // [tap][coordinate]
	weights []float64
	region  *geom.Region // nil if stencils may cross walls
	axes    []problem.Coordinate
	point   []float64
}

func newFilter(system *problem.System, region *geom.Region) *filter {
	f := &filter{axes: system.Coordinates, point: make([]float64, len(system.Coordinates))}
	if system.Filter.Walls != "cross" {
		if f.region = region; region.Listed() {
			f.region = system.Domain.Whole()
		}
	}
	var offsets [][]float64
	offsets, f.weights = system.Filter.Stencil().Taps(len(system.Filter.Spacing))
	for _, offset := range offsets {
		shift := make([]float64, len(f.axes))
		for axis, c := range f.axes {
			if spacing, spanned := system.Filter.Spacing[c.Name]; spanned {
				shift[axis], offset = spacing*offset[0], offset[1:]
			}
		}
		f.shifts = append(f.shifts, shift)
	}
	return f
}

func (f *filter) size() int { return len(f.weights) }

func (f *filter) surround(stencils, centres columns) columns {
	size, n := f.size(), centres.len()
	stencils = stencils.resize(len(centres)+2, n*size)
	for i := range n {
		weights, isCentre := stencils[len(centres)][i*size:][:size], stencils[len(centres)+1][i*size:][:size]
		f.weigh(weights, centres, i)
		clear(isCentre)
		isCentre[size/2] = 1
		for j, column := range centres {
			for tap, weight := range weights {
				// A point that is left out sits on the centre, where the residual is known to be finite.
				if stencils[j][i*size+tap] = column[i]; weight != 0 && j < len(f.axes) {
					stencils[j][i*size+tap] += f.shifts[tap][j]
				}
			}
		}
	}
	return stencils
}

// weigh sets the weights of the stencil about centre i.
func (f *filter) weigh(weights []float64, centres columns, i int) {
	copy(weights, f.weights)
	total := 1.0
	for tap := 0; tap < len(weights)/2 && f.region != nil; tap++ {
		if opposite := len(weights) - 1 - tap; !f.reaches(centres, i, tap) || !f.reaches(centres, i, opposite) {
			total -= weights[tap] + weights[opposite]
			weights[tap], weights[opposite] = 0, 0
		}
	}
	for tap := range weights {
		weights[tap] /= total
	}
}

func (f *filter) reaches(centres columns, i, tap int) bool {
	for axis, c := range f.axes {
		x := centres[axis][i] + f.shifts[tap][axis]
		if c.Periodic && x < c.Min {
			x += c.Max - c.Min
		} else if c.Periodic && x > c.Max {
			x -= c.Max - c.Min
		}
		f.point[axis] = x
	}
	return f.region.Contains(f.point)
}
