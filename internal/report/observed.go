package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const (
	mostRows = 50_000 // of a data set that are compared
	mostDots = 500    // in a scatter, or at one site
)

// A comparison sets predictions beside the values of one observed quantity.
type comparison struct {
	system      *problem.System
	observation *problem.Observation
	predictor   *nn.Predictor[float64]
	// test is set for values that took no part in training, and aligned if a gauge was then taken out.
	test, aligned bool

	points              []float64 // one row after another
	observed, predicted []float64
	// reference is observed, less what a gauge leaves free.
	reference []float64
}

// A misfit measures prediction less observation over some rows.
type misfit struct {
	Series string
	Rows   int
	// Relative is RMS over the root mean square of the observations.
	Mean, RMS, Relative float64
}

func dataSection(r *solvers.Result) *section {
	return &section{
		ID: "data", Title: "Fit to the data", jobs: comparisons(r, "data", r.System.Data),
		Note: "Dots are observations and solid lines are predictions. A misfit is prediction less observation. One that is systematic, " +
			"or well above the noise, means that the data and the equations disagree or that training is unfinished.",
	}
}

func testSection(r *solvers.Result) *section {
	return &section{
		ID: "tests", Title: "Prediction of the test values", jobs: comparisons(r, "test", r.System.Tests),
		Note: "These values took no part in training. Dots are test values and solid lines are predictions.",
	}
}

func comparisons(r *solvers.Result, kind string, sets []problem.Dataset) (jobs []job) {
	for _, set := range sets {
		for i := range set.Observed {
			c := comparison{system: r.System, observation: &set.Observed[i], test: kind == "test"}
			jobs = append(jobs, func() []*figure { return c.figures(r.Model, kind, set) })
		}
	}
	return jobs
}

func (c comparison) figures(model *nn.Model, kind string, set problem.Dataset) []*figure {
	text := c.observation.Text
	f := &figure{name: kind + " " + set.Name + " " + text, Title: text + " in " + set.Name}
	var err error
	if c.predictor, err = nn.CompilePredictor[float64](model, c.observation.Expr); err != nil {
		return undrawn(f.Title, err)
	}
	c.predict(set)
	if c.aligned {
		f.Caption = alignedNote
	}
	if len(c.observed) == mostRows {
		f.Caption += fmt.Sprintf(" At most %d rows are compared.", mostRows)
	}
	if c.observation.Sigma > 0 {
		f.Caption += fmt.Sprintf(" The stated noise is %s.", number(3, c.observation.Sigma))
	}
	all := indices(len(c.observed))
	if layout := c.findSites(); layout != nil {
		f.chart, f.Misfits = c.siteCurves(layout)
		return []*figure{f}
	}
	f.chart, f.Misfits = c.scatter(thinned(all, mostDots)), []misfit{c.misfit("all", all)}
	if axes := c.varying(); c.test && len(axes) > 1 {
		return []*figure{f, {
			name: f.name + " error", Title: "Error of " + f.Title, chart: c.errorMap(axes[0], axes[1]),
			Caption: "Root mean square over the test points in each cell.",
		}}
	}
	return []*figure{f}
}

// predict evaluates the model at the rows that have a value.
func (c *comparison) predict(set problem.Dataset) {
	values := c.observation.Values
	rows := slices.DeleteFunc(indices(len(values)), func(row int) bool { return math.IsNaN(values[row]) })
	rows = thinned(rows, mostRows)
	c.observed, c.predicted = pick(values, rows), make([]float64, len(rows))
	c.points = make([]float64, 0, len(rows)*len(set.Points))
	for _, row := range rows {
		for _, coordinate := range set.Points {
			c.points = append(c.points, coordinate[row])
		}
	}
	c.predictor.Predict(c.predicted, c.points)
	c.reference = slices.Clone(c.observed)
	if c.aligned = c.test && align(c.system, c.observation.Expr, c.points, c.reference); c.aligned {
		floats.Sub(c.predicted, c.observed)
		align(c.system, c.observation.Expr, c.points, c.predicted)
		floats.Add(c.predicted, c.observed)
	}
}

func indices(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func pick(values []float64, rows []int) []float64 {
	picked := make([]float64, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// thinned keeps at most n rows, in order. It draws them at random, since a stride can fall in step with a grid.
func thinned(rows []int, n int) []int {
	random := rand.New(rand.NewPCG(1, 1))
	kept := make([]int, 0, min(n, len(rows)))
	for i, row := range rows {
		if random.IntN(len(rows)-i) < n-len(kept) {
			kept = append(kept, row)
		}
	}
	return kept
}

func (c *comparison) point(row int) []float64 {
	width := len(c.system.Coordinates)
	return c.points[row*width:][:width]
}

// coordinate returns one coordinate of every row.
func (c *comparison) coordinate(axis int) []float64 {
	values := make([]float64, len(c.observed))
	for row := range values {
		values[row] = c.point(row)[axis]
	}
	return values
}

// varying returns the axes along which the rows differ: space, then time, then inputs.
func (c *comparison) varying() []int {
	axes := slices.DeleteFunc(indices(len(c.system.Coordinates)), func(axis int) bool {
		return nothing.including(c.coordinate(axis)...).length() <= 0
	})
	sortAxes(c.system, axes)
	return axes
}

func (c *comparison) misfit(name string, rows []int) misfit {
	errors := pick(c.predicted, rows)
	floats.Sub(errors, pick(c.observed, rows))
	n, norm := float64(len(rows)), floats.Norm(errors, 2)
	return misfit{name, len(rows), floats.Sum(errors) / n, norm / math.Sqrt(n), norm / floats.Norm(pick(c.reference, rows), 2)}
}

func (c *comparison) scatter(rows []int) chart {
	dots := series{x: pick(c.observed, rows), y: pick(c.predicted, rows), colour: distinct[0], dots: true}
	span := nothing.including(dots.x...).including(dots.y...).opened().padded(0.04)
	ends := []float64{span.min, span.max}
	p := panel{
		x: axis{label: "observed", interval: span}, y: axis{label: "predicted", interval: span}, aspect: 0.8,
		series: []series{dots, {x: ends, y: ends, colour: ink, dashed: true}},
	}
	if len(rows) < len(c.observed) {
		p.title = fmt.Sprintf("%d of %d rows", len(rows), len(c.observed))
	}
	return chart{panels: []panel{p}}
}

// errorMap bins the rows over two axes, whatever their other coordinates.
func (c *comparison) errorMap(xAxis, yAxis int) chart {
	const rowsPerCell, mostCells = 6, 2500
	v, x, y := newView(c.system), c.coordinate(xAxis), c.coordinate(yAxis)
	v.extent[xAxis], v.extent[yAxis] = nothing.including(x...), nothing.including(y...)
	p := v.plane(xAxis, yAxis, min(len(x)/rowsPerCell+1, mostCells))
	g := p.grid
	// Cells finer than a gridded table would leave stripes.
	g.columns, g.rows, g.sharp = min(g.columns, len(levelsOf(x))), min(g.rows, len(levelsOf(y))), true
	g.values = make([]float64, g.columns*g.rows)
	counts := make([]float64, len(g.values))
	for row := range x {
		cell, e := p.y.cell(y[row], g.rows)*g.columns+p.x.cell(x[row], g.columns), c.predicted[row]-c.observed[row]
		g.values[cell] += e * e
		counts[cell]++
	}
	for cell, count := range counts {
		g.values[cell] = math.Sqrt(g.values[cell] / count)
	}
	return chart{panels: []panel{p}}
}
