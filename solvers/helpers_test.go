package solvers_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/cases"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// long marks a test that trains on one thread, beside others, and is left out by -short.
func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("trains for too long")
	}
	t.Parallel()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load reads NAME.toml from testdata, or a built-in case if the name has no extension.
func load(t *testing.T, name string, overrides ...string) *problem.Problem {
	t.Helper()
	read := cases.Load
	if filepath.Ext(name) != "" {
		read, name = problem.Load, filepath.Join("testdata", name)
	}
	p, err := read(name, overrides...)
	must(t, err)
	return p
}

// state builds a problem from overrides alone.
func state(t *testing.T, settings ...string) *problem.Problem {
	t.Helper()
	p, err := problem.Parse("stated.toml", []byte(`fields = ["u"]`), nil, settings...)
	must(t, err)
	return p
}

func solve(t *testing.T, p *problem.Problem) *solvers.Result {
	t.Helper()
	return solveWith(t, p, solvers.Options{Threads: 1})
}

func solveWith(t *testing.T, p *problem.Problem, options solvers.Options) *solvers.Result {
	t.Helper()
	result, err := solvers.Solve(t.Context(), p, options)
	must(t, err)
	t.Logf("%d iterations in %.2f s, %d weights in %d windows: %s", result.Iterations, result.Seconds, result.Weights, result.Windows, result.Stop)
	return result
}

// at returns the value of an expression of a model at a point.
func at(t *testing.T, model *nn.Model, expression string, point ...float64) float64 {
	t.Helper()
	predictor, err := nn.NewPredictor[float64](model, expression)
	must(t, err)
	value := make([]float64, 1)
	predictor.Predict(value, point)
	return value[0]
}

func weightsOf(result *solvers.Result) (weights []float64) {
	for _, window := range result.Model.Members[0] {
		weights = append(weights, window.Weights...)
	}
	return weights
}

// sampled returns a table of u at n even steps of a coordinate, from 0 to end.
func sampled(coordinate string, end float64, n int, u func(float64) float64) problem.Data {
	values := map[string][]float64{}
	for i := range n {
		x := end * float64(i) / float64(n-1)
		values[coordinate], values["u"] = append(values[coordinate], x), append(values["u"], u(x))
	}
	return problem.Data{Values: values}
}

func wantNear(t *testing.T, what string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s = %.10g, want %.10g to a relative %g", what, got, want, relative)
	}
}

// wantErrors checks every relative L2 error.
func wantErrors(t *testing.T, result *solvers.Result, most float64) {
	t.Helper()
	if len(result.Errors) == 0 {
		t.Error("nothing was scored")
	}
	for name, score := range result.Errors {
		if !(score.RelL2 <= most) {
			t.Errorf("the relative error of %s is %.2g, want at most %g", name, score.RelL2, most)
		}
	}
}

// wantSolved is wantErrors for a run that must also draw no warning.
func wantSolved(t *testing.T, result *solvers.Result, most float64) {
	t.Helper()
	wantErrors(t, result, most)
	if len(result.Warnings) > 0 {
		t.Errorf("unwanted warnings: %q", result.Warnings)
	}
}

// wantWarning checks that one warning holds all the parts.
func wantWarning(t *testing.T, result *solvers.Result, parts ...string) {
	t.Helper()
	if !slices.ContainsFunc(result.Warnings, func(warning string) bool { return holdsAll(warning, parts...) }) {
		t.Errorf("no warning holds %q among %q", parts, result.Warnings)
	}
}

func holdsAll(text string, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}
