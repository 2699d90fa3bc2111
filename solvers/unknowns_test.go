package solvers_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

func TestUnknownInAConditionSurvivesSaving(t *testing.T) {
	long(t)
	result := solve(t, load(t, "flux.toml"))
	wantSolved(t, result, 1e-5)
	wantNear(t, "C", result.Unknowns["C"].Value, 2, 1e-5)

	path := filepath.Join(t.TempDir(), "model.safetensors")
	must(t, result.Model.Save(path))
	model, err := nn.Load(path)
	must(t, err)
	loaded, _ := model.Unknown("C")
	wantNear(t, "C, once loaded", loaded, result.Unknowns["C"].Value, 0)
}

func TestUnknownIsFoundFromFarAway(t *testing.T) {
	long(t)
	for _, unknown := range []string{
		"{ start = 1e-4 }", "{ start = 1e3 }", "{ start = -1 }",
		"{ start = 1e-4, min = 0 }", "{ start = 1e3, min = 0 }", "{ start = 0, min = 0 }",
		"{ start = -50, max = 10 }", "{ start = 1e-3, min = 0, max = 1e3 }",
	} {
		t.Run(unknown, func(t *testing.T) {
			t.Parallel()
			result := solve(t, load(t, "decay.toml", "unknowns.k="+unknown))
			wantSolved(t, result, 1e-5)
			wantNear(t, "k", result.Unknowns["k"].Value, 1.5, 1e-5)
		})
	}
}

func TestUnknownStopsAtABoundThatExcludesTheTruth(t *testing.T) {
	long(t)
	for unknown, want := range map[string]struct{ bound, side float64 }{
		"{ start = 3, min = 2 }":            {2, 1},
		"{ start = 0.5, max = 1 }":          {1, -1},
		"{ start = 0.5, min = 0, max = 1 }": {1, -1},
	} {
		result := solve(t, load(t, "decay.toml", "unknowns.k="+unknown, "train.effort=0.1"))
		if inside := want.side * (result.Unknowns["k"].Value - want.bound); inside < 0 || inside > 1e-3 {
			t.Errorf("%s: k = %v, want it just inside its bound", unknown, result.Unknowns["k"].Value)
		}
		wantWarning(t, result, "k", "bound")
	}
}

func TestEigenvalue(t *testing.T) {
	long(t)
	result := solve(t, load(t, "ground-state"))
	wantSolved(t, result, 1e-5)
	wantNear(t, "E", result.Unknowns["E"].Value, 0.5, 1e-6)
}

func TestUnknownFieldAsACoefficient(t *testing.T) {
	long(t)
	wantSolved(t, solve(t, load(t, "coefficient.toml")), 1e-4)
}

// The solution of u_t = b with u(0) = a is a line, so fitting it is linear regression.
func TestStandardErrorsAreThoseOfLinearRegression(t *testing.T) {
	long(t)
	const n, noise = 30, 0.1
	random := rand.New(rand.NewPCG(1, 2))
	data := sampled("t", 3, n, func(t float64) float64 { return 1 + 2*t + noise*random.NormFloat64() })
	times, values := data.Values["t"], data.Values["u"]
	a, b := stat.LinearRegression(times, values, nil, false)
	mean, variance := stat.PopMeanVariance(times, nil)
	misfit := 0.0
	for i, time := range times {
		miss := a + b*time - values[i]
		misfit += miss * miss
	}

	for name, c := range map[string]struct {
		sigma, deviation float64
		b                string
	}{
		"stated noise":   {noise, noise, "1"},
		"unstated noise": {0, math.Sqrt(misfit / (n - 2)), "1"},
		"lower bound":    {noise, noise, "{ start = 1, min = 0 }"},
		"upper bound":    {noise, noise, "{ start = 1, max = 5 }"},
		"both bounds":    {noise, noise, "{ start = 1, min = 0, max = 5 }"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := state(t, "domain.t=[0, 3]", `equations=["u_t = b"]`, `conditions."t = 0"=u = a`, "unknowns.a=0.5", "unknowns.b="+c.b)
			p.Data = []problem.Data{{Values: data.Values, Sigma: c.sigma}}
			result := solve(t, p)
			ofSlope := c.deviation / math.Sqrt(n*variance)
			for unknown, want := range map[string][2]float64{"a": {a, ofSlope * math.Sqrt(variance+mean*mean)}, "b": {b, ofSlope}} {
				got := result.Unknowns[unknown]
				if got.StdErr == nil {
					t.Fatalf("%s has no standard error: %q", unknown, result.Warnings)
				}
				wantNear(t, unknown, got.Value, want[0], 0.05*want[1]/want[0]) // a twentieth of its standard error
				wantNear(t, "the standard error of "+unknown, *got.StdErr, want[1], 0.02)
			}
			wantNear(t, "the correlation", result.Correlations["a"]["b"], -mean/math.Sqrt(variance+mean*mean), 0.01)
			wantNear(t, "its mirror", result.Correlations["b"]["a"], result.Correlations["a"]["b"], 0)
		})
	}
}

func TestUnknownsThatAppearOnlyAsAProductAreUndetermined(t *testing.T) {
	long(t)
	result := solve(t, load(t, "decay.toml", `equations=["u_t = -k*m*u"]`, "unknowns.m=3", "unknowns.first=2", `conditions."t = 0"=u = first`))
	wantNear(t, "k m", result.Unknowns["k"].Value*result.Unknowns["m"].Value, 1.5, 1e-5)
	for name, determined := range map[string]bool{"k": false, "m": false, "first": true} {
		if got := result.Unknowns[name].StdErr != nil; got != determined {
			t.Errorf("%s has a standard error: %t, want %t", name, got, determined)
		}
	}
	wantWarning(t, result, "do not determine k")
	wantWarning(t, result, "do not determine m")
}

// Six rows are so few that a network could pass through them all, at a small cost to the equation.
func TestFewNoisyRowsAreRegressed(t *testing.T) {
	long(t)
	times, values := []float64{20, 40, 60, 80, 100, 120}, []float64{55.8, 45.9, 39.7, 34.9, 31.5, 28.3}
	p := state(t, "domain.t=[0, 120]", "domain.x=[0, 0.1]", `equations=["u_t = a*u_xx"]`, "unknowns.a={ start = 1e-5, min = 0 }",
		`conditions."t = 0"=u = 20 + 60*sin(pi*x/0.1)^3`, "conditions.boundary=u = 20")
	p.Data = []problem.Data{{Values: map[string][]float64{"t": times, "u": values}, Columns: map[string]problem.Value{"x": 0.05}, Sigma: 0.2}}
	best, least := 0.0, math.Inf(1)
	for a := 1.3e-5; a < 1.5e-5; a += 1e-9 {
		sum, rate := 0.0, a*math.Pi*math.Pi/0.01
		for i, time := range times {
			miss := 20 + 45*math.Exp(-rate*time) + 15*math.Exp(-9*rate*time) - values[i]
			sum += miss * miss
		}
		if sum < least {
			best, least = a, sum
		}
	}
	wantNear(t, "a", solve(t, p).Unknowns["a"].Value, best, 5e-4) // a tenth of its standard error
}

func TestUnknownNearZeroIsDeterminedFromASmallStart(t *testing.T) {
	long(t)
	p := state(t, "domain.t=[0, 2]", `equations=["u_t = k - 1.5*u"]`, "unknowns.k=1e-4", `conditions."t = 0"=u = 1`)
	p.Data = []problem.Data{sampled("t", 2, 10, func(t float64) float64 { return math.Exp(-1.5 * t) })}
	p.Data[0].Sigma = 0.01
	if k := solve(t, p).Unknowns["k"]; k.StdErr == nil || math.Abs(k.Value) > *k.StdErr {
		t.Errorf("k is %+v, want 0 within a standard error", k)
	}
}
