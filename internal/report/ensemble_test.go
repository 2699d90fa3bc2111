package report

import (
	"math"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
)

func TestEnsemble(t *testing.T) {
	r := solved(t, "fields = ['u']\nequations = ['u_t = u_xx']\ndomain = { t = [0, 1], x = [-1, 1] }", "")
	figuresOf(t, spreadSection(r), 0)

	r.Model.Members = nil
	for _, c := range []float64{1, 3, 5} {
		u := diff.Add(diff.Coordinate("t"), diff.Scale(c, diff.Coordinate("x")))
		r.Model.Members = append(r.Model.Members, []nn.Window{{Graph: nn.Graph{Outputs: map[diff.Expr]diff.Expr{diff.Field("u"): u}}}})
	}
	checkMap(t, figuresOf(t, spreadSection(r), 1)[0].chart.panels[0], "", func(_, x float64) float64 { return 2 * math.Abs(x) })

	r.Errors, r.Spread = map[string]solvers.Score{"u": {}}, map[string]solvers.Spread{"u": {RMS: 1.15, Max: 1.99}}
	r.Members = []solvers.Member{
		{Number: 1, Stop: "converged", Iterations: 417, Loss: 0.125, Errors: map[string]solvers.Score{"u": {RelL2: 0.0321, Points: 9}}},
		{Number: 2, LeftOut: "its loss is <b>NaN"}, {Number: 3}, {Number: 4},
	}
	r.Spacings = []solvers.Spacing{{Misfit: 0.75}, {Spacing: map[string]float64{"x": 0.0625}, Misfit: 0.375, Chosen: true}}
	page, drawings := written(t, r, 2)
	for _, want := range []string{
		"1.15", "1.99", "3 of the 4 members", "417", "0.0321", `–<td class="n">–<td><b>Left out:</b> its loss is &lt;b&gt;NaN`,
		`no filter<td class="n">0.75<td>` + "\n", "x: 0.0625", "0.375<td><b>chosen",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if _, ok := drawings["spread-u.svg"]; !ok {
		t.Error("the spread has no file")
	}
}
