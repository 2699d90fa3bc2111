package main

import "gonum.org/v1/gonum/floats"

// rk4 advances y' = rate(t, y) by the classical Runge-Kutta method.
type rk4 struct {
	rate              func(dy []float64, t float64, y []float64)
	slope, stage, sum []float64
}

func newRK4(size int, rate func(dy []float64, t float64, y []float64)) *rk4 {
	return &rk4{rate, make([]float64, size), make([]float64, size), make([]float64, size)}
}

// advance takes y from time t to t + span in equal steps.
func (r *rk4) advance(y []float64, t, span float64, steps int) {
	h := span / float64(steps)
	for step := range steps {
		copy(r.sum, y)
		for _, s := range [...]struct{ at, weight float64 }{{0, 1. / 6}, {0.5, 1. / 3}, {0.5, 1. / 3}, {1, 1. / 6}} {
			floats.AddScaledTo(r.stage, y, s.at*h, r.slope)
			r.rate(r.slope, t+(float64(step)+s.at)*h, r.stage)
			floats.AddScaled(r.sum, s.weight*h, r.slope)
		}
		copy(y, r.sum)
	}
}
