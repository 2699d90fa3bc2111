package solvers_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

func TestEveryOptimizerLowersTheLossUnderEveryFilter(t *testing.T) {
	long(t)
	for optimizer, iterations := range map[string]string{"lm": "25", "bfgs": "150", "ssbroyden": "150", "lbfgs": "300", "adam": "2000", "soap": "500"} {
		for _, kind := range []string{"none", "gaussian", "box", "lowpass"} {
			t.Run(optimizer+" "+kind, func(t *testing.T) {
				t.Parallel()
				result := solve(t, load(t, "reaction.toml", "train.optimizer="+optimizer, "train.iterations="+iterations, "train.learning_rate=0.02",
					"train.points=64", "train.batch=32", "network.hidden=[8, 8]", "filter.kind="+kind, "filter.spacing.x=0.1"))
				if first := result.History[0].Loss; result.Loss > first/100 || result.Stages[0].Optimizer != optimizer {
					t.Errorf("%s took the loss from %.2g to %.2g, want a hundredth", result.Stages[0].Optimizer, first, result.Loss)
				}
				wantErrors(t, result, 0.05)
			})
		}
	}
}

// The count of allocations is the whole process's, so this test runs alone.
func TestStepAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector allocates")
	}
	const growth = 1 // the history's slice, once
	for _, optimizer := range []string{"lm", "bfgs", "adam", "soap"} {
		for _, kind := range []string{"none", "gaussian"} {
			const warmUp = 150
			var stats runtime.MemStats
			allocating := make([]int, 0, 100)
			result := solveWith(t, load(t, "kdv", "train.optimizer="+optimizer, "train.iterations=250", "train.batch=32",
				"network.hidden=[6, 6]", "filter.kind="+kind, "filter.spacing.x=0.01"), solvers.Options{Threads: 1, Progress: func(now solvers.Progress) {
				before := stats.Mallocs
				if runtime.ReadMemStats(&stats); now.Iteration > warmUp && stats.Mallocs > before {
					allocating = append(allocating, now.Iteration)
				}
			}})
			if result.Iterations != 250 || len(allocating) > growth {
				t.Errorf("%s with the filter %s: of %d steps, %v allocated", optimizer, kind, result.Iterations, allocating)
			}
		}
	}
}

func TestStagesChain(t *testing.T) {
	long(t)
	p := load(t, "reaction.toml", "network.hidden=[8, 8]")
	p.Train.Stages = []problem.Stage{
		{Optimizer: "adam", Precision: "float32", Iterations: 50},
		{Optimizer: "lm", Precision: "float64", Iterations: 20},
		{Optimizer: "lbfgs", Precision: "float64", Iterations: 3},
	}
	result := solve(t, p)
	if len(result.Stages) != 3 || result.Iterations != 73 {
		t.Fatalf("%d iterations in %+v", result.Iterations, result.Stages)
	}
	for i, want := range p.Train.Stages {
		if got := result.Stages[i]; got.Optimizer != want.Optimizer || got.Precision != want.Precision || got.Iterations != want.Iterations {
			t.Errorf("stage %d is %+v, want %+v", i, got, want)
		}
	}
	// Three steps from a fresh start would come nowhere near.
	wantErrors(t, result, 1e-3)
}

func TestNetworkTooLargeForDenseMatrices(t *testing.T) {
	long(t)
	p := load(t, "large.toml")
	_, err := solvers.Solve(t.Context(), p, solvers.Options{Threads: 1})
	if mistake, ok := errors.AsType[*problem.Error](err); !ok || !holdsAll(mistake.Error(), "large.toml:15:", "GB", "smaller network") {
		t.Errorf("got %v, want a mistake at the optimizer's line", err)
	}
	p.Train.Optimizer = "auto"
	if stage := solve(t, p).Stages[0]; stage.Optimizer == "lm" || stage.Iterations != 1 {
		t.Errorf("auto ran %+v", stage)
	}
}
