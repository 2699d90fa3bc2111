package problem

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// This file counts conditions as a textbook does. Along a line in time, or in a space of one dimension, an
// equation of order k needs k conditions; at a point of any other boundary it needs k/2. In coupled equations a
// condition on one field may stand for one on another, so only totals are compared. In doubt, nothing is said.

// A family is fields that relations tie together, with those relations.
type family struct {
	*compiler
	members               []string
	equations, conditions []*statement
	integrals             []*statement // over volumes; those over a boundary are conditions there
}

// A statement is a relation with its place.
type statement struct {
	*Term
	residual diff.Expr
	leaves   []diff.Expr // its fields and their derivatives
}

func (s *statement) mentions(field string) bool {
	return slices.ContainsFunc(s.leaves, func(leaf diff.Expr) bool { return leaf.Name() == field })
}

// order returns the most derivatives along a coordinate that it takes of a field or, for "", of any.
func (s *statement) order(field, coordinate string) int {
	highest := 0
	for _, leaf := range s.leaves {
		if field == "" || leaf.Name() == field {
			highest = max(highest, orderAlong(leaf, coordinate))
		}
	}
	return highest
}

func orderAlong(leaf diff.Expr, coordinate string) int {
	return len(slices.DeleteFunc(leaf.Along(), func(other string) bool { return other != coordinate }))
}

// warnOfMissingConditions returns the fields that it has warned of.
func (c *compiler) warnOfMissingConditions() (short []string) {
	for _, f := range c.families() {
		before, space := len(c.system.Warnings), len(c.spaceNames())
		for axis, x := range c.system.Coordinates {
			if !x.Periodic && (x.IsTime() || x.Space && space == 1) && !f.isListedAlong(axis) {
				f.checkLines(axis)
			}
		}
		if space > 1 && !slices.ContainsFunc(f.conditions, func(s *statement) bool { return s.Region.Listed() }) {
			f.checkBoundary()
		}
		if len(c.system.Warnings) > before {
			short = append(short, f.members...)
		}
	}
	return short
}

// families leaves out those that something other than conditions may settle: data, an output, or a condition
// on a volume. It also leaves out those with equations on listed points.
func (c *compiler) families() []*family {
	byField := map[string]*family{}
	for _, name := range c.problem.Fields {
		byField[name] = &family{compiler: c, members: []string{name}}
	}
	settled := sortedKeys(c.problem.Output)
	for _, leaf := range diff.Find(diff.KindField, c.observedExpressions()...) {
		settled = append(settled, leaf.Name())
	}
	for i, term := range slices.Concat(c.system.Equations, c.system.Conditions) {
		for _, relation := range term.Relations {
			s := &statement{Term: &term, residual: diff.Sub(relation.Left, relation.Right)}
			if s.leaves = diff.Find(diff.KindField, s.residual); len(s.leaves) == 0 {
				continue
			}
			f := byField[s.leaves[0].Name()]
			for _, leaf := range s.leaves {
				f.absorb(byField[leaf.Name()], byField)
			}
			switch {
			case term.Quadrature != nil && !term.Region.HasNormal():
				f.integrals = append(f.integrals, s)
			case term.Region.Listed() && i < len(c.system.Equations):
				settled = append(settled, f.members[0])
			case term.Region.Listed() || !c.fillsVolume(term):
				f.conditions = append(f.conditions, s)
			case i < len(c.system.Equations):
				f.equations = append(f.equations, s)
			default:
				settled = append(settled, f.members[0])
			}
		}
	}
	var all []*family
	for _, name := range c.problem.Fields {
		f := byField[name]
		if !slices.Contains(all, f) && !slices.ContainsFunc(settled, func(field string) bool { return byField[field] == f }) {
			f.members = slices.DeleteFunc(slices.Clone(c.problem.Fields), func(field string) bool { return byField[field] != f })
			all = append(all, f)
		}
	}
	return all
}

func (f *family) absorb(other *family, byField map[string]*family) {
	if other == f {
		return
	}
	for _, name := range other.members {
		byField[name] = f
	}
	f.members = append(f.members, other.members...)
	f.equations, f.conditions = append(f.equations, other.equations...), append(f.conditions, other.conditions...)
	f.integrals = append(f.integrals, other.integrals...)
}

// isListedAlong reports whether a condition has listed points with values on an axis, which no count can judge.
func (f *family) isListedAlong(axis int) bool {
	return slices.ContainsFunc(f.conditions, func(s *statement) bool { return s.Region.Listed() && len(s.Region.Levels(axis)) > 0 })
}

// fillsVolume reports whether a term holds throughout a stretch of space and time, if only for one value of an input.
func (c *compiler) fillsVolume(term Term) bool {
	dimension := term.Region.Dimension()
	for axis, x := range c.system.Coordinates {
		if x.Input && len(term.Region.Levels(axis)) > 0 {
			dimension++
		}
	}
	return dimension >= len(c.system.Coordinates)
}

// A demand is how many conditions some equations need on account of their derivatives along one coordinate.
type demand struct {
	equations []*statement
	orders    map[string]int // by field, for all that the equations hold
	total     int
}

// demandOf is given how many conditions each order needs.
func (f *family) demandOf(equations []*statement, x Coordinate, needs func(order int) int) demand {
	d := demand{equations: equations, orders: map[string]int{}}
	byEquation, byField := 0, 0
	for _, s := range equations {
		byEquation += needs(s.order("", x.Name))
		for _, leaf := range s.leaves {
			if !x.Space || !f.actsAsPressure(leaf.Name()) {
				d.orders[leaf.Name()] = max(d.orders[leaf.Name()], orderAlong(leaf, x.Name))
			}
		}
	}
	for _, order := range d.orders {
		byField += needs(order)
	}
	d.total = min(byEquation, byField)
	// An algebraic constraint among differentiated fields, as on a pendulum's x and y, leaves one of them no freedom.
	for _, s := range equations {
		lowest := diff.MaxOrder
		for _, leaf := range s.leaves {
			lowest = min(lowest, d.orders[leaf.Name()])
		}
		if diff.Order(s.residual) == 0 {
			d.total -= needs(lowest)
		}
	}
	return d
}

// actsAsPressure reports whether a field is left to its family: the equations hold only its derivatives
// in space, and it has no condition on a boundary.
func (f *family) actsAsPressure(field string) bool {
	onBoundary := func(s *statement) bool {
		return s.mentions(field) && s.Region.HasNormal() && s.Region.Dimension() == f.system.Domain.Boundary().Dimension()
	}
	return len(f.members) > 1 && !slices.ContainsFunc(f.conditions, onBoundary) && !slices.ContainsFunc(f.equations, func(s *statement) bool {
		return slices.Contains(s.leaves, diff.Field(field)) || s.order(field, "t") > 0
	})
}

// about returns the conditions that hold at a point, and bear on a demand's fields.
func (f *family) about(d demand, point []float64) []*statement {
	return slices.DeleteFunc(slices.Clone(f.conditions), func(s *statement) bool {
		return !slices.ContainsFunc(sortedKeys(d.orders), s.mentions) || !s.Region.Contains(point)
	})
}

func (f *family) isFree(point []float64) bool {
	return slices.ContainsFunc(f.free, func(r *geom.Region) bool { return r.Contains(point) })
}

func (f *family) equationsAt(points ...[]float64) []*statement {
	return slices.DeleteFunc(slices.Clone(f.equations), func(s *statement) bool {
		return !slices.ContainsFunc(points, s.Region.Contains)
	})
}

func moved(point []float64, axis int, value float64) []float64 {
	point = slices.Clone(point)
	point[axis] = value
	return point
}

// levels returns the ends of an axis, and the values at which conditions cross it.
func (f *family) levels(axis int) []float64 {
	x := f.system.Coordinates[axis]
	levels := []float64{x.Min, x.Max}
	for _, s := range f.conditions {
		levels = append(levels, s.Region.Levels(axis)...)
	}
	slices.Sort(levels)
	return slices.Compact(levels)
}

// crossing returns the conditions that a line along an axis crosses at a point.
func (f *family) crossing(d demand, point []float64, axis int) []*statement {
	return slices.DeleteFunc(f.about(d, point), func(s *statement) bool { return !slices.Contains(s.Region.Levels(axis), point[axis]) })
}

// checkLines counts conditions on lines along an axis, and warns of the first that has too few.
func (f *family) checkLines(axis int) {
	const mostEquations, trials = 16, 32
	for _, s := range f.equations[:min(len(f.equations), mostEquations)] {
		points := s.Region.Sample(trials, 0, geom.LowDiscrepancy)
		var first string
		var where []float64
		failures := 0
		for i := range points.Len() {
			if complaint := f.checkLine(points.At(i), axis); complaint != "" {
				if failures++; failures == 1 {
					first, where = complaint, points.At(i)
				}
			}
		}
		if failures == points.Len() {
			f.warnf("a condition is missing: %s", first)
		} else if failures > 0 {
			f.warnf("a condition is missing in a part of the domain, as at %s: %s", f.describe(where), first)
		}
		if failures > 0 {
			return
		}
	}
}

// checkLine returns what is wrong with the conditions on the line through a point, if anything.
func (f *family) checkLine(through []float64, axis int) string {
	const steps = 16
	x, line := f.system.Coordinates[axis], [][]float64{through}
	for i := range steps {
		line = append(line, moved(through, axis, x.Min+(x.Max-x.Min)*(float64(i)+0.5)/steps))
	}
	needs := func(order int) int {
		if order == 1 && x.Space && slices.ContainsFunc(f.system.Coordinates, Coordinate.IsTime) {
			return 0 // Only an inflow needs one, and there may be none.
		}
		return order
	}
	d, given := f.demandOf(f.equationsAt(line...), x, needs), 0
	for _, s := range f.integrals {
		if slices.Contains(s.Quadrature.Axes, axis) || len(s.Region.Levels(axis)) > 0 {
			given++
		}
	}
	var best []*statement // at the place to suggest: in time where the others are, and in space at the barer end
	bestLevel := math.NaN()
	for _, level := range f.levels(axis) {
		point, isEnd := moved(through, axis, level), level == x.Min || level == x.Max
		here := f.crossing(d, point, axis)
		if slices.ContainsFunc(f.free, func(r *geom.Region) bool { return len(r.Levels(axis)) > 0 && r.Contains(point) }) {
			return ""
		}
		if given += len(here); isEnd && f.degenerates(d, point, x) {
			given++
		} else if math.IsNaN(bestLevel) || !x.Space && len(here) > len(best) || x.Space && isEnd && len(here) < len(best) {
			best, bestLevel = here, level
		}
	}
	if given >= d.total || math.IsNaN(bestLevel) {
		return ""
	}
	kind, place := "initial (or final)", fmt.Sprintf(`"%s = %.15g"`, x.Name, bestLevel)
	atOnePlace := needs
	if x.Space {
		kind, atOnePlace = "boundary", func(order int) int { return (needs(order) + 1) / 2 }
	}
	count := fmt.Sprintf("the derivatives in %s of %s need %d %s condition(s), and have %d", x.Name, f.named(d, needs), d.total, kind, given)
	if x.Space && slices.ContainsFunc(d.equations, func(s *statement) bool { return !s.Region.Contains(through) }) {
		return count + `; give each end its own under [conditions], and each interface both value and flux, as in ["u1 = u2", "k1*dn(u1) = k2*dn(u2)"]`
	}
	var wanted []string
	for _, leaf := range f.lacking(d, best, x, atOnePlace) {
		wanted = append(wanted, leaf.String())
	}
	return fmt.Sprintf(`%s; give %s under [conditions], as in %s = "%s = 0"`, count, strings.Join(wanted, ", "), place, wanted[0])
}

// named lists the fields that need conditions.
func (f *family) named(d demand, needs func(order int) int) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(f.members), func(field string) bool { return needs(d.orders[field]) == 0 }), ", ")
}

// lacking returns the values and derivatives that one place would most likely have to give as well: at least one.
func (f *family) lacking(d demand, given []*statement, x Coordinate, needs func(order int) int) []diff.Expr {
	var wanted, spare []diff.Expr
	for _, field := range f.members {
		own := slices.DeleteFunc(slices.Clone(given), func(s *statement) bool { return !s.mentions(field) })
		short := needs(d.orders[field]) - len(own)
		for order := range d.orders[field] {
			if slices.ContainsFunc(own, func(s *statement) bool { return s.order(field, x.Name) == order }) {
				continue
			}
			leaf := diff.Field(field, slices.Repeat([]string{x.Name}, order)...)
			if spare = append(spare, leaf); short > 0 {
				wanted, short = append(wanted, leaf), short-1
			}
		}
	}
	if len(wanted) == 0 {
		return append(spare, diff.Field(f.members[0]))[:1]
	}
	return wanted
}

// degenerates reports whether an equation's highest derivatives lose their hold at a point, as on the axis
// of polar coordinates. That the solution is finite there then stands for a condition.
func (f *family) degenerates(d demand, point []float64, x Coordinate) bool {
	names := f.coordinateNames()
	hold := func(s *statement, point []float64) float64 {
		highest, all := 0.0, 0.0
		for _, leaf := range s.leaves {
			slope := math.Abs(diff.Eval(diff.Partial(s.residual, leaf), func(leaf diff.Expr) float64 {
				if leaf.Kind() == diff.KindCoordinate {
					return point[slices.Index(names, leaf.Name())]
				}
				return 1 / math.Pi // No coefficient is likely to vanish at this.
			}))
			if all += slope; orderAlong(leaf, x.Name) == s.order("", x.Name) {
				highest += slope
			}
		}
		return highest / all
	}
	return slices.ContainsFunc(d.equations, func(s *statement) bool {
		return !(hold(s, point) > 1e-12*hold(s, s.Region.Sample(1, 0, geom.LowDiscrepancy).At(0)))
	})
}

// checkBoundary warns of the first point of the boundary that has too few conditions.
func (f *family) checkBoundary() {
	const trials = 256
	half := func(order int) int { return order / 2 }
	points := f.system.Domain.Boundary().Sample(trials, 0, geom.LowDiscrepancy)
	for i := range points.Len() {
		point, axis := points.At(i), 0
		for other, normals := range points.Normals {
			if math.Abs(normals[i]) > math.Abs(points.Normals[axis][i]) {
				axis = other
			}
		}
		x := f.system.Coordinates[axis]
		d := f.demandOf(f.equationsAt(point), x, half)
		given := f.about(d, point)
		if len(given) >= d.total || f.isFree(point) || f.isExcused(d, given, point, axis) {
			continue
		}
		place, wanted := "rest", f.lacking(d, given, x, half)[0]
		if point[axis] == x.Min || point[axis] == x.Max {
			place = fmt.Sprintf(`"%s = %.15g"`, x.Name, point[axis])
		}
		example, fix := wanted.Name()+" = 0", "add %q to the conditions there"
		if len(wanted.Along()) > 0 {
			example = fmt.Sprintf("dn(%s) = 0", wanted.Name())
		}
		if len(given) == 0 {
			fix = fmt.Sprintf("add one under [conditions], as in %s = %%q, or leave it free on purpose with %[1]s = []", place)
		}
		f.warnf("a condition is missing on a part of the boundary, as at %s: the derivatives of %s need %d there, and have %d; %s",
			f.describe(point), f.named(d, half), d.total, len(given), fmt.Sprintf(fix, example))
		return
	}
}

// isExcused reports whether a point of the boundary can do with fewer conditions than its equations' order asks.
func (f *family) isExcused(d demand, given []*statement, point []float64, axis int) bool {
	x := f.system.Coordinates[axis]
	// An outlet is commonly given its pressure alone.
	isOutlet := slices.ContainsFunc(given, func(s *statement) bool {
		return slices.ContainsFunc(s.leaves, func(leaf diff.Expr) bool { return d.orders[leaf.Name()] == 1 })
	})
	// A coordinate that serves as time has all its conditions at one end.
	startsElsewhere := slices.ContainsFunc([]float64{x.Min, x.Max}, func(level float64) bool {
		return len(f.crossing(d, moved(point, axis, level), axis)) >= 2*d.total
	})
	return isOutlet || startsElsewhere || f.degenerates(d, point, x)
}
