package solvers

import (
	"cmp"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// comparison pools predictions' errors with the true values and their points.
type comparison struct {
	expr          diff.Expr
	points        columns
	truth, errors []float64
}

// score compares a model with the [exact] solutions and [[test]] values, which nothing else reads.
func score(system *problem.System, model *nn.Model) (map[string]Score, error) {
	pooled := map[string]*comparison{}
	compare := func(points columns, texts []string, exprs []diff.Expr, truths columns) error {
		predictions, err := predict(model, points, exprs)
		if err != nil {
			return err
		}
		for j, text := range texts {
			c := cmp.Or(pooled[text], &comparison{expr: exprs[j]})
			var known []int
			for i, truth := range truths[j] {
				if finite(truth) {
					known, c.truth, c.errors = append(known, i), append(c.truth, truth), append(c.errors, predictions[j][i]-truth)
				}
			}
			if gaugeOf(system, c.expr) != "" {
				c.points = c.points.join(points.pick(known))
			}
			pooled[text] = c
		}
		return nil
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
	s := Score{Points: len(c.errors), Aligned: Align(system, c.expr, c.points, c.errors)}
	if s.Aligned {
		Align(system, c.expr, c.points, c.truth)
	}
	for _, e := range c.errors {
		s.Max = max(s.Max, math.Abs(e))
	}
	if !finite(s.Max) { // a prediction is not a number, which JSON cannot say
		return Score{math.MaxFloat64, math.MaxFloat64, math.MaxFloat64, s.Points, s.Aligned}
	}
	s.RMS = rms(c.errors)
	s.RelL2 = s.RMS / cmp.Or(rms(c.truth), 1)
	return s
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
	time := slices.IndexFunc(system.Coordinates, problem.Coordinate.IsTime)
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
