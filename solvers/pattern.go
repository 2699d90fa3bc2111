package solvers

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// systematic is the pattern beyond which a misfit is not noise.
	systematic       = 0.6
	fewestForPattern = 20 // rows
)

// pattern returns the correlation between the residuals of observations and of their nearest neighbours.
// It is near 0 for noise, and near 1 where the fields miss the data systematically.
func (f *fit) pattern(points columns, residuals []float64) float64 {
	const tried, searched = 256, 8192
	n := min(len(residuals), searched)
	if n < fewestForPattern {
		return 0
	}
	var products, squares float64
	distances := make([]float64, n)
	for i := range min(n, tried) {
		clear(distances)
		for axis, c := range f.system.Coordinates {
			perLength := 1 / lengthOf(c)
			for j, x := range points[axis][:n] {
				step := (x - points[axis][i]) * perLength
				distances[j] += step * step
			}
		}
		distances[i] = math.Inf(1)
		neighbour := residuals[floats.MinIdx(distances)]
		products, squares = products+residuals[i]*neighbour, squares+(residuals[i]*residuals[i]+neighbour*neighbour)/2
	}
	return products / squares
}

// underfit returns the part of the data's misfit that is not noise, as a share of their variance.
func (f *fit) underfit() float64 {
	fresh, sum, count := f.testFeed(f.compile("float64"), 1, streamVerdict), 0.0, 0.0
	for i, s := range fresh.streams {
		if s.kind != Data {
			continue
		}
		for _, residuals := range fresh.objective.Residuals(f.trial.weights, i) {
			// Noise alone gives a pattern of about ±0.1.
			if pattern := f.pattern(s.points, residuals); pattern > systematic/3 {
				sum += pattern * square(rms(residuals))
			}
			count++
		}
	}
	return sum / max(count, 1)
}
