package nn

import (
	"slices"
	"testing"
)

func TestDeepResidualNetworksShareTheirBlocksRows(t *testing.T) {
	const width, blocks = 20, 16
	for _, activation := range []string{"swish", "tanh"} {
		g := testGraph("mlp", activation, width, true)
		n := Network{Inputs: g.Networks[0].Inputs}
		stem := n.Dense(0, "", width)
		long := stem
		for range blocks {
			long = n.Sum(n.Dense(long, activation, width, width+3, width), long)
		}
		n.Output(n.Sum(long, n.Dense(stem, activation, width)), "u", "v", "p")

		r := relations[2]
		size := func(n Network) int {
			g.Networks[0] = n
			return len(NewPlan[float64](g, parse("t", "x", "y"), parse(r.texts...), true).NewArena())
		}
		plain := Network{Inputs: n.Inputs}
		plain.Output(plain.Dense(0, activation, slices.Repeat([]int{width, width + 3, width}, blocks)...), "u", "v", "p")
		if whole, shared := size(plain), size(n); shared >= whole {
			t.Errorf("%s: the arena holds %d numbers, and %d with the same layers and no sums", activation, shared, whole)
		}
		checkPlan[float64](t, g, true, r, 1e-10, 1e-5)
	}
}
