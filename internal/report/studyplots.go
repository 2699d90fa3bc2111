package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/jetpinn/jetpinn/solvers/study"
)

const studyAspect = 0.42

// A trend is a figure of a cell that is drawn against each factor.
type trend struct {
	name        string
	of          func(study.Cell) study.Statistics
	logarithmic bool
}

func trendSections(r *study.Results) []*section {
	const bars = "Each dot is a mean over the seeds, and its bar one standard deviation either way. A bar that would pass zero on a logarithmic axis runs to its foot."
	main := trend{"error", func(c study.Cell) study.Statistics { return c.Error }, true}
	switch {
	case isScored(r):
	case slices.ContainsFunc(r.Cells, func(c study.Cell) bool { return c.Residual.Mean.Known() }):
		main = trend{"residual", func(c study.Cell) study.Statistics { return c.Residual }, true}
	default:
		main = trend{"loss", func(c study.Cell) study.Statistics { return c.Loss }, true}
	}
	sections := []*section{{ID: "trends", Title: "The " + main.name + " of each setting", jobs: trendJobs(r, main)}}
	if r.Seeds > 1 {
		sections[0].Note = bars
	}
	if hasConflict(r) {
		sections = append(sections, &section{
			ID: "conflict", Title: "Conflict between equations and data",
			Note: "A step is in conflict if one of the two losses rose while the other fell. The median cost is steadier than the mean.",
			jobs: slices.Concat(
				trendJobs(r, trend{"conflict rate", func(c study.Cell) study.Statistics { return c.ConflictRate }, false}),
				trendJobs(r, trend{"conflict cost", func(c study.Cell) study.Statistics { return c.ConflictCost }, false}),
				trendJobs(r, trend{"median conflict cost", func(c study.Cell) study.Statistics { return c.ConflictMedianCost }, false}),
			),
		})
	}
	return sections
}

// trendJobs draws the trend against each factor that has several levels, or else against the arms.
func trendJobs(r *study.Results, t trend) (jobs []job) {
	add := func(name string, across func(study.Setting) string, rest func(study.Setting) string) {
		x, places := levelAxis(name, distinctOf(r.Cells, func(c study.Cell) string { return across(c.Setting) }))
		if len(places) < 2 {
			return
		}
		lines := distinctOf(r.Cells, func(c study.Cell) string { return rest(c.Setting) })
		for part := range slices.Chunk(lines, len(distinct)) {
			jobs = append(jobs, func() []*figure {
				p := t.panel(x, part, r.Cells, func(s study.Setting) (string, float64) { return rest(s), places[across(s)] })
				return []*figure{{Title: t.name + " against " + name, chart: chart{panels: []panel{p}, columns: 2}}}
			})
		}
	}
	for i, name := range r.Factors {
		add(name, func(s study.Setting) string { return s.Levels[i] }, func(s study.Setting) string {
			s.Levels = slices.Delete(slices.Clone(s.Levels), i, i+1)
			return s.Describe(slices.Delete(slices.Clone(r.Factors), i, i+1))
		})
	}
	if len(jobs) == 0 {
		add("arm", func(s study.Setting) string { return s.Arm }, func(study.Setting) string { return "" })
	}
	return jobs
}

// panel draws the named lines. locate gives a cell's line, and its place along x.
func (t trend) panel(x axis, lines []string, cells []study.Cell, locate func(study.Setting) (string, float64)) panel {
	type mark struct{ x, mean, low, high float64 }
	height := func(n study.Number) float64 {
		if t.logarithmic {
			return math.Log10(max(float64(n), 0))
		}
		return float64(n)
	}
	marks, span := make([][]mark, len(lines)), nothing
	for _, c := range cells {
		line, at := locate(c.Setting)
		if i, s := slices.Index(lines, line), t.of(c); i >= 0 {
			m := mark{at, height(s.Mean), height(s.Mean - s.Deviation), height(s.Mean + s.Deviation)}
			marks[i], span = append(marks[i], m), span.including(m.mean, m.low, m.high)
		}
	}
	p := panel{aspect: studyAspect, x: x, y: axis{label: t.name, interval: span.opened().padded(0.04)}}
	if t.logarithmic {
		p.y = logAxis(t.name, span)
	}
	for i, name := range lines {
		slices.SortFunc(marks[i], func(a, b mark) int { return cmp.Compare(a.x, b.x) })
		line, bars := series{name: name, colour: distinct[i]}, series{colour: distinct[i]}
		for _, m := range marks[i] {
			if !math.IsNaN(m.low) { // Lines are set a little apart, so that their bars do not hide each other.
				m.x += (float64(i) - float64(len(lines)-1)/2) * x.length() / 150
				bars.x, bars.y = append(bars.x, m.x, m.x, math.NaN()), append(bars.y, max(m.low, p.y.min), m.high, math.NaN())
			}
			line.x, line.y = append(line.x, m.x), append(line.y, m.mean)
		}
		p.series = append(p.series, bars, line, series{x: line.x, y: line.y, colour: line.colour, dots: true})
	}
	return p
}

// distinctOf returns the items' labels, each once, in the order in which they first come.
func distinctOf[T any](items []T, label func(T) string) (labels []string) {
	seen := map[string]bool{}
	for _, item := range items {
		if l := label(item); !seen[l] {
			seen[l], labels = true, append(labels, l)
		}
	}
	return labels
}

func scatterSection(r *study.Results) *section {
	s := &section{ID: "scatter", Title: "Does the residual tell the error?", Note: "Each dot is a run. The residual needs no truth, so where the dots rise together it can choose between runs."}
	group := func(run study.Run) string { return run.Describe(r.Factors) }
	if len(r.Cells) > len(distinct) {
		group = func(run study.Run) string {
			if len(r.Arms) > 1 {
				return run.Arm
			}
			return r.Factors[0] + "=" + run.Levels[0]
		}
	}
	runs := slices.DeleteFunc(slices.Clone(r.Runs), func(run study.Run) bool {
		return !drawable(math.Log10(float64(run.Error))) || !drawable(math.Log10(float64(run.Residual)))
	})
	if len(runs) < 2 {
		return s
	}
	for part := range slices.Chunk(distinctOf(runs, group), len(distinct)) {
		s.jobs = append(s.jobs, func() []*figure {
			p, x, y := panel{aspect: studyAspect}, nothing, nothing
			for i, name := range part {
				dots := series{name: name, colour: distinct[i], dots: true}
				for _, run := range runs {
					if group(run) == name {
						dots.x, dots.y = append(dots.x, math.Log10(float64(run.Residual))), append(dots.y, math.Log10(float64(run.Error)))
					}
				}
				p.series, x, y = append(p.series, dots), x.including(dots.x...), y.including(dots.y...)
			}
			p.x, p.y = logAxis("residual", x), logAxis("error", y)
			return []*figure{{Title: "error against residual", chart: chart{panels: []panel{p}, columns: 2}}}
		})
	}
	return s
}

// stripSection gives each arm a row for each cell, in three panels.
func stripSection(r *study.Results) *section {
	const mostRows = 12
	s := &section{ID: "strips", Title: "Which loss rose", Note: "For the first seed. Colour gives the share of the steps in each bin."}
	for _, arm := range r.Arms {
		runs := slices.DeleteFunc(slices.Clone(r.Runs), func(run study.Run) bool {
			return run.Arm != arm.Arm || run.Seed != 1 || run.Conflict == nil || len(run.Conflict.Opposed) == 0
		})
		for part := range slices.Chunk(runs, mostRows) {
			s.jobs = append(s.jobs, func() []*figure {
				return []*figure{{Title: arm.Arm, chart: chart{colours: &interval{0, 1}, panels: []panel{
					stripPanel("equations", r.Factors, part, func(run study.Run) []float64 { return run.Conflict.EquationsRose }),
					stripPanel("data", r.Factors, part, func(run study.Run) []float64 { return run.Conflict.DataRose }),
					stripPanel("exactly one", r.Factors, part, func(run study.Run) []float64 { return run.Conflict.Opposed }),
				}}}}
			})
		}
	}
	return s
}

func stripPanel(title string, factors []string, runs []study.Run, strip func(study.Run) []float64) panel {
	const bins = 250
	p := panel{
		title: title, x: axis{label: "share of the steps, %", interval: interval{0, 100}}, aspect: 0.07 * float64(max(len(runs), 3)),
		y:    axis{interval: interval{0, float64(len(runs))}},
		grid: &grid{columns: bins, rows: len(runs), sharp: true},
	}
	if len(factors) == 1 {
		p.y.label = factors[0]
	}
	for row, run := range runs {
		p.y.ticks = append(p.y.ticks, plot.Tick{Value: float64(row) + 0.5, Label: printable(strings.Join(run.Levels, ", "))})
		for bin, shares := 0, strip(run); bin < bins; bin++ {
			p.grid.values = append(p.grid.values, shares[bin*len(shares)/bins])
		}
	}
	return p
}
