package solvers_test

import (
	"math"
	"testing"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

func TestScoresPoolTheTestsAndSkipMissingValues(t *testing.T) {
	long(t)
	p := load(t, "rod.toml")
	p.Exact = nil
	// The solution is 300, 650 and 1000 there, so the errors are −3, 0 and 4.
	p.Tests = []problem.Data{
		{Values: map[string][]float64{"x": {0, 0.2, 0.5}, "u": {303, math.NaN(), 650}}},
		{Values: map[string][]float64{"x": {1}, "u": {996}}},
	}
	result := solve(t, p)
	score := result.Errors["u"]
	wantNear(t, "Points", float64(score.Points), 3, 0)
	wantNear(t, "RMS", score.RMS, math.Sqrt(25.0/3), 1e-4)
	wantNear(t, "Max", score.Max, 4, 1e-4)
	wantNear(t, "RelL2", score.RelL2, 5/math.Sqrt(303*303+650*650+996*996), 1e-4)
	wantNear(t, "MSE", result.MSE, 25.0/3, 1e-4)
}

func TestGaugesAreAlignedBeforeScoring(t *testing.T) {
	long(t)
	// The truth exceeds the solution by 5 + t. Over 101 even times, t has the mean 1/2 and the variance 0.085.
	for gauge, want := range map[string]float64{"": math.Sqrt(5.5*5.5 + 0.085), "constant": math.Sqrt(0.085), "time": 0} {
		p := state(t, "domain.t=[0, 1]", "domain.x=[0, 1]", `equations=["u_x = t"]`, `conditions."x = 0"=u = 0`, "exact.u=t*x + 5 + t", "train.tolerance=1e-5")
		if gauge != "" {
			p.Gauge = map[string]string{"u": gauge}
		}
		if score := solve(t, p).Errors["u"]; math.Abs(score.RMS-want) > 1e-5 || score.Aligned != (gauge != "") {
			t.Errorf("with the gauge %q: %+v, want an RMS of %g", gauge, score, want)
		}
	}
}
