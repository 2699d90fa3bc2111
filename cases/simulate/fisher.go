package main

import "math"

// The scratch assay's layout, in µm and hours.
const (
	wellWidth  = 1900.0
	strips     = 38
	stripWidth = wellWidth / strips
	frames     = 5
	frameGap   = 12.0
)

// profiles holds a density at the centre of each strip, in each frame.
type profiles [frames][strips]float64

func stripCentre(i int) float64 { return (float64(i) + 0.5) * stripWidth }

// fisherKPP is C_t = d C_xx + r C − b C², with no flux at the ends.
type fisherKPP struct{ d, r, b float64 }

// solve uses central differences, with an even number of intervals in each strip.
func (f fisherKPP) solve(initial func(x float64) float64, intervals int) profiles {
	dx, last := stripWidth/float64(intervals), strips*intervals
	c := make([]float64, last+1)
	for i := range c {
		c[i] = initial(float64(i) * dx)
	}
	stepper := newRK4(len(c), func(dc []float64, _ float64, c []float64) {
		for i, v := range c {
			left, right := max(i-1, 1-i), min(i+1, 2*last-1-i) // mirrored at the ends
			dc[i] = f.d*(c[left]-2*v+c[right])/(dx*dx) + (f.r-f.b*v)*v
		}
	})
	// The method is stable up to d dt/dx² = 0.69.
	steps := int(math.Ceil(2 * f.d * frameGap / (dx * dx)))
	var out profiles
	for frame := range out {
		if frame > 0 {
			stepper.advance(c, 0, frameGap, steps)
		}
		for i := range strips {
			out[frame][i] = c[i*intervals+intervals/2]
		}
	}
	return out
}
