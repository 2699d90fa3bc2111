package geom

import (
	"math"
	"slices"
)

// rim keeps the points that have the shape behind them and not before them.
func (d *Domain) rim(s *Shape) cut {
	return cut{func(c *cursor) bool { return d.beside(s, c, -1) && !d.beside(s, c, +1) }, true, d.sides(s, nil)}
}

// exposed keeps what the sides of a shape's primitives contribute to its outline.
func (d *Domain) exposed(s *Shape, sides []piece) []piece {
	rim := d.rim(s)
	sides = d.refine(rim, sides...)
	// A side that is tangent to an ellipse stays within a nudge of it for some way, and would leave a sliver.
	for _, edge := range rim.edges {
		if _, curved := edge.form.(arc); !curved {
			continue
		}
		solid := edge.owner.solid
		apart := cut{func(c *cursor) bool { return solid.locate(d.space, c.point, d.unit, 2*nudge) != near }, true, []patch{edge}}
		var kept []piece
		for _, p := range sides {
			if p.touches(&edge, d.unit) && !d.sameEllipse(&p.patch, &edge) {
				kept = append(kept, d.refine(apart, p)...)
			} else {
				kept = append(kept, p)
			}
		}
		sides = kept
	}
	return sides
}

func (d *Domain) sameEllipse(p, q *patch) bool {
	_, curved := p.form.(arc)
	return curved && !slices.ContainsFunc(d.space, func(axis int) bool {
		return math.Abs(p.lo[axis]-q.lo[axis])+math.Abs(p.hi[axis]-q.hi[axis]) > nudge*d.unit[axis]
	})
}

// surface returns the pieces that lie on every outline and line that the clause names.
func (d *Domain) surface(clause Clause) []piece {
	var all [][]piece
	for _, shape := range clause.Outlines {
		all = append(all, d.outline(shape))
	}
	if clause.Boundary {
		all = append(all, slices.Clone(d.boundary.pieces))
	}
	for _, l := range clause.Lines {
		all = append(all, d.slant(l))
	}
	pieces := all[0]
	for _, others := range all[1:] {
		pieces = d.refine(d.on(others), pieces...)
	}
	return pieces
}

// slant returns the part of a line that is in the domain.
func (d *Domain) slant(l Line) []piece {
	x, y := d.axes[d.space[0]], d.axes[d.space[1]]
	bottom, top := (l.C-l.B*y.Min)/l.A, (l.C-l.B*y.Max)/l.A
	from, to := max(x.Min, min(bottom, top)), min(x.Max, max(bottom, top))
	if !(to-from > nudge*d.unit[d.space[0]]) {
		return nil
	}
	at := func(x float64) [2]float64 { return [2]float64{x, min(max((l.C-l.A*x)/l.B, y.Min), y.Max)} }
	p, length := d.everything().along(segment{[2]int(d.space), at(from), at(to)}), math.Hypot(l.A, l.B)
	p = p.facing(d.space[0], l.A/length)
	p.normal[d.space[1]] = l.B / length
	return d.section(piece{patch: p})
}

// on keeps the points that lie on one of some pieces of outline.
func (d *Domain) on(pieces []piece) cut {
	k := cut{steady: true}
	for _, p := range pieces {
		k.edges = append(k.edges, p.patch)
	}
	k.passes = func(c *cursor) bool { return d.anyContains(pieces, c.point, tight, c.scratch()) }
	return k
}

func (d *Domain) anyContains(pieces []piece, point []float64, slack float64, scratch *cursor) bool {
	for i := range pieces {
		if pieces[i].contains(point, d.unit, slack, scratch) {
			return true
		}
	}
	return false
}

// outline returns what the name of a shape stands for. Nil stands for the whole boundary.
func (d *Domain) outline(s *Shape) []piece {
	var pieces []piece
	if s != nil && !d.shape.uses(s) {
		for _, p := range d.sides(s, nil) {
			pieces = append(pieces, piece{patch: p})
		}
		if s.left != nil {
			pieces = d.exposed(s, pieces)
		}
		return d.refine(d.within(d.shape), pieces...)
	}
	for _, p := range d.sides(d.shape, s) {
		if !d.periodicFace(&p) {
			pieces = append(pieces, piece{patch: p})
		}
	}
	if d.shape != Box {
		pieces = d.exposed(d.shape, pieces)
	}
	return nonEmpty(pieces)
}

func (d *Domain) periodicFace(p *patch) bool {
	for i, axis := range d.axes {
		if margin := tight * d.unit[i]; axis.Periodic && (p.hi[i] <= axis.Min+margin || p.lo[i] >= axis.Max-margin) {
			return true
		}
	}
	return false
}
