package solvers

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// source is a group of relations that are taken on the same points, and where those points come from.
type source struct {
	kind      TermKind
	place     string
	relations []*relation
	// leaves are what a point supplies: the coordinates, then the normal or the observed values.
	leaves []diff.Expr

	// Points are drawn from region, unless there are rows. Then heldOut, if not nil, are the rows to validate on.
	region        *geom.Region
	rows, heldOut columns

	filter *filter // nil unless the relations are filtered
}

// relation is one residual of the loss, which gains weight·mean((residual/scale)²).
type relation struct {
	name, text string
	// residual is in the user's units. Its fields are the networks' values, as [output] sees them.
	residual      diff.Expr
	scale, weight float64
	// given is the factor of weight that the user set.
	given float64
	// spread is the standard deviation of observed values, and sigma their stated noise.
	spread, sigma float64
}

// columns holds points, as a column for each leaf.
type columns [][]float64

func (c columns) len() int {
	if len(c) == 0 {
		return 0
	}
	return len(c[0])
}

// pick returns the rows with those indices.
func (c columns) pick(indices []int) columns {
	picked := make(columns, len(c))
	for j, column := range c {
		picked[j] = make([]float64, len(indices))
		for i, index := range indices {
			picked[j][i] = column[index]
		}
	}
	return picked
}

// join appends the rows of other, and may reuse c's memory.
func (c columns) join(other columns) columns {
	if c == nil {
		c = make(columns, len(other))
	}
	for j, column := range other {
		c[j] = append(c[j], column...)
	}
	return c
}

// row sets point to the first values of row i.
func (c columns) row(point []float64, i int) []float64 {
	for j := range point {
		point[j] = c[j][i]
	}
	return point
}

// Streams keep the uses of one seed apart.
const (
	streamWeights = iota + 1
	streamSplit
	streamScales
	streamValidation
	streamTraining
	streamScore
)

func newRandom(seed uint64, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }

func coordinateLeaves(system *problem.System) []diff.Expr {
	var leaves []diff.Expr
	for _, c := range system.Coordinates {
		leaves = append(leaves, diff.Coordinate(c.Name))
	}
	return leaves
}

// gatherSources lists the loss's sources: equations, conditions, then data, of which heldShare is kept for validation.
func gatherSources(system *problem.System, heldShare float64) ([]*source, []DataUse, error) {
	var sources, observed []*source
	var uses []DataUse
	random := newRandom(system.Train.Seed, streamSplit)
	for _, set := range system.Data {
		order := random.Perm(len(set.Points[0]))
		held := int(heldShare * float64(len(order)))
		observed = append(observed, dataSources(system, set, order[held:], order[:held])...)
		uses = append(uses, DataUse{set.Name, set.File, len(order), held, set.Skipped, set.Outside})
	}
	for _, term := range system.Equations {
		s := placeSource(system, Equation, term)
		if system.Filter.Active() {
			s.filter = newFilter(system, term.Region)
		}
		if system.Train.EquationsAt == "data" {
			if s.rows = observedPoints(system, observed, term.Region); s.rows.len() == 0 || len(s.leaves) > len(s.rows) {
				return nil, nil, system.Errorf("train.equations_at", "the equations on %q cannot be imposed at observed points: none lies there, or they need a normal", term.Place)
			}
		}
		sources = append(sources, s)
	}
	for _, term := range system.Conditions {
		sources = append(sources, placeSource(system, Condition, term))
	}
	sources = append(sources, observed...)

	outputs := map[diff.Expr]diff.Expr{}
	for _, field := range system.Fields {
		outputs[diff.Field(field.Name)] = field.Output
	}
	for _, s := range sources {
		for _, r := range s.relations {
			r.residual = s.filter.apply(diff.Substitute(outputs, r.residual)[0])
			if diff.Order(r.residual) > diff.MaxOrder {
				return nil, nil, system.Errorf("output", "with [output], %s needs derivatives beyond order %d", r.name, diff.MaxOrder)
			}
		}
	}
	return sources, uses, nil
}

func placeSource(system *problem.System, kind TermKind, term problem.Term) *source {
	s := &source{kind: kind, place: term.Place, region: term.Region, leaves: coordinateLeaves(system)}
	normal := false
	for _, r := range term.Relations {
		residual := diff.Sub(r.Left, r.Right)
		normal = normal || residual.Has(diff.KindNormal)
		s.relations = append(s.relations, &relation{name: r.Name, text: r.Text, residual: residual, scale: 1, given: r.Weight, weight: r.Weight})
	}
	for _, c := range system.Coordinates {
		if normal {
			s.leaves = append(s.leaves, diff.Normal(c.Name))
		}
	}
	return s
}

// dataSources makes a source of each group of observations that are missing from the same rows.
func dataSources(system *problem.System, set problem.Dataset, training, held []int) []*source {
	var sources []*source
	for rest := set.Observed; len(rest) > 0; {
		s := &source{kind: Data, place: set.Name, leaves: coordinateLeaves(system)}
		table, pattern := columns(slices.Clone(set.Points)), rest[0].Values
		var others []problem.Observation
		for _, o := range rest {
			if !slices.EqualFunc(o.Values, pattern, func(a, b float64) bool { return math.IsNaN(a) == math.IsNaN(b) }) {
				others = append(others, o)
				continue
			}
			value := diff.Hidden("observed", len(s.relations))
			_, spread := meanAndSpread(o.Values)
			s.leaves, table = append(s.leaves, value), append(table, o.Values)
			s.relations = append(s.relations, &relation{
				name: o.Name, text: o.Text, residual: diff.Sub(o.Expr, value), scale: 1, given: o.Weight, weight: o.Weight, spread: spread, sigma: o.Sigma,
			})
		}
		present := func(rows []int) columns {
			return table.pick(slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return math.IsNaN(pattern[i]) }))
		}
		if s.rows, s.heldOut = present(training), present(held); s.rows.len() == 0 || s.heldOut.len() == 0 {
			s.rows, s.heldOut = s.rows.join(s.heldOut), nil
		}
		sources, rest = append(sources, s), others
	}
	return sources
}

// observedPoints returns the coordinates of the training rows that lie in the region.
func observedPoints(system *problem.System, observed []*source, region *geom.Region) columns {
	var points columns
	point := make([]float64, len(system.Coordinates))
	for _, s := range observed {
		var inside []int
		for i := range s.rows.len() {
			if region.Contains(s.rows.row(point, i)) {
				inside = append(inside, i)
			}
		}
		points = points.join(s.rows[:len(point)].pick(inside))
	}
	return points
}

// sample draws about n points from the source's region.
func (s *source) sample(n int, seed uint64, method geom.Method) columns {
	return s.columnsOf(s.region.Sample(n, seed, method))
}

func (s *source) columnsOf(points geom.Points) columns {
	if len(s.leaves) > len(points.Coordinates) {
		return slices.Concat(points.Coordinates, points.Normals)
	}
	return points.Coordinates
}

// meanAndSpread returns the mean and standard deviation of the finite values, or zeros if there is none.
func meanAndSpread(values []float64) (mean, spread float64) {
	n := 0.0
	for _, v := range values {
		if finite(v) {
			n++
			step := v - mean
			mean += step / n
			spread += step * (v - mean)
		}
	}
	return mean, math.Sqrt(spread / max(n, 1))
}

// rms returns the root mean square of the finite values.
func rms(values []float64) float64 { return math.Hypot(meanAndSpread(values)) }

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// window returns rows from to to, without copying them.
func (c columns) window(from, to int) columns {
	view := make(columns, len(c))
	for j, column := range c {
		view[j] = column[from:to:to]
	}
	return view
}
