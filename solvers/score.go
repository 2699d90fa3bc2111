package solvers

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// comparison pools the errors of one quantity.
type comparison struct {
	expr diff.Expr
	// The number of points, the largest error, and the norms of the errors and of the truth.
	points                 int
	largest, errors, truth float64
	// held waits to be aligned, if the quantity has a gauge: the errors, the truth, and the times if there are any.
	held columns
}

func (c *comparison) add(miss, truth float64) {
	c.points, c.largest = c.points+1, max(c.largest, math.Abs(miss))
	c.errors, c.truth = math.Hypot(c.errors, miss), math.Hypot(c.truth, truth)
}

// take compares predictions with the truth, where that is known.
func (c *comparison) take(system *problem.System, points columns, predictions, truths []float64) {
	times, gauged := points[max(0, timeAxis(system))], gaugeOf(system, c.expr) != ""
	for i, truth := range truths {
		switch miss := predictions[i] - truth; {
		case !finite(truth):
		case gauged:
			c.held[0], c.held[1], c.held[2] = append(c.held[0], miss), append(c.held[1], truth), append(c.held[2], times[i])
		default:
			c.add(miss, truth)
		}
	}
}

// Assess scores any model of the system, as Result.Errors and Result.MSE do the one that a run returns.
func Assess(system *problem.System, model *nn.Model) (errors map[string]Score, mse float64, err error) {
	r := Result{System: system, Model: model}
	err = r.score()
	return r.Errors, r.MSE, err
}

// score sets the result's Errors and MSE.
func (r *Result) score() (err error) {
	if r.Errors, err = score(r.System, r.Model); err != nil {
		return err
	}
	for _, text := range slices.Sorted(maps.Keys(r.Errors)) {
		if r.Errors[text].Points == 0 {
			delete(r.Errors, text)
			r.Warnings = append(r.Warnings, text+" is not scored: its truth is a number at none of the scoring points")
		}
	}
	r.MSE = 0
	for _, text := range slices.Sorted(maps.Keys(r.Errors)) {
		r.MSE = min(r.MSE+square(r.Errors[text].RMS)/float64(len(r.Errors)), math.MaxFloat64)
	}
	return nil
}

// score compares a model with the [exact] solutions and [[test]] values, which nothing else reads.
func score(system *problem.System, model *nn.Model) (map[string]Score, error) {
	const block = 1 << 14 // rows at a time, since a test table can be long
	pooled := map[string]*comparison{}
	compare := func(points columns, texts []string, exprs []diff.Expr, truths columns) error {
		predictor, err := nn.CompilePredictor[float64](model, exprs...)
		for from := 0; from < points.len() && err == nil; from += block {
			part := points.window(from, min(points.len(), from+block))
			for j, predictions := range predictor.PredictColumns(part) {
				pooled[texts[j]] = cmp.Or(pooled[texts[j]], &comparison{expr: exprs[j], held: make(columns, 3)})
				pooled[texts[j]].take(system, part, predictions, truths[j][from:][:part.len()])
			}
		}
		return err
	}
	if len(system.Exact) > 0 {
		var texts []string
		var exprs, values []diff.Expr
		for _, exact := range system.Exact {
			texts, exprs, values = append(texts, exact.Text), append(exprs, exact.Expr), append(values, exact.Value)
		}
		points := scoringPoints(system)
		truths := diff.Tabulate(coordinateLeaves(system), points, points.len(), values...)
		for j, e := range exprs {
			blankOutside(truths[j], points, system.Support(e))
		}
		if err := compare(points, texts, exprs, truths); err != nil {
			return nil, err
		}
	}
	for _, test := range system.Tests {
		var texts []string
		var exprs []diff.Expr
		var truths columns
		for _, o := range test.Observed {
			texts, exprs, truths = append(texts, o.Text), append(exprs, o.Expr), append(truths, o.Values)
		}
		if err := compare(test.Points, texts, exprs, truths); err != nil {
			return nil, err
		}
	}
	scores := map[string]Score{}
	for text, c := range pooled {
		scores[text] = c.score(system)
	}
	return scores, nil
}

// blankOutside sets to NaN the values at points that lie in none of the regions, if there are any.
func blankOutside(values []float64, points columns, regions []*geom.Region) {
	point := make([]float64, len(points))
	for i := 0; i < len(values) && regions != nil; i++ {
		if !slices.ContainsFunc(regions, func(r *geom.Region) bool { return r.Contains(points.row(point, i)) }) {
			values[i] = math.NaN()
		}
	}
}

func (c *comparison) score(system *problem.System) Score {
	times := slices.Repeat(c.held[2:], len(system.Coordinates)) // which is all that Align reads of the points
	aligned := Align(system, c.expr, times, c.held[0]) && Align(system, c.expr, times, c.held[1])
	for i, miss := range c.held[0] {
		c.add(miss, c.held[1][i])
	}
	if !finite(c.largest + c.errors) { // a prediction is not a number, which JSON cannot say
		return Score{math.MaxFloat64, math.MaxFloat64, math.MaxFloat64, c.points, aligned}
	}
	root := math.Sqrt(float64(max(1, c.points)))
	return Score{c.errors / root, min(c.errors/cmp.Or(c.truth, root), math.MaxFloat64), c.largest, c.points, aligned}
}

func gaugeOf(system *problem.System, e diff.Expr) string {
	for _, field := range system.Fields {
		if e == diff.Field(field.Name) {
			return field.Gauge
		}
	}
	return ""
}

// Align takes out of values, at points given as [coordinate][point], what a field's gauge leaves free:
// their mean, or their mean at each time. It reports whether e is a field with a gauge, and otherwise does nothing.
func Align(system *problem.System, e diff.Expr, points [][]float64, values []float64) bool {
	gauge := gaugeOf(system, e)
	if gauge == "" {
		return false
	}
	time := timeAxis(system)
	groups := map[float64][]int{0: nil}
	if gauge == "time" && time >= 0 {
		groups = groupByTime(points[time], system.Coordinates[time])
	} else {
		for i := range values {
			groups[0] = append(groups[0], i)
		}
	}
	for _, group := range groups {
		mean, _ := meanAndSpread(columns{values}.pick(group)[0])
		for _, i := range group {
			values[i] -= mean
		}
	}
	return true
}

// groupByTime groups points of the same time or, if times are scattered, of the same short interval.
func groupByTime(times []float64, c problem.Coordinate) map[float64][]int {
	const fewest = 8 // the mean of fewer would take the error out with it
	for intervals := 1 << 20; ; intervals /= 2 {
		groups := map[float64][]int{}
		for i, t := range times {
			key := math.Round((t - c.Min) / (c.Max - c.Min) * float64(intervals))
			groups[key] = append(groups[key], i)
		}
		if len(groups)*fewest <= len(times) || intervals == 0 {
			return groups
		}
	}
}

// scoringPoints returns the nodes of a grid that lie in the domain or, in many dimensions, scattered points.
func scoringPoints(system *problem.System) columns {
	const scattered = 1 << 14
	axes := len(system.Coordinates)
	if axes > 3 {
		return system.Domain.Whole().Sample(scattered, streamScore, geom.LowDiscrepancy).Coordinates
	}
	side := []int{1: 1001, 2: 101, 3: 31}[axes]
	points, point := make(columns, axes), make([]float64, axes)
	for node := range int(math.Pow(float64(side), float64(axes))) {
		for axis, c := range system.Coordinates {
			point[axis], node = c.Min+(c.Max-c.Min)*float64(node%side)/float64(side-1), node/side
		}
		if system.Domain.Contains(point) {
			for axis, x := range point {
				points[axis] = append(points[axis], x)
			}
		}
	}
	if points.len() < side { // a domain too thin for the grid
		return system.Domain.Whole().Sample(scattered, streamScore, geom.LowDiscrepancy).Coordinates
	}
	return points
}

// predict returns the model's value of each expression at the points.
func predict(model *nn.Model, points columns, exprs []diff.Expr) (columns, error) {
	predictor, err := nn.CompilePredictor[float64](model, exprs...)
	if err != nil {
		return nil, err
	}
	return predictor.PredictColumns(points), nil
}
