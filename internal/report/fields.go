package report

import (
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// curvePoints is the number of points on a predicted curve.
const curvePoints = 200

// A quantity is an expression to be drawn over part of the domain.
type quantity struct {
	result               *solvers.Result
	name, title, caption string
	expr                 diff.Expr
	regions              []*geom.Region
	// signed is set for errors and residuals, and truth for errors alone.
	signed bool
	truth  *problem.Truth
	// spread is set to draw the standard deviation among an ensemble's members, in place of their mean.
	spread bool

	view      *view
	predictor *nn.Predictor[float64]
}

func fieldSection(r *solvers.Result) *section {
	s := &section{ID: "fields", Title: "Solution", Note: "Each field is shown where it has equations. Panels of one figure share a scale."}
	for _, f := range r.System.Fields {
		q := &quantity{result: r, name: "field " + f.Name, title: f.Name, expr: diff.Field(f.Name)}
		q.regions = r.System.Support(q.expr)
		s.jobs = append(s.jobs, q.figures)
	}
	return s
}

func spreadSection(r *solvers.Result) *section {
	s := &section{
		ID: "spread", Title: "Spread of the ensemble",
		Note: "The standard deviation among the members. It misses any error that they share.",
	}
	if len(r.Model.Members) < 2 {
		return s
	}
	for _, f := range r.System.Fields {
		q := &quantity{result: r, name: "spread " + f.Name, title: "Spread of " + f.Name, expr: diff.Field(f.Name), spread: true}
		q.regions = r.System.Support(q.expr)
		s.jobs = append(s.jobs, q.figures)
	}
	return s
}

func errorSection(r *solvers.Result) *section {
	s := &section{ID: "errors", Title: "Error against the exact solution", Note: "Prediction less truth. The truth took no part in training."}
	for _, truth := range r.System.Exact {
		q := &quantity{
			result: r, name: "error " + truth.Text, title: "Error of " + truth.Text, signed: true,
			expr: diff.Sub(truth.Expr, truth.Value), regions: r.System.Support(truth.Expr), truth: &truth,
		}
		s.jobs = append(s.jobs, q.figures)
	}
	return s
}

func residualSection(r *solvers.Result) *section {
	s := &section{ID: "residuals", Title: "Residuals", Note: "The left side of each equation less its right, in the problem's units."}
	if r.System.Filter.Active() {
		s.Note += " These are unfiltered, so they can be larger than the filtered residuals that were trained on."
	}
	for _, term := range r.System.Equations {
		for _, relation := range term.Relations {
			q := &quantity{
				result: r, name: "residual " + relation.Name, title: relation.Name, caption: relation.Text, signed: true,
				expr: diff.Sub(relation.Left, relation.Right), regions: term.Regions(),
			}
			if q.regions != nil {
				q.caption += ", on " + term.Place
			}
			s.jobs = append(s.jobs, q.figures)
		}
	}
	return s
}

func (q *quantity) figures() []*figure {
	compile := nn.CompilePredictor[float64]
	if q.spread {
		compile = nn.CompileSpreadPredictor[float64]
	}
	var err error
	if q.predictor, err = compile(q.result.Model, q.expr); err != nil {
		return undrawn(q.title, err)
	}
	q.view = newView(q.result.System, q.regions...)
	f := &figure{name: q.name, Title: q.title}
	switch planes := q.view.planes(); {
	case len(q.view.free) == 0:
		return nil
	case q.view.curved():
		f.chart = q.samples()
	case planes == nil:
		f.chart = q.curves()
	default:
		f.chart = q.maps(planes)
		if !q.signed && !q.spread && !q.view.isSpace(1) {
			return []*figure{f, {name: q.name + " profiles", Title: q.title + ", profiles", chart: q.curves()}}
		}
	}
	f.Caption = q.caption
	return []*figure{f}
}

// evaluate returns the quantity at the points, which follow one another, and NaN at those outside the view.
func (q *quantity) evaluate(points []float64) []float64 {
	width, outputs := q.predictor.Inputs(), q.predictor.Outputs()
	results := make([]float64, len(points)/width*outputs)
	q.predictor.Predict(results, points)
	values := results[:len(points)/width]
	for i := range values {
		values[i] = results[(i+1)*outputs-1] // a spread follows its mean
		if !q.view.contains(points[i*width:][:width]) {
			values[i] = math.NaN()
		}
	}
	if q.truth != nil && align(q.result.System, q.truth.Expr, points, values) {
		q.caption = alignedNote
	}
	return values
}

// maps draws on finer grids after a longer run, so that drawing stays a small part of the whole.
func (q *quantity) maps(planes []cut) chart {
	cells := min(max(int(5000*min(q.result.Seconds, 20))/len(planes), 8100), 30000)
	c := chart{signed: q.signed}
	var points []float64
	for _, plane := range planes {
		x, y := plane.along[0], plane.along[1]
		p := q.view.plane(x, y, cells)
		p.title = plane.label
		points = slices.Grow(points, cells*len(plane.through))
		for row := range p.grid.rows {
			plane.through[y] = p.y.at((float64(row) + 0.5) / float64(p.grid.rows))
			for column := range p.grid.columns {
				plane.through[x] = p.x.at((float64(column) + 0.5) / float64(p.grid.columns))
				points = append(points, plane.through...)
			}
		}
		if p.aspect > 0 && p.aspect < 0.4 {
			c.columns = 2
		}
		c.panels = append(c.panels, p)
	}
	values := q.evaluate(points)
	for _, p := range c.panels {
		n := p.grid.columns * p.grid.rows
		p.grid.values, values = values[:n], values[n:]
	}
	return c
}

// curves draws along the first free axis, with a curve for each step of the next and a panel for each of the third.
func (q *quantity) curves() chart {
	const perPanel = 5
	along := q.view.free[:1]
	lines, others := q.view.cuts(along, perPanel, 3), q.view.others(along)
	first, count := min(len(others), 1), 1
	if first > 0 {
		count = len(q.view.steps(others[0], perPanel))
	}
	x := spaced(q.view.extent[along[0]], curvePoints)
	var points []float64
	for _, line := range lines {
		points = appendLine(points, line.through, along[0], x)
	}
	values := q.evaluate(points)
	var c chart
	for group := range slices.Chunk(lines, count) {
		p := panel{title: describe(q.result.System, group[0].through, others[first:]), x: q.view.axis(along[0])}
		for i, line := range group {
			name := describe(q.result.System, line.through, others[:first])
			p.series = append(p.series, series{name: name, x: x, y: values[:curvePoints], colour: distinct[i]})
			values = values[curvePoints:]
		}
		c.panels = append(c.panels, p)
	}
	c.fitY()
	return c
}

// appendLine adds the points that differ from the given one in having each of the values along an axis.
func appendLine(points, through []float64, along int, values []float64) []float64 {
	for _, value := range values {
		points = append(points, through...)
		points[len(points)-len(through)+along] = value
	}
	return points
}

// samples draws the quantity at points spread over its region, against the first free axis.
func (q *quantity) samples() chart {
	sample, along := q.regions[0].Sample(mostDots, 1, geom.LowDiscrepancy), q.view.free[0]
	var points []float64
	for i := range sample.Len() {
		points = append(points, sample.At(i)...)
	}
	dots := series{x: sample.Coordinates[along], y: q.evaluate(points), colour: distinct[0], dots: true}
	c := chart{panels: []panel{{x: q.view.axis(along), series: []series{dots}}}}
	c.fitY()
	return c
}
