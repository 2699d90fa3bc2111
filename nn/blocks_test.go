package nn

import (
	"testing"

	"github.com/jetpinn/jetpinn/kernels"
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
		g.Networks[0] = n

		const channels = 5
		r := relations[2]
		rows := len(NewPlan[float64](g, parse("t", "x", "y"), parse(r.texts...), true).NewArena()) / kernels.Lanes[float64]()
		if kept := 3 * blocks * width * channels; rows > kept {
			t.Errorf("%s: the arena has %d rows, and the layers' values alone would take %d", activation, rows, kept)
		}
		checkPlan[float64](t, g, true, r, 1e-10, 1e-5)
	}
}
