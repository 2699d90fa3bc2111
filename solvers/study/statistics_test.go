package study

import (
	"encoding/csv"
	"math"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/solvers"
)

func near(t *testing.T, name string, got Number, want float64) {
	t.Helper()
	if math.IsNaN(want) == got.Known() || math.Abs(float64(got)-want) > 1e-12*math.Abs(want) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestStatisticsMatchThoseWorkedByHand(t *testing.T) {
	run := func(err, residual Number) Run {
		return Run{Accuracy: Accuracy{Error: err}, Residual: residual, Seconds: 2}
	}
	failed := Run{Failure: "no", Accuracy: Accuracy{Error: missing}, Residual: missing, Seconds: missing}
	runs := []Run{run(9, 3), run(1, 1), failed, run(4, 4), run(2, 2)}
	c := summarise(runs, Accuracy{})
	near(t, "mean", c.Error.Mean, 4)
	near(t, "deviation", c.Error.Deviation, math.Sqrt((25+9+0+4)/3.0))
	near(t, "median", c.Error.Median, 3)
	near(t, "tau", c.Tau, (5-1)/6.0)
	near(t, "conflict", c.ConflictRate.Mean, math.NaN())
	if c.Runs != 5 || c.Failed != 1 {
		t.Errorf("%d runs, %d failed", c.Runs, c.Failed)
	}
	near(t, "odd median", describe([]Number{5, 1, 2}).Median, 2)
	near(t, "deviation of one", describe([]Number{5}).Deviation, math.NaN())
	near(t, "tau of ties", kendall([]Run{run(1, 1), run(1, 2)}), math.NaN())

	r := Results{Runs: runs, Cells: []Cell{c, {Error: Statistics{Mean: 25}}, {Setting: Setting{Arm: "other"}}}}
	near(t, "geometric mean", r.total("").Error, 10)
	near(t, "seconds", r.total("").Seconds, 8)
	near(t, "residual", residual([]solvers.Term{{Kind: solvers.Equation, RMS: 3}, {Kind: solvers.Data, RMS: 1}, {Kind: solvers.Equation, RMS: 4}}), 5)
}

func TestNamesStayTextInCSV(t *testing.T) {
	run := Run{Setting: Setting{"=1+1", []string{"-0.5", "-x, \"y\""}}, Failure: "@a\nb", Loss: missing}
	r := Results{Factors: []string{"+k", "f"}, Runs: []Run{run}, Cells: []Cell{summarise([]Run{run}, Accuracy{})}}
	var runs, summary strings.Builder
	must(t, r.WriteRuns(&runs))
	must(t, r.WriteSummary(&summary))
	for text, more := range map[string]map[string]string{runs.String(): {"failure": "'@a\nb", "loss": ""}, summary.String(): {"failed": "1"}} {
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		must(t, err)
		more["arm"], more["'+k"], more["f"] = "'=1+1", "-0.5", "'-x, \"y\""
		for j, name := range rows[0] {
			if want, ok := more[name]; ok && rows[1][j] == want {
				delete(more, name)
			}
		}
		if len(more) > 0 {
			t.Errorf("missing %q in\n%s", more, text)
		}
	}
}
