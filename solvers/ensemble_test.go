package solvers_test

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/cluster/clustertest"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

var smallSine = []string{"domain.x=[0, 3]", "equations=u_xx = -sin(x)", "conditions.boundary=u = sin(x)", "exact.u=sin(x)", "train.tolerance=1e-4"}

func member(model *nn.Model, i int) *nn.Model {
	one := *model
	one.Members = model.Members[i : i+1]
	return &one
}

func TestEnsembleIsTheMeanOfDistinctMembers(t *testing.T) {
	result := solve(t, state(t, append(slices.Clone(smallSine), "train.ensemble=4")...))
	if len(result.Members) != 4 || len(result.Model.Members) < 3 {
		t.Fatalf("%d members, of which %d were kept: %q", len(result.Members), len(result.Model.Members), result.Warnings)
	}
	var variance float64
	const points = 200
	for k := range points {
		x, values := 3*(float64(k)+0.5)/points, []float64(nil)
		for i := range result.Model.Members {
			values = append(values, at(t, member(result.Model, i), "u", x))
		}
		if variance += stat.Variance(values, nil) / points; math.Abs(at(t, result.Model, "u", x)-stat.Mean(values, nil)) > 1e-14 {
			t.Fatalf("the model is not the mean at %g", x)
		}
	}
	if got, want := result.Spread["u"].RMS, math.Sqrt(variance); want == 0 || math.Abs(got/want-1) > 0.02 {
		t.Errorf("the spread is %g, want %g", got, want)
	}
	if single := solve(t, state(t, smallSine...)); result.Members[0].Loss != single.Loss {
		t.Errorf("the first member's loss is %g, and a single run's %g", result.Members[0].Loss, single.Loss)
	}
}

func TestEnsembleKeepsOneOfSeveralSolutions(t *testing.T) {
	long(t)
	// Both 3x and −3x solve these, and their mean does not.
	for _, size := range []string{`conditions."x = 1"=u^2 = 9`, "conditions.domain=integral(u^2) = 3", `data.0={values={x=[0.5, 1], w=[2.25, 9]}, columns={"u^2"="w"}}`} {
		result := solve(t, state(t, "domain.x=[0, 1]", "equations=u_xx = 0", `conditions."x = 0"=u = 0`, size, "train.tolerance=1e-4", "train.ensemble=8", "train.effort=0.1"))
		if got := math.Abs(at(t, result.Model, "u", 0.5)); math.Abs(got-1.5) > 1e-3 {
			t.Errorf("%s: |u(0.5)| = %g, want 1.5", size, got)
		}
		if !slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.Contains(w, "left out: it found another solution") }) {
			t.Errorf("%s: no member is named: %q", size, result.Warnings)
		}
	}
}

func TestEnsembleAlignsFloatingFields(t *testing.T) {
	long(t)
	for name, settings := range map[string][]string{
		"constant":   {`equations=["u_x = cos(x + t)", "u_t = cos(x + t)"]`, "gauge.u=constant"},
		"time":       {"equations=u_x = cos(x + t)", "gauge.u=time"},
		"undeclared": {"equations=u_x = cos(x + t)"},
		"partly":     {`equations."t < 0.5"=u_x = cos(x)`, "gauge.u=time"},
		"windows":    {`fields=["u", "v"]`, `equations=["v_t = -v", "u_x = v"]`, `conditions."t = 0"=v = x`, "gauge.u=time", "train.windows=3"},
	} {
		result := solve(t, state(t, append(settings, "domain.t=[0, 1]", "domain.x=[0, 2]", "train.tolerance=1e-4", "train.ensemble=3")...))
		if spread := result.Spread["u"].Max; len(result.Model.Members) != 3 || spread > 1e-3 {
			t.Errorf("%s: %d members differ by %g: %q", name, len(result.Model.Members), spread, result.Warnings)
		}
	}
}

func TestSpreadRoundsGoOnFromTheLast(t *testing.T) {
	long(t)
	common := append(slices.Clone(smallSine), "train.ensemble=3", "train.tolerance=1e-12", "network.hidden=[8]")
	one := solve(t, state(t, append(common, "train.iterations=5")...))
	three := solve(t, state(t, append(common, "train.iterations=15", "train.spread_rounds=2")...))
	if three.Iterations != 3*one.Iterations || three.Errors["u"].RMS > one.Errors["u"].RMS/3 {
		t.Errorf("three rounds took %d iterations to %g, and one %d to %g", three.Iterations, three.Errors["u"].RMS, one.Iterations, one.Errors["u"].RMS)
	}
}

func onRanks(t *testing.T, size int, p *problem.Problem) []*solvers.Result {
	t.Helper()
	results, mutex := make([]*solvers.Result, size), sync.Mutex{}
	clustertest.Run(size, func(c cluster.Cluster) {
		result, err := solvers.Solve(t.Context(), p, solvers.Options{Threads: 1, Cluster: c})
		if err != nil {
			t.Error(err)
		}
		mutex.Lock()
		defer mutex.Unlock()
		results[c.Rank()] = result
	})
	if t.Failed() {
		t.FailNow()
	}
	return results
}

func TestRanksShareMembersOrPoints(t *testing.T) {
	p := state(t, append(slices.Clone(smallSine), "train.ensemble=3")...)
	alone := solve(t, p)
	for _, size := range []int{2, 4} {
		for _, result := range onRanks(t, size, p) {
			sameModel(t, result, alone)
		}
	}
	results := onRanks(t, 3, state(t, smallSine...))
	for _, result := range results {
		sameModel(t, result, results[0])
	}
	if miss := results[0].Errors["u"].RMS; miss > 1e-3 {
		t.Errorf("three ranks miss by %g", miss)
	}
}
