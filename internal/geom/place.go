package geom

import (
	"math"
	"slices"
)

// A Clause is the part of a domain that meets all of its conditions. The zero Clause is the whole domain.
type Clause struct {
	// Boundary keeps the domain's boundary.
	Boundary bool
	// Outlines keeps each shape's share of the boundary or, if the domain does not use it, its whole outline.
	Outlines []*Shape
	// Lines keeps what lies on each line. The domain must have two space axes.
	Lines []Line
	// Inside keeps what lies in each shape.
	Inside []*Shape
	// Bounds compare an axis with a value.
	Bounds []Bound
	// Tests keep the points for which they return true. They must not take away a dimension.
	Tests []func(point []float64) bool
	// Except takes away what these regions cover of the boundary. Their parts at one time, at one value
	// of an input, or of a lower dimension than the boundary take nothing.
	Except []*Region
}

// A Line is where A×x + B×y = C, for the two space axes x and y. Neither A nor B may be 0.
// Inside the domain its normal is along (A, B).
type Line struct{ A, B, C float64 }

// A Bound compares an axis with a value.
type Bound struct {
	Axis       int
	Comparison Comparison
	Value      float64
}

// A Comparison is the sign in a [Bound].
type Comparison int

// The comparisons.
const (
	Equal Comparison = iota
	Below
	AtMost
	Above
	AtLeast
)

// Place returns the union of the clauses. If one of them holds no points, the error is [ErrEmpty].
func (d *Domain) Place(clauses ...Clause) (*Region, error) {
	var all []piece
	for i, clause := range clauses {
		pieces := d.pieces(clause)
		if len(pieces) == 0 {
			return nil, ErrEmpty
		}
		for _, p := range pieces {
			p.clause = i
			all = append(all, p)
		}
	}
	return d.newRegion(all), nil
}

// pieces returns the pieces of a clause that are not empty.
func (d *Domain) pieces(clause Clause) []piece {
	var pieces []piece
	if clause.Boundary || len(clause.Outlines)+len(clause.Lines) > 0 {
		pieces = d.narrow(d.surface(clause), clause.Bounds)
	} else {
		pieces = d.slab(clause)
	}
	for _, shape := range clause.Inside {
		pieces = d.refine(d.within(shape), pieces...)
	}
	for _, test := range clause.Tests {
		passes := func(c *cursor) bool { return test(c.point) }
		pieces = d.refine(cut{passes: passes, steady: len(d.space) == len(d.axes)}, pieces...)
		for i := range pieces {
			pieces[i] = pieces[i].with(func(point []float64, _ *cursor) bool { return test(point) })
		}
	}
	for _, region := range clause.Except {
		pieces = d.except(pieces, region)
	}
	// A face that lies in "x = 0" makes the ends of its neighbours, which also do, redundant.
	pieces = nonEmpty(pieces)
	highest := highestDimension(pieces)
	return slices.DeleteFunc(pieces, func(p piece) bool { return p.dimension() < highest })
}

func nonEmpty(pieces []piece) []piece {
	for i := range pieces {
		pieces[i].kept = 0
		pieces[i].estimate()
	}
	return slices.DeleteFunc(pieces, func(p piece) bool { return p.kept == 0 })
}

func highestDimension(pieces []piece) int {
	highest := 0
	for i := range pieces {
		highest = max(highest, pieces[i].dimension())
	}
	return highest
}

func (d *Domain) within(s *Shape) cut {
	return cut{func(c *cursor) bool { return d.holds(s, c.point, tight) }, true, d.sides(s, nil)}
}

// aroundHoles is the domain's cut for points within its ranges. Where shapes are only taken from the box,
// it passes the points outside their bounds at once.
func (d *Domain) aroundHoles() cut {
	k, s := d.within(d.shape), d.shape
	if s.operator != Difference {
		return k
	}
	holes := s.right
	for s = s.left; s.operator == Difference; s = s.left {
		holes = Combine(holes, Union, s.right)
	}
	if s != Box {
		return k
	}
	lo, hi := d.bounds(holes)
	k.passes = func(c *cursor) bool {
		for i, axis := range d.space {
			if x, margin := c.point[axis], nudge*d.unit[axis]; x < lo[i]-margin || x > hi[i]+margin {
				return true
			}
		}
		return d.holds(d.shape, c.point, tight)
	}
	return k
}

// slab returns the part of the domain within the bounds of a clause: a volume, a face or a slice.
func (d *Domain) slab(clause Clause) []piece {
	whole := d.everything()
	for _, shape := range append([]*Shape{d.shape}, clause.Inside...) {
		lo, hi := d.bounds(shape)
		for i, axis := range d.space {
			whole = whole.spanning(axis, max(lo[i], whole.lo[axis]), min(hi[i], whole.hi[axis]))
			if whole.lo[axis] >= whole.hi[axis] {
				return nil
			}
		}
	}
	pieces := d.narrow([]piece{{patch: whole}}, clause.Bounds)
	if len(pieces) == 0 {
		return nil
	}
	p := pieces[0]
	axis, ok := d.normalAxis(&p.patch)
	switch {
	case !ok && d.shape == Box:
		return pieces
	case !ok:
		return d.refine(d.aroundHoles(), p)
	case d.shape == Box:
		p.patch = p.facing(axis, +1)
		p.flipped = p.lo[axis] <= d.axes[axis].Min+tight*d.unit[axis]
		return []piece{p}
	}
	p.patch = p.facing(axis, +1)
	return d.section(p)
}

// section clips a slice to the domain, and turns its normal round where the domain lies only ahead.
func (d *Domain) section(p piece) []piece {
	backed := cut{func(c *cursor) bool { return d.beside(d.shape, c, -1) }, true, d.sides(d.shape, nil)}
	pieces := d.refine(backed, p)
	p.flipped = true
	return append(pieces, d.refine(d.rim(d.shape), p)...)
}

// normalAxis returns the one space axis that a box is flat in or, of several, the one in which it lies on a face.
func (d *Domain) normalAxis(p *patch) (int, bool) {
	flat := slices.DeleteFunc(slices.Clone(d.space), func(axis int) bool { return p.lo[axis] < p.hi[axis] })
	if len(flat) > 1 {
		flat = slices.DeleteFunc(flat, func(axis int) bool {
			return min(p.lo[axis]-d.axes[axis].Min, d.axes[axis].Max-p.lo[axis]) > tight*d.unit[axis]
		})
	}
	if len(flat) != 1 {
		return 0, false
	}
	return flat[0], true
}

func (d *Domain) narrow(pieces []piece, bounds []Bound) []piece {
	for _, bound := range bounds {
		var narrowed []piece
		for _, p := range pieces {
			if bound.Comparison != Equal {
				narrowed = append(narrowed, d.limit(p, bound)...)
				continue
			}
			for _, part := range p.slice(bound.Axis, bound.Value, d.unit) {
				sliced := []piece{{patch: part, rules: p.rules}}
				for _, k := range p.cuts { // With a dimension fewer, they may now trim.
					sliced = d.refine(k, sliced...)
				}
				narrowed = append(narrowed, sliced...)
			}
		}
		pieces = narrowed
	}
	// A later bound can flatten a piece onto the very value that a strict one leaves out.
	return slices.DeleteFunc(pieces, func(p piece) bool {
		return slices.ContainsFunc(bounds, func(b Bound) bool {
			return p.lo[b.Axis] == p.hi[b.Axis] && !b.admits(p.lo[b.Axis], d.unit[b.Axis])
		})
	})
}

func (b Bound) admits(x, unit float64) bool {
	excess, margin := x-b.Value, tight*unit
	switch b.Comparison {
	case Below:
		return excess < -margin
	case AtMost:
		return excess <= margin
	case Above:
		return excess > margin
	case AtLeast:
		return excess >= -margin
	default:
		return math.Abs(excess) <= 2*margin
	}
}

// limit applies an inequality to a piece.
func (d *Domain) limit(p piece, b Bound) []piece {
	admits := func(point []float64) bool { return b.admits(point[b.Axis], d.unit[b.Axis]) }
	if !admits(p.lo) && !admits(p.hi) {
		return nil
	}
	if b.Comparison == Below || b.Comparison == Above {
		p = p.with(func(point []float64, _ *cursor) bool { return admits(point) })
	}
	if p.bends(b.Axis) {
		edge := d.everything().spanning(b.Axis, b.Value, b.Value)
		return d.refine(cut{func(c *cursor) bool { return admits(c.point) }, true, []patch{edge}}, p)
	}
	lo, hi := p.lo[b.Axis], p.hi[b.Axis]
	if value := min(max(b.Value, lo), hi); b.Comparison == Below || b.Comparison == AtMost {
		hi = value
	} else {
		lo = value
	}
	p.patch = p.spanning(b.Axis, lo, hi)
	return []piece{p}
}

// except takes from pieces of the boundary what a region covers of them.
func (d *Domain) except(pieces []piece, region *Region) []piece {
	for _, other := range region.pieces {
		dimension := d.spaceDimension(&other.patch)
		if dimension < len(d.space)-1 || other.dimension()-dimension < len(d.axes)-len(d.space) {
			continue
		}
		var left []piece
		for _, p := range pieces {
			if p.touches(&other.patch, d.unit) {
				p = p.with(func(point []float64, scratch *cursor) bool { return !other.contains(point, d.unit, tight, scratch) })
			}
			left = append(left, d.subtract(p, other)...)
		}
		pieces = left
	}
	return pieces
}

// subtract cuts from a piece what another covers of it.
func (d *Domain) subtract(p, other piece) []piece {
	if !p.touches(&other.patch, d.unit) {
		return []piece{p}
	}
	for _, axis := range p.free { // Meeting at an edge, or crossing, covers nothing.
		if min(p.hi[axis], other.hi[axis])-max(p.lo[axis], other.lo[axis]) <= tight*d.unit[axis] {
			return []piece{p}
		}
	}
	k := cut{steady: true, edges: []patch{other.patch}}
	k.passes = func(c *cursor) bool { return !other.contains(c.point, d.unit, tight, c.scratch()) }
	for _, inner := range other.cuts {
		k.steady, k.edges = k.steady && inner.steady, append(k.edges, inner.edges...)
	}
	for i, axis := range d.axes {
		k.steady = k.steady && (axis.Space || other.lo[i] <= p.lo[i] && other.hi[i] >= p.hi[i])
	}
	return d.refine(k, p)
}
