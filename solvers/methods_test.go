package solvers_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/solvers"
)

var fewSteps = []string{"train.iterations=3", "train.points=64", "train.boundary_points=64"}

func TestCornerTermIsTheMeanAtTheCorners(t *testing.T) {
	result := solve(t, load(t, "poisson-paper", append(fewSteps, "train.corner_weight=0.25")...))
	corners := slices.DeleteFunc(result.Terms, func(term solvers.Term) bool { return term.Kind != solvers.Corner })
	if len(corners) != 2 {
		t.Fatalf("the corner terms are %+v", corners)
	}
	for i, expression := range []string{"u", "lap(u)"} { // The source is zero at the corners.
		want := 0.0
		for _, point := range [][]float64{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
			want = math.Hypot(want, at(t, result.Model, expression, point...)/2)
		}
		if got := corners[i]; math.Abs(got.RMS/want-1) > 1e-9 || got.Weight != 0.25 {
			t.Errorf("%s: got %+v, want an RMS of %g", expression, got, want)
		}
	}
}

func TestLagrangianDescentMovesTheBoundaryWeight(t *testing.T) {
	misfit := math.Pow(solve(t, load(t, "poisson-paper", fewSteps...)).Terms[1].RMS, 2)
	for _, step := range []float64{3, -0.01, -1e9} {
		result := solve(t, load(t, "poisson-paper", append(fewSteps, fmt.Sprint("train.lagrangian_step=", step), "train.lagrangian_rounds=2")...))
		// The misfit is measured on other points here.
		got, want := result.Terms[1].Weight-1, max(-1, step*misfit)
		if math.Abs(got/want-1) > 0.05 || result.Terms[0].Weight != 1 || len(result.Stages) != 2 {
			t.Errorf("a step of %g moved the weight by %g in %d stages, want %g", step, got, len(result.Stages), want)
		}
	}
}

func TestRestartsOutlastAFailedSearch(t *testing.T) {
	settings := append(slices.Clone(smallSine), "network.hidden=[3]", "train.optimizer=bfgs", "train.precision=float32", "train.points=32", "train.iterations=5000", "train.tolerance=1e-12")
	plain, restarted := solve(t, state(t, settings...)), solve(t, state(t, append(settings, "train.restarts=5")...))
	if !strings.Contains(plain.Stop, "no step") || restarted.Iterations <= plain.Iterations {
		t.Errorf("%d iterations with restarts, and %d without (%s)", restarted.Iterations, plain.Iterations, plain.Stop)
	}
}

func TestAutoSpacingFindsTheFilterThatTheDataObey(t *testing.T) {
	long(t)
	// Over a box of five points h apart, the mean of sin(kx) is gain(h) times its value at the centre.
	const k = 20.0
	gain := func(h float64) float64 { return (1 + 2*math.Cos(k*h) + 2*math.Cos(2*k*h)) / 5 }
	for _, spacing := range []float64{0, 0.02} {
		var xs, us []string
		for i := range 20 {
			x := (float64(i) + 0.5) / 20
			xs, us = append(xs, fmt.Sprint(x)), append(us, fmt.Sprint(math.Sin(k*x)))
		}
		result := solve(t, state(t, "domain.x=[0, 1]", fmt.Sprintf("equations=bar(u) = %g*sin(%g*x)", gain(spacing), k),
			"data.0.values.x=["+strings.Join(xs, ",")+"]", "data.0.values.u=["+strings.Join(us, ",")+"]",
			"filter={kind='box', spacing='auto', walls='cross'}", "network={hidden=[16], activation='sin', features=['sin(20*x)']}", "train.iterations=80"))
		chosen := slices.IndexFunc(result.Spacings, func(s solvers.Spacing) bool { return s.Chosen })
		if len(result.Spacings) != 5 || result.Spacings[chosen].Spacing["x"] != spacing || result.System.Filter.Spacing["x"] != spacing || result.Data[0].HeldOut != 0 {
			t.Errorf("want %g, with all the data: got %+v and %+v", spacing, result.Spacings, result.Data)
		}
	}
}
