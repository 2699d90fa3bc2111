package solvers_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/solvers"
)

// stochastic trains a problem with an equation, a condition and data, under weights that stay as they start.
func stochastic(t *testing.T, overrides ...string) *solvers.Result {
	t.Helper()
	return solve(t, load(t, "decay.toml", append(overrides, "train.optimizer=adam", "train.balance=fixed", "train.batch=8", "network.hidden=[4]")...))
}

func TestHistoryHoldsEachTermByName(t *testing.T) {
	long(t)
	plain, weighted := stochastic(t, "train.iterations=20"), stochastic(t, "train.iterations=20", `weights."t = 0"=7`)
	for i, want := range []struct {
		name   string
		kind   solvers.TermKind
		factor float64
	}{{"equation.1", solvers.Equation, 1}, {"t = 0", solvers.Condition, 7}, {"data.0.u", solvers.Data, 1}} {
		if got := plain.Terms[i]; got.Name != want.name || got.Kind != want.kind {
			t.Errorf("term %d is %+v, want %+v", i, got, want)
		}
		wantNear(t, want.name+" in the first step, with a weight of 7 on the condition", weighted.History[0].Terms[i], want.factor*plain.History[0].Terms[i], 1e-12)
	}
	wantNear(t, "the condition's RMS", plain.Terms[1].RMS, math.Abs(at(t, plain.Model, "u", 0)-1), 1e-9)
	wantNear(t, "the number of records", float64(len(plain.History)), 20, 0)
	for _, record := range plain.History {
		wantNear(t, "the sum of the terms", floats.Sum(record.Terms), record.Loss, 1e-14)
	}
}

func TestLongHistoryIsThinnedEvenly(t *testing.T) {
	long(t)
	history := stochastic(t, "train.iterations=10000").History
	last := len(history) - 1
	if len(history) > 5000 || len(history) < 1000 || history[0].Iteration != 1 || history[last].Iteration != 10000 {
		t.Fatalf("%d records, from iteration %d to %d", len(history), history[0].Iteration, history[last].Iteration)
	}
	for i, record := range history[:last] {
		if want := 1 + i*(history[1].Iteration-1); record.Iteration != want || floats.Sum(record.Terms) != record.Loss {
			t.Fatalf("record %d is %+v, want iteration %d with its own terms", i, record, want)
		}
	}
}

func TestConflictAgreesWithACountFromTheHistory(t *testing.T) {
	long(t)
	result := stochastic(t, "train.iterations=600", "train.learning_rate=0.05")
	var costs []float64
	for i, now := range result.History[1:] {
		before := result.History[i]
		equation, data, total := now.Terms[0]-before.Terms[0], now.Terms[2]-before.Terms[2], now.Loss-before.Loss
		if (equation > 0) != (data > 0) {
			costs = append(costs, max(equation/total, data/total))
		}
	}
	if len(costs) < 50 {
		t.Fatalf("only %d steps have a conflict", len(costs))
	}
	slices.Sort(costs)
	wantNear(t, "the rate", result.Conflict.Rate, float64(len(costs))/599, 1e-12)
	wantNear(t, "the cost", result.Conflict.Cost, floats.Sum(costs)/599, 1e-12)
	if median := result.Conflict.MedianCost; median < costs[(len(costs)-1)/2] || median > costs[len(costs)/2] {
		t.Errorf("the median cost is %g, want %g", median, costs[len(costs)/2])
	}
	if conflict := solve(t, load(t, "rod.toml")).Conflict; conflict != nil {
		t.Errorf("a problem with no data has the conflict %+v", conflict)
	}
}
