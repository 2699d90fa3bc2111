package solvers_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
)

func TestStartTakesTheModelAsItIs(t *testing.T) {
	long(t)
	for name, settings := range map[string][]string{
		"plain":   smallSine,
		"output":  {"domain.x=[0, 2]", "equations=u_xx = -100*sin(x)", "output.u=5 + x*(2 - x)*u", "train.tolerance=1e-4"},
		"two":     {`fields=["u", "v"]`, "domain.x=[0, 3]", `equations=["u_x = v", "v_x = -u"]`, `conditions."x = 0"=["u = 0", "v = 1"]`, "network.hidden=[6]", `networks.other.fields=["v"]`, "train.tolerance=1e-3"},
		"unknown": append(slices.Clone(noisyDecay), "train.effort=0.02"),
		"windows": {"domain.t=[0, 20]", "equations=u_tt = -u", `conditions."t = 0"=["u = 1", "u_t = 0"]`, "train.windows=3", "train.tolerance=1e-4"},
	} {
		file, err := solve(t, state(t, settings...)).Model.Encode()
		must(t, err)
		model, err := nn.Decode(file)
		must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		p := state(t, append(slices.Clone(settings), "train.seed=5")...)
		options := solvers.Options{Threads: 1, Start: model}
		var untrained *solvers.Result
		if name == "unknown" { // Reading data would see the cancellation.
			ctx, cancel = context.WithCancel(t.Context())
			options.Ready = func() error { cancel(); return nil }
		}
		if untrained, err = solvers.Solve(ctx, p, options); !errors.Is(err, context.Canceled) || untrained == nil {
			t.Fatal(name, err)
		}
		for _, expression := range append([]string{"u"}, model.Unknowns...) {
			for _, share := range []float64{0.1, 0.5, 0.9} {
				x := share * model.Axes[0].Max
				if got, want := at(t, untrained.Model, expression, x), at(t, model, expression, x); math.Abs(got-want) > 1e-12*(1+math.Abs(want)) {
					t.Errorf("%s: %s at %g is %g, and was %g", name, expression, x, got, want)
				}
			}
		}
	}
}

func TestStartGoesOnToAChangedProblem(t *testing.T) {
	long(t)
	first := solve(t, state(t, smallSine...))
	p := state(t, "domain.x=[0, 3]", "equations=u_xx = -1.21*sin(1.1*x)", "conditions.boundary=u = sin(1.1*x)", "exact.u=sin(1.1*x)")
	if miss := solveWith(t, p, solvers.Options{Threads: 1, Start: first.Model}).Errors["u"].RMS; miss > 1e-6 {
		t.Errorf("the error is %g", miss)
	}
	for _, change := range []string{"network.hidden=[7]", "domain.y=[0, 1]", `domain.periodic=["x"]`} {
		changed := state(t, "domain.x=[0, 3]", "equations=u_xx - u = -sin(x)", change)
		if _, err := solvers.Solve(t.Context(), changed, solvers.Options{Start: first.Model}); !errors.Is(err, solvers.ErrStart) {
			t.Errorf("%s: got %v", change, err)
		}
	}
}
