package solvers_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/solvers"
)

// The solution of u = bar(f) is f as the filter leaves it, which shows the stencil from outside.

// profiles gives each kind's weights at 0, 1 and 2 spacings from the centre, before they are scaled to sum to 1.
var profiles = map[string][3]float64{
	"gaussian": {1, math.Exp(-0.5), math.Exp(-2)},
	"box":      {1, 1, 1},
	"lowpass":  {1, 2 / math.Pi, 0},
}

// average returns the stencil's average of an even function of the number of spacings.
func average(kind string, f func(k float64) float64) float64 {
	w := profiles[kind]
	return (w[0]*f(0) + 2*w[1]*f(1) + 2*w[2]*f(2)) / (w[0] + 2*w[1] + 2*w[2])
}

func TestStencilsStayWholeAcrossAPeriodicFaceOrIfTheyMayCrossWalls(t *testing.T) {
	long(t)
	for kind := range profiles {
		gain := average(kind, func(k float64) float64 { return math.Cos(2 * math.Pi * 0.1 * k) })
		for _, setting := range []string{`domain.periodic=["x"]`, "filter.walls=cross"} {
			t.Run(kind+" "+setting, func(t *testing.T) {
				t.Parallel()
				p := state(t, "domain.x=[0, 1]", `equations=["u = bar(cos(2*pi*x))"]`, fmt.Sprintf("exact.u=%v*cos(2*pi*x)", gain),
					"filter.kind="+kind, "filter.spacing.x=0.1", setting, "train.tolerance=1e-5")
				wantSolved(t, solve(t, p), 1e-4)
			})
		}
	}
}

func TestStencilsStayOutOfSolids(t *testing.T) {
	long(t)
	// The root is not a number outside the box or in the hole. Elsewhere its factor makes it negligible.
	for name, root := range map[string]string{"box": "sqrt(1e-9 + x*(1 - x))", "hole": "sqrt(1e-9 + (x - 0.5)^2 + (y - 0.5)^2 - 0.2^2)"} {
		for kind := range profiles {
			t.Run(kind+" "+name, func(t *testing.T) {
				t.Parallel()
				// A stencil leaves a plane as it is if it is centred and its weights sum to 1.
				p := state(t, "domain.x=[0, 1]", "domain.y=[0, 1]", "domain.shape=box - disk(0.5, 0.5, 0.2)", "constants.plane=3 + x - 2*y", "exact.u=plane",
					fmt.Sprintf(`equations=["u = bar(plane + 1e-12*%s)"]`, root),
					"filter.kind="+kind, "filter.spacing={ x = 0.08, y = 0.08 }", "train.tolerance=1e-4")
				wantSolved(t, solve(t, p), 1e-4)

				p.Filter.Walls = "cross"
				_, err := solvers.Solve(t.Context(), p, solvers.Options{Threads: 1})
				if _, ok := errors.AsType[*solvers.NotFiniteError](err); !ok {
					t.Errorf("stencils that cross walls gave %v, want a loss that is not finite", err)
				}
			})
		}
	}
}

func TestBarFiltersOnlyWhatItHolds(t *testing.T) {
	long(t)
	variance := average("gaussian", func(k float64) float64 { return 0.1 * 0.1 * k * k })
	for equation, solution := range map[string]string{
		"u = bar(x^2)":       fmt.Sprint("x^2 + ", variance),
		"u = bar(x)^2":       "x^2",
		"u = bar(x^2) + x^2": fmt.Sprint("2*x^2 + ", variance),
	} {
		t.Run(equation, func(t *testing.T) {
			t.Parallel()
			p := state(t, "domain.x=[0, 1]", `equations=["`+equation+`"]`, "exact.u="+solution, "filter.spacing.x=0.1", "filter.walls=cross", "train.tolerance=1e-6")
			wantSolved(t, solve(t, p), 1e-4)
		})
	}
}

func TestFilterLeavesConditionsAndDataAlone(t *testing.T) {
	long(t)
	plain := stochastic(t, "train.iterations=1").History[0].Terms
	filtered := stochastic(t, "train.iterations=1", "filter.spacing.t=0.2").History[0].Terms
	if filtered[0] == plain[0] || !slices.Equal(filtered[1:], plain[1:]) {
		t.Errorf("the filter changed the first terms from %v to %v, want only the equation's changed", plain, filtered)
	}
}

func TestFilteredLossTendsToThePlainOne(t *testing.T) {
	long(t)
	// first returns the gradient of the loss at the first weights, and then the loss itself.
	first := func(kind string, spacing float64) []float64 {
		p := load(t, "kovasznay", "train.optimizer=bfgs", "train.points=64", "network.hidden=[8, 8]",
			"filter.kind="+kind, "filter.walls=cross", fmt.Sprintf("filter.spacing={ x = %g, y = %[1]g }", spacing))
		bench, err := solvers.NewBench(t.Context(), p, solvers.Options{Threads: 1})
		must(t, err)
		defer bench.Close()
		gradient := make([]float64, len(bench.Model().Members[0][0].Weights))
		return append(gradient, bench.Gradient(gradient))
	}
	plain := first("none", 1)
	for kind := range profiles {
		coarse, fine := floats.Distance(first(kind, 1e-3), plain, 2), floats.Distance(first(kind, 1e-4), plain, 2)
		wantNear(t, "the gain of "+kind+" from a tenth of the spacing", coarse/fine, 100, 0.01)
	}
}
