package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

const probed = `
fields = ["u"]
equations = ["u_t = 0"]
output = { u = "t + x + n + u" }
gauge = { u = "constant" }
domain = { t = [0, 4], x = [0, 20] }
inputs = { n = [0, 1] }
data = [{ file = "rows.csv" }]
test = [{ file = "rows.csv" }]
`

// table lists, from the last row to the first, a grid of the true values plus an offset.
func table(times, places, seedings int, offset func(t, x, n int) float64) string {
	var rows strings.Builder
	rows.WriteString("t,x,n,u\n")
	for i := times*places*seedings - 1; i >= 0; i-- {
		t, x, n := i%times, i/times%places, i/times/places
		fmt.Fprintf(&rows, "%d,%d,%d,%g\n", t, x, n, float64(t+x+n)+offset(t, x, n))
	}
	return rows.String()
}

func TestSiteThatDisagreesStandsOut(t *testing.T) {
	r := solved(t, probed, table(5, 2, 1, func(_, x, _ int) float64 { return 2 * float64(x) }))
	f := figuresOf(t, dataSection(r), 1)[0]
	if got := f.Misfits[0]; got.Series != "x = 0, n = 0" || got.Rows != 5 || !near(got.RMS, 0) {
		t.Errorf("the site that agrees has %+v", got)
	}
	// The second site's observations are 3 to 7, with a mean square of 27.
	if got := f.Misfits[1]; !near(got.Mean, -2) || !near(got.RMS, 2) || !near(got.Relative, 2/math.Sqrt(27)) {
		t.Errorf("the site that disagrees has %+v", got)
	}
	checkSeries(t, f.chart.panels[1].series[0], "", func(t float64) float64 { return t + 3 })
	checkSeries(t, f.chart.panels[1].series[1], "", func(t float64) float64 { return t + 1 })

	aligned := figuresOf(t, testSection(r), 1)[0]
	if !near(aligned.Misfits[0].Mean, 1) || !near(aligned.Misfits[1].Mean, -1) {
		t.Errorf("aligned misfits are %+v, want means of 1 and -1", aligned.Misfits)
	}
}

func TestProfilesShareAPanelForEachInput(t *testing.T) {
	r := solved(t, probed, table(5, 20, 2, func(_, _, _ int) float64 { return 0 }))
	f := figuresOf(t, dataSection(r), 1)[0]
	if len(f.chart.panels) != 2 || len(f.Misfits) != 10 || f.chart.panels[1].title != "n = 1" {
		t.Fatalf("%d panels with the misfits %+v", len(f.chart.panels), f.Misfits)
	}
	checkSeries(t, f.chart.panels[1].series[7], "t = 3", func(x float64) float64 { return 4 + x })
}

func TestScatteredRows(t *testing.T) {
	random, rows := rand.New(rand.NewPCG(3, 4)), "t,x,n,u\n"
	for i := range 800 {
		time, x := 4*random.Float64(), 20*random.Float64()
		rows += fmt.Sprintf("%v,%v,0,%v\n", time, x, time+x+0.5-float64(i%2))
	}
	figures := figuresOf(t, testSection(solved(t, probed, rows)), 2)
	dots := figures[0].chart.panels[0].series[0]
	if got := figures[0].Misfits[0]; len(dots.x) != mostDots || got.Rows != 800 || !near(got.RMS, 0.5) {
		t.Errorf("%d dots and the misfit %+v", len(dots.x), got)
	}
	for i := range dots.x {
		if !near(math.Abs(dots.y[i]-dots.x[i]), 0.5) {
			t.Fatalf("%g is paired with %g", dots.x[i], dots.y[i])
		}
	}
	if span := nothing.including(figures[1].chart.panels[0].grid.values...); !near(span.min, 0.5) || !near(span.max, 0.5) {
		t.Errorf("binned errors span %v, want 0.5", span)
	}
}
