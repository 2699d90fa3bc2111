package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/jetpinn/jetpinn/solvers"
)

// mostRecords is the number of points on a loss curve.
const mostRecords = 300

func lossSection(r *solvers.Result) *section {
	s := &section{ID: "loss", Title: "Training", Note: "Each term is a weighted mean square of residuals, relative to their scale. Zero is not drawn."}
	if len(r.History) == 0 {
		return s
	}
	history := evenly(r.History, mostRecords)
	s.jobs = []job{
		func() []*figure {
			training := lossCurve("training", history, func(record solvers.Record) float64 { return record.Loss })
			validation := lossCurve("validation", history, func(record solvers.Record) float64 { return record.Validation })
			validation.dashed = true
			return []*figure{{name: "loss", Title: "Loss", chart: lossChart(1, training, validation)}}
		},
		func() []*figure {
			return []*figure{{name: "loss terms", Title: "Parts of the training loss", chart: lossChart(2, termCurves(r.Terms, history)...)}}
		},
	}
	return s
}

// termCurves returns a curve for each term or, if there are more terms than colours, for each kind.
func termCurves(terms []solvers.Term, history []solvers.Record) (curves []series) {
	labels := make([]string, len(terms))
	for i, term := range terms {
		labels[i] = term.Name
		if len(terms) > len(distinct) {
			labels[i] = string(term.Kind) + " terms"
		}
	}
	for first, label := range labels {
		if slices.Index(labels, label) < first {
			continue
		}
		curves = append(curves, lossCurve(label, history, func(record solvers.Record) (sum float64) {
			for i, value := range record.Terms {
				if labels[i] == label {
					sum += value
				}
			}
			return sum
		}))
	}
	return curves
}

func lossCurve(name string, history []solvers.Record, loss func(solvers.Record) float64) series {
	s := series{name: name}
	for _, record := range history {
		s.x, s.y = append(s.x, float64(record.Iteration)), append(s.y, math.Log10(loss(record)))
	}
	return s
}

func lossChart(columns int, curves ...series) chart {
	iterations, logs := interval{0, 1}, nothing
	for i, s := range curves {
		curves[i].colour = distinct[i]
		iterations, logs = iterations.including(s.x...), logs.including(s.y...)
	}
	return chart{columns: columns, panels: []panel{{x: axis{label: "iteration", interval: iterations}, y: decades("", logs), series: curves}}}
}

func conflictSection(r *solvers.Result) *section {
	s := &section{ID: "conflict", Title: "Conflict between equations and data"}
	c := r.Conflict
	if c == nil || len(c.Opposed) == 0 {
		return s
	}
	s.Note = "A step is in conflict if one of the two losses rose while the other fell. " +
		"The conflict rate is " + percent(c.Rate) + ", the mean cost " + number(3, c.Cost) +
		" and the median cost of a step in conflict " + number(3, c.MedianCost) + "."
	strips := panel{
		x: axis{label: "share of the steps, %", interval: interval{0, 100}}, aspect: 0.1,
		y: axis{interval: interval{0, 3}, ticks: []plot.Tick{
			{Value: 0.5, Label: "exactly one"}, {Value: 1.5, Label: "data"}, {Value: 2.5, Label: "equations"},
		}},
		grid: &grid{columns: len(c.Opposed), rows: 3, values: slices.Concat(c.Opposed, c.DataRose, c.EquationsRose), sharp: true},
	}
	s.jobs = []job{func() []*figure {
		return []*figure{{
			name: "conflict", Title: "Which loss rose", Caption: "Colour gives the share of the steps in each bin.",
			chart: chart{panels: []panel{strips}, colours: &interval{0, 1}, columns: pageColumns},
		}}
	}}
	return s
}
