package solvers

import (
	"cmp"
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

	group grouping // nil unless the relations are filtered, or hold integrals

	atCorners bool // it is a part of the corner term

	// spots, if not nil, are where a narrow source lies. Some points gather about them.
	spots columns

	// In a window of time, the times of the region's points are moved into it, and the values
	// of the last leaves come from the window before.
	retime *retiming
	handed *handover
}

// grouping surrounds each point with others, over which a relation's bar() parts are summed.
type grouping interface {
	size() int
	// surround returns the group of each centre, with loss.TapWeight and loss.IsCentre as two more columns.
	// It reuses the memory of groups.
	surround(groups, centres columns) columns
}

// groupSize returns the number of points behind each residual.
func (s *source) groupSize() int {
	if s.group == nil {
		return 1
	}
	return s.group.size()
}

// relation is one residual of the loss, which gains weight·mean((residual/scale)²).
type relation struct {
	name, text string
	kind       TermKind
	// stated is the residual in the user's fields and units. In residual, the fields are the networks' values, as [output] sees them.
	stated, residual diff.Expr
	scale, weight    float64
	// given is the factor of weight that the user set.
	given float64
	// spread is the standard deviation of observed values, and sigma their stated noise.
	spread, sigma float64
	// trust is a factor on their weight, from how well they are fitted, or 0 for none.
	trust float64
}

// Streams keep the uses of one seed apart.
const (
	streamWeights = iota + 1
	streamSplit
	streamScales
	streamValidation
	streamTraining
	streamScore
	streamVerdict
	streamCorners
	// An ensemble's members have their own weights and training points, so many streams apart.
	streamsPerMember = 64
)

func newRandom(seed uint64, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }

func coordinateLeaves(system *problem.System) []diff.Expr {
	var leaves []diff.Expr
	for _, c := range system.Coordinates {
		leaves = append(leaves, diff.Coordinate(c.Name))
	}
	return leaves
}

// gatherSources lists the loss's sources: equations, conditions, then data.
func gatherSources(system *problem.System) ([]*source, []DataUse, error) {
	heldShare := 0.0
	if system.Train.Validation != nil {
		heldShare = *system.Train.Validation
	} else if len(system.Equations) == 0 {
		heldShare = 0.1 // nothing else would keep the fields from fitting the noise
	}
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
			s.group = newFilter(system, term.Region)
		}
		if at := cmp.Or(system.Train.EquationsAt, "domain"); at != "domain" {
			if s.rows = observedPoints(system, observed, at, term.Region); s.rows.len() == 0 || len(s.leaves) > len(s.rows) {
				return nil, nil, system.Errorf("train.equations_at", "the equations on %q cannot be imposed at observed points: none lies there, or they need a normal", term.Place)
			}
		}
		sources = append(sources, s)
	}
	for _, term := range system.Conditions {
		sources = append(sources, placeSource(system, Condition, term))
	}
	corners, err := cornerSources(system)
	if err != nil {
		return nil, nil, err
	}
	sources = slices.Concat(sources, corners, observed)

	for _, s := range sources {
		for _, r := range s.relations {
			r.kind, r.residual = s.kind, s.grouped(onNetworks(system, r.stated))
			if diff.Order(r.residual) > diff.MaxOrder {
				return nil, nil, system.Errorf("output", "with [output], %s needs derivatives beyond order %d", r.name, diff.MaxOrder)
			}
		}
	}
	return sources, uses, nil
}

// onNetworks rewrites an expression of the user's fields in terms of the networks' values.
func onNetworks(system *problem.System, e diff.Expr) diff.Expr {
	outputs := map[diff.Expr]diff.Expr{}
	for _, field := range system.Fields {
		outputs[diff.Field(field.Name)] = field.Output
	}
	return diff.Substitute(outputs, e)[0]
}

// grouped returns the residual as the source's grouping leaves it: averaged as a whole unless it has bar() of its own.
func (s *source) grouped(residual diff.Expr) diff.Expr {
	switch {
	case s.group == nil:
		return diff.Unfiltered(residual)[0]
	case residual.Has(diff.KindBar):
		return residual
	}
	return diff.Bar(residual)
}

func placeSource(system *problem.System, kind TermKind, term problem.Term) *source {
	s := &source{kind: kind, place: term.Place, region: term.Region, leaves: coordinateLeaves(system)}
	normal := false
	if term.Quadrature != nil {
		s.group = newIntegral(system, term)
	}
	for _, r := range term.Relations {
		residual := diff.Sub(r.Left, r.Right)
		normal = normal || residual.Has(diff.KindNormal)
		s.relations = append(s.relations, &relation{name: r.Name, text: r.Text, stated: residual, scale: 1, given: r.Weight, weight: r.Weight})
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
				name: o.Name, text: o.Text, stated: diff.Sub(o.Expr, value), scale: 1, given: o.Weight, weight: o.Weight, spread: spread, sigma: o.Sigma,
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

// observedPoints returns the coordinates of the training rows that lie in the region: of the set named, or of all "data".
func observedPoints(system *problem.System, observed []*source, set string, region *geom.Region) columns {
	var points columns
	point := make([]float64, len(system.Coordinates))
	for _, s := range observed {
		var inside []int
		for i := range s.rows.len() {
			if (set == "data" || set == s.place) && region.Contains(s.rows.row(point, i)) {
				inside = append(inside, i)
			}
		}
		points = points.join(s.rows[:len(point)].pick(inside))
	}
	return points
}

// freedom returns the number of dimensions that the source's points are drawn in.
func (s *source) freedom() int {
	if g, ok := s.group.(*integral); ok {
		return g.freedom
	}
	return s.region.Dimension()
}

// softens reports whether the source's residuals count for less near poles.
func (s *source) softens() bool {
	return s.kind == Equation || s.kind == Condition && s.group == nil && s.freedom() > 0
}
