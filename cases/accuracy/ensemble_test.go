//go:build accuracy

package accuracy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
)

// ensembleFigures compare an ensemble's velocity with its members', and its spread with its error.
var ensembleFigures = []figure{
	{"RMS error of u + v, over the median member's", 0.5, func(r run) float64 {
		var members []float64
		for _, m := range r.Members {
			members = append(members, m.Errors["u"].RMS+m.Errors["v"].RMS)
		}
		slices.Sort(members)
		return (r.score("u").RMS + r.score("v").RMS) / stat.Mean(members[(len(members)-1)/2:len(members)/2+1], nil)
	}},
	{"RMS error of u + v", 0, func(r run) float64 { return r.score("u").RMS + r.score("v").RMS }},
}

// spreadFigures show how well the spread of u tracks its error, point by point.
var spreadFigures = []figure{
	{"RMS error of u, over its RMS spread", 0, func(r run) float64 { return r.score("u").RMS / r.Spread["u"].RMS }},
	{"correlation of u's spread with its absolute error", 0, func(r run) float64 {
		misses, spreads := missesAndSpreads(r)
		return stat.Correlation(misses, spreads, nil)
	}},
	{"share of points where u is within two spreads of the truth", 0, func(r run) (share float64) {
		misses, spreads := missesAndSpreads(r)
		for i, miss := range misses {
			if miss <= 2*spreads[i] {
				share += 1 / float64(len(misses))
			}
		}
		return share
	}},
}

// missesAndSpreads gives those of u at the first test's points, or else at points of the whole domain.
func missesAndSpreads(r run) (misses, spreads []float64) {
	var points [][]float64
	var truth []float64
	if system := r.System; system.Tests != nil {
		points, truth = system.Tests[0].Points, system.Tests[0].Observed[0].Values
	} else {
		points = system.Domain.Whole().Sample(10000, 0, 0).Coordinates
		for _, exact := range system.Exact {
			if exact.Text == "u" {
				truth = diff.Tabulate(diff.Coordinates(r.Model.Coordinates()), points, len(points[0]), exact.Value)[0]
			}
		}
	}
	predictor, err := nn.NewSpreadPredictor[float64](r.Model, "u")
	if err != nil {
		r.t.Fatal(err)
	}
	predicted := predictor.PredictColumns(points)
	for i, mean := range predicted[0] {
		misses = append(misses, math.Abs(mean-truth[i]))
	}
	return misses, predicted[1]
}
