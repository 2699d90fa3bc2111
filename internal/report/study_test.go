package report

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/study"
)

// studied has one arm and one factor, and at each level the error and deviation given.
func studied(name string, levels []string, errors []study.Number, deviation study.Number) *study.Results {
	r := &study.Results{Title: name, Description: name, Measure: name, Seeds: 2, Factors: []string{name}, Arms: []study.Total{{Arm: name, Failed: 1}}}
	for i, level := range levels {
		setting, s := study.Setting{Arm: name, Levels: []string{level}}, study.Statistics{Mean: errors[i], Deviation: deviation}
		r.Cells = append(r.Cells, study.Cell{Setting: setting, Error: s, ConflictCost: s, RMS: map[string]study.Statistics{name: s}})
		r.Runs = append(r.Runs, study.Run{
			Setting: setting, Seed: 1, Failure: name, Accuracy: study.Accuracy{Error: errors[i]}, Residual: errors[i],
			Conflict: &solvers.Conflict{EquationsRose: []float64{0, 1}, DataRose: []float64{1, 1}, Opposed: []float64{1, 0}},
		})
	}
	return r
}

func TestStudyTrendIsInOrderWithItsBars(t *testing.T) {
	r := studied("n", []string{"1000", "10", "100"}, []study.Number{1, 100, 10}, 5)
	p := figuresOf(t, trendSections(r)[0], 1)[0].chart.panels[0]
	bars, line := p.series[0], p.series[1]
	checkSeries(t, line, "n", func(x float64) float64 { return 3 - x })
	if !near(line.x[0], 1) || !near(bars.y[0], math.Log10(95)) || !near(bars.y[1], math.Log10(105)) || bars.y[6] != p.y.min {
		t.Errorf("line %v, bars %v", line, bars)
	}
}

func TestLogAxisHasTrueTicksAtEverySpan(t *testing.T) {
	for _, length := range []float64{1e-6, 0.01, 0.3, 0.62, 0.65, 1, 2.7, 2.8, 30} {
		a := logAxis("", interval{-4.27, -4.27 + length})
		if len(a.ticks) < 2 {
			t.Errorf("%v decades have the ticks %v", length, a.ticks)
		}
		for _, tick := range a.ticks {
			if value, err := strconv.ParseFloat(tick.Label, 64); err != nil || math.Abs(math.Log10(value)-tick.Value) > 1e-12 {
				t.Errorf("%v decades have the tick %v", length, tick)
			}
		}
	}
}

func TestStudyPageTakesAnyNamesAndNumbers(t *testing.T) {
	const name = `</title></text><script>alert("x")</script>`
	nan := study.Number(math.NaN())
	for _, errors := range [][]study.Number{{1, 2}, {0, 0}, {nan, nan}, {1, 1}, {1e308, 1.5e308}, {5e-324, 1e308}, {1e-320, 2e-320}} {
		for _, levels := range [][]string{{name, "b"}, {"1e300", "-1e300"}, {"0", "0.0"}} {
			var page strings.Builder
			check(t, WriteStudy(&page, studied(name, levels, errors, errors[0])))
			if text := page.String(); strings.Contains(text, "<script") || strings.Contains(text, "NaN") || !strings.Contains(text, "<svg") || !strings.Contains(text, "body{") {
				t.Errorf("with %v at %q the page is broken", errors, levels)
			}
		}
	}
}
