package solvers

import (
	"math"
	"slices"
)

// columns holds points, as a column for each leaf.
type columns [][]float64

func (c columns) len() int {
	if len(c) == 0 {
		return 0
	}
	return len(c[0])
}

// resize returns width columns of n rows. It keeps c's memory and values, as far as they go.
func (c columns) resize(width, n int) columns {
	c = slices.Grow(c[:0], width)[:width]
	for j, column := range c {
		c[j] = slices.Grow(column, max(0, n-len(column)))[:n]
	}
	return c
}

// gather appends the rows of other that have those indices, and may reuse c's memory.
func (c columns) gather(other columns, indices []int) columns {
	first := c.len()
	c = c.resize(len(other), first+len(indices))
	for j, column := range other {
		for i, index := range indices {
			c[j][first+i] = column[index]
		}
	}
	return c
}

// pick returns a copy of the rows with those indices.
func (c columns) pick(indices []int) columns { return columns(nil).gather(c, indices) }

// join appends the rows of other, and may reuse c's memory.
func (c columns) join(other columns) columns {
	first := c.len()
	c = c.resize(max(len(c), len(other)), first+other.len())
	for j, column := range other {
		copy(c[j][first:], column)
	}
	return c
}

// window returns rows from to to, without copying them.
func (c columns) window(from, to int) columns {
	view := make(columns, len(c))
	for j, column := range c {
		view[j] = column[from:to:to]
	}
	return view
}

// row sets point to the first values of row i.
func (c columns) row(point []float64, i int) []float64 {
	for j := range point {
		point[j] = c[j][i]
	}
	return point
}

// meanAndSpread returns the mean and standard deviation of the finite values, or zeros if there is none.
func meanAndSpread(values []float64) (mean, spread float64) {
	n := 0.0
	for _, v := range values {
		if finite(v) {
			n++
			step := v - mean
			mean += step / n
			spread += step * (v - mean)
		}
	}
	return mean, math.Sqrt(spread / max(n, 1))
}

// rms returns the root mean square of the finite values.
func rms(values []float64) float64 { return math.Hypot(meanAndSpread(values)) }

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func square(v float64) float64 { return v * v }
