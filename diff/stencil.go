package diff

import "math"

// StencilKind is the shape of a filter's weights.
type StencilKind int

// The weight at a distance of r spacings from the centre, before the weights are scaled to sum to 1.
const (
	Gaussian StencilKind = iota // exp(−r²/2σ²)
	Box                         // 1
	LowPass                     // sinc(r/2), which cuts off at half the stencil's Nyquist frequency
)

// Stencil is a filter on a square grid.
type Stencil struct {
	Kind   StencilKind
	Points int     // along each axis; odd
	Width  float64 // σ, in spacings
}

// Taps returns the stencil's points over that many axes, in spacings from the centre, and their weights.
// The centre is the middle one, and points i and len−1−i are opposite.
func (s Stencil) Taps(axes int) (offsets [][]float64, weights []float64) {
	count, total := int(math.Pow(float64(s.Points), float64(axes))), 0.0
	for tap := range count {
		offset, r := make([]float64, axes), 0.0
		for axis, rest := 0, tap; axis < axes; axis, rest = axis+1, rest/s.Points {
			offset[axis] = float64(rest%s.Points - s.Points/2)
			r = math.Hypot(r, offset[axis])
		}
		weight := 1.0
		switch {
		case r > 0 && s.Kind == Gaussian:
			weight = math.Exp(-r * r / (2 * s.Width * s.Width))
		case r > 0 && s.Kind == LowPass:
			weight = math.Sin(math.Pi*r/2) / (math.Pi * r / 2)
		}
		offsets, weights, total = append(offsets, offset), append(weights, weight), total+weight
	}
	for tap := range weights {
		weights[tap] /= total
	}
	return offsets, weights
}
