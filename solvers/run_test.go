package solvers_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// This test is small enough for the race detector.
func TestSeedFixesTheBitsOnSeveralThreads(t *testing.T) {
	for name, c := range map[string]struct {
		threads int
		source  []string
	}{
		"automatic":     {3, []string{"decay.toml", "train.tolerance=1e-3"}},
		"windows":       {2, []string{"oscillator.toml", "domain.t=[0, 0.4]", "train.windows=2", "train.tolerance=1e-2"}},
		"integral":      {2, []string{"ground-state", "train.iterations=3", "network.hidden=[8]"}},
		"filtered lm":   {3, []string{"wave.toml", "filter.spacing.x=0.01", "train.optimizer=lm", "train.iterations=6", "network.hidden=[8, 8]"}},
		"ssbroyden":     {2, []string{"wave.toml", "train.optimizer=ssbroyden", "train.iterations=6", "network.hidden=[8, 8]"}},
		"filtered soap": {3, []string{"decay.toml", "filter.spacing.t=0.01", "train.optimizer=soap", "train.precision=float32", "train.iterations=12", "network.hidden=[8, 8]"}},
	} {
		t.Run(name, func(t *testing.T) {
			weights := func(seed uint64) []float64 {
				p := load(t, c.source[0], c.source[1:]...)
				p.Train.Seed = seed
				return weightsOf(solveWith(t, p, solvers.Options{Threads: c.threads}))
			}
			first := weights(1)
			if !slices.Equal(weights(1), first) {
				t.Error("the same seed gave other weights")
			}
			if slices.Equal(weights(2), first) {
				t.Error("another seed gave the same weights")
			}
		})
	}
}

func TestTruthsDoNotChangeTheWeights(t *testing.T) {
	long(t)
	for _, name := range []string{"flux.toml", "reaction.toml"} {
		p := load(t, name, "train.tolerance=1e-5")
		withExact := weightsOf(solve(t, p))
		p.Exact = nil
		without := weightsOf(solve(t, p))
		p.Tests = []problem.Data{{Values: map[string][]float64{"t": {0.5}, "x": {0.5}, "u": {1e6}}}}
		if !slices.Equal(withExact, without) || !slices.Equal(weightsOf(solve(t, p)), without) {
			t.Errorf("%s: [exact] or [[test]] changed the weights", name)
		}
	}
}

// cancelled returns the result of a run that is cancelled after so many iterations.
func cancelled(t *testing.T, p *problem.Problem, threads, iterations int) *solvers.Result {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := solvers.Solve(ctx, p, solvers.Options{Threads: threads, Progress: func(now solvers.Progress) {
		if now.Iteration == iterations {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || result == nil {
		t.Fatalf("got %v and the error %v, want a result and the context's error", result, err)
	}
	if result.Iterations != iterations || result.Stop != "interrupted" {
		t.Errorf("stopped after %d iterations with %q, want %d", result.Iterations, result.Stop, iterations)
	}
	_, err = result.Model.Encode()
	must(t, err)
	_, err = json.Marshal(result)
	must(t, err)
	return result
}

func TestCancellingKeepsWhatWasLearnt(t *testing.T) {
	wantErrors(t, cancelled(t, load(t, "poisson"), 2, 18), 1e-2)
}

func TestCancellingAmongWindowsKeepsThoseSolved(t *testing.T) {
	long(t)
	for _, windows := range []int{0, 10} {
		result := cancelled(t, load(t, "oscillator.toml", fmt.Sprint("train.windows=", windows)), 1, 60)
		if windows > 0 { // otherwise their lengths may still be on trial
			wantNear(t, "u(0.3)", at(t, result.Model, "u", 0.3), math.Exp(-0.05*0.3)*math.Cos(3), 1e-2)
		}
		if last := at(t, result.Model, "u", 15); math.IsNaN(last) || len(result.Warnings) == 0 {
			t.Errorf("u(15) = %v with the warnings %q, want a number and a warning that it is unfinished", last, result.Warnings)
		}
	}
}

func TestBudgetsEndTheRun(t *testing.T) {
	long(t)
	for want, result := range map[string]*solvers.Result{
		"time":       solveWith(t, load(t, "cavity"), solvers.Options{Threads: 1, Time: 100 * time.Millisecond}),
		"effort":     solve(t, load(t, "cavity", "train.effort=0.05")),
		"iterations": solve(t, load(t, "cavity", "train.iterations=2")),
		"tolerance":  solve(t, load(t, "poisson", "train.tolerance=1e-2")),
	} {
		if !holdsAll(result.Stop, want) {
			t.Errorf("stopped with %q, want the %s as the cause", result.Stop, want)
		}
	}
}

func TestProgressFollowsEveryIteration(t *testing.T) {
	long(t)
	var seen []solvers.Progress
	result := solveWith(t, load(t, "poisson"), solvers.Options{Threads: 1, Progress: func(now solvers.Progress) { seen = append(seen, now) }})
	if len(seen) == 0 || len(seen) != result.Iterations {
		t.Fatalf("%d calls for %d iterations", len(seen), result.Iterations)
	}
	done := 0.0
	for i, now := range seen {
		if now.Iteration != i+1 || now.Loss != result.History[i].Loss || now.Done < done || now.Done > 1 {
			t.Fatalf("call %d is %+v after a share of %g, and the history has %+v", i+1, now, done, result.History[i])
		}
		done = now.Done
	}
}

func TestLossThatIsNotFiniteNamesTheRelationAndThePoint(t *testing.T) {
	long(t)
	for _, c := range []struct {
		override, relation, text string
		slope                    bool
		low, high                float64 // of x
	}{
		{`equations=["u_xx = sqrt(0.75 - x)"]`, "equation.1", "u_xx = sqrt(0.75 - x)", false, 0.75, 1},
		{`conditions."x = 0"=u = log(x)`, "x = 0", "u = log(x)", false, 0, 0},
		{`conditions."x = 0"=sqrt(x*u) + u = 300`, "x = 0", "sqrt(x*u) + u = 300", true, 0, 0},
	} {
		_, err := solvers.Solve(t.Context(), load(t, "rod.toml", c.override), solvers.Options{Threads: 1})
		got, ok := errors.AsType[*solvers.NotFiniteError](err)
		if !ok {
			t.Errorf("%s: got %v, want a loss that is not finite", c.text, err)
			continue
		}
		var x float64
		_, err = fmt.Sscanf(got.Point, "x = %g", &x)
		must(t, err)
		if got.Relation != c.relation || got.Text != c.text || got.Slope != c.slope || x < c.low || x > c.high || !holdsAll(got.Error(), c.relation, c.text, got.Point) {
			t.Errorf("got %#v, want %+v", got, c)
		}
	}
}

func TestDataAloneGetAWiderNetwork(t *testing.T) {
	long(t)
	wave := func(x float64) float64 { return math.Sin(x * x) }
	p := state(t, "domain.x=[0, 6]", "exact.u=sin(x^2)", "train.effort=1")
	p.Data = []problem.Data{sampled("x", 6, 600, wave)}
	result := solve(t, p)
	if wantErrors(t, result, 1e-2); result.Weights <= 361 {
		t.Errorf("the network still has %d weights", result.Weights)
	}
}
