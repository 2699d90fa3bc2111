package loss

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/cluster/clustertest"
)

// rankCases have uneven shares, empty terms, and fewer points than ranks.
var rankCases = map[string][]testTerm{
	"many points": {flow.on(1100, 0), observed.on(0, 0), observed.on(65, 0), prior.on(1, 0), untrained.on(2, 0)},
	"groups":      {filteredFlow.on(77, 5), flow.on(3, 0), growth.on(7, 25), growth.on(3, 260), prior.on(2, 3)},
	"one point":   {flow.on(1, 0)},
}

// everything returns all that an objective gives. JᵀJ shows in its diagonal, and in a solve with it.
func everything(o Objective, terms int) [][]float64 {
	step := evaluations(o, size)
	step() // must leave nothing behind
	all := slices.Collect(slices.Chunk(step(), size))
	all = append(all, slices.Clone(o.MeanSquares()))
	all = append(all, allResiduals(o, terms, uniform(seeded(6), size))...)
	return append(all, []float64{o.TakeWork()}, []float64{o.Flops()})
}

// checkRanks holds one rank's results to those of a lone process, and to the bits of rank 0.
func checkRanks[T kernels.Float](t *testing.T, ranks cluster.Cluster, terms []testTerm, tolerance float64) (check func()) {
	got := everything(newRank[T](t, ranks, testGraph(hidden), 1+ranks.Rank()%2, terms...), len(terms))
	first := got
	err := cluster.Share(ranks, &first, 0)
	return func() {
		if err != nil || !slices.EqualFunc(got, first, slices.Equal) {
			t.Errorf("rank %d has other bits than rank 0 (%v)", ranks.Rank(), err)
		}
		for i, want := range everything(newObjective[T](t, testGraph(hidden), 1, terms...), len(terms)) {
			wantNear(t, fmt.Sprint("part ", i), got[i], want, tolerance)
		}
	}
}

// rankChecks runs every case on one rank. The checks are left for later, since a rank that failed one would leave the others waiting.
func rankChecks(t *testing.T, ranks cluster.Cluster) (checks []func()) {
	for _, name := range []string{"many points", "groups", "one point"} {
		checks = append(checks, checkRanks[float64](t, ranks, rankCases[name], 1e-13), checkRanks[float32](t, ranks, rankCases[name], 1e-5))
	}
	return checks
}

func TestRanksAgree(t *testing.T) {
	defer func(limit int64) { copiedBytes = limit }(copiedBytes)
	for _, copiedBytes = range []int64{copiedBytes, 0} {
		for size := 2; size <= 3; size++ {
			checks := make([][]func(), size)
			clustertest.Run(size, func(ranks cluster.Cluster) { checks[ranks.Rank()] = rankChecks(t, ranks) })
			for _, check := range slices.Concat(checks...) {
				check()
			}
		}
	}
}

// counting is one of three ranks, the others of which add nothing.
type counting struct {
	cluster.Alone
	messages int
}

func (c *counting) Size() int       { return 3 }
func (c *counting) Sum([]float64)   { c.messages++ }
func (c *counting) Sum32([]float32) { c.messages++ }

func TestRanksSendFewMessagesAndAllocateNothing(t *testing.T) {
	ranks := &counting{}
	evaluate := evaluations(newRank[float32](t, ranks, testGraph(hidden), 1, flow.on(300, 0)), size)
	if evaluate(); ranks.messages != 5 {
		t.Errorf("Loss, Gradient, Linearize and Project send %d messages, want 5", ranks.messages)
	}
	if n := testing.AllocsPerRun(2, func() { evaluate() }); n != 0 {
		t.Errorf("a step allocates %v times", n)
	}
}
