package main

import "math"

// chebyshev represents a polynomial on [0, 1] by its values at the Chebyshev points, ends included.
// The barycentric formulas are those of Berrut and Trefethen, SIAM Review 46 (2004) 501.
type chebyshev struct {
	nodes, weights []float64
	derivative     [][]float64 // row i gives the slope at node i
}

func newChebyshev(degree int) chebyshev {
	var c chebyshev
	for i := range degree + 1 {
		c.nodes = append(c.nodes, (1-math.Cos(math.Pi*float64(i)/float64(degree)))/2)
		c.weights = append(c.weights, float64(1-2*(i%2)))
	}
	c.weights[0] /= 2
	c.weights[degree] /= 2
	for i, x := range c.nodes {
		row := make([]float64, degree+1)
		for j, y := range c.nodes {
			if j != i {
				row[j] = c.weights[j] / c.weights[i] / (x - y)
				row[i] -= row[j]
			}
		}
		c.derivative = append(c.derivative, row)
	}
	return c
}

func (c chebyshev) at(values []float64, x float64) float64 {
	var sum, total float64
	for i, node := range c.nodes {
		if x == node {
			return values[i]
		}
		weight := c.weights[i] / (x - node)
		sum, total = sum+weight*values[i], total+weight
	}
	return sum / total
}
