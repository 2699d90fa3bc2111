package diff

import "math"

// StencilKind is the shape of a filter's weights.
type StencilKind int

// The weight at k spacings from the centre along one axis. A point's weight is the product over the axes,
// scaled so that the weights sum to 1.
const (
	Gaussian StencilKind = iota // exp(−k²/2σ²)
	Box                         // 1
	LowPass                     // sinc(k/2), which cuts off at half the stencil's Nyquist frequency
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
		offset, weight := make([]float64, axes), 1.0
		for axis, rest := 0, tap; axis < axes; axis, rest = axis+1, rest/s.Points {
			offset[axis] = float64(rest%s.Points - s.Points/2)
			weight *= s.profile(offset[axis])
		}
		offsets, weights, total = append(offsets, offset), append(weights, weight), total+weight
	}
	for tap := range weights {
		weights[tap] /= total
	}
	return offsets, weights
}

// profile returns the weight along one axis. A radial sinc would not do: its sum over a square can be 0 or negative.
func (s Stencil) profile(k float64) float64 {
	switch {
	case k != 0 && s.Kind == Gaussian:
		return math.Exp(-k * k / (2 * s.Width * s.Width))
	case k != 0 && s.Kind == LowPass:
		return math.Sin(math.Pi*k/2) / (math.Pi * k / 2)
	}
	return 1
}
