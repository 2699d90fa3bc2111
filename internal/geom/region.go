package geom

import (
	"slices"
	"sync"
)

// A Region is a place in a domain: a volume, a surface, a curve, isolated points, or a union of them.
type Region struct {
	domain *Domain
	pieces []piece // disjoint; those of one outline or clause are adjacent
	groups []group
	claims []float64 // of each group on a sample
	list   *listing  // in place of pieces, for points given one by one

	dimension      int
	measure, share float64
}

// A group is a run of pieces from one outline or clause, with their claims on a sample.
type group struct {
	pieces  []piece
	weights []float64
}

// Points is a set of points, stored by axis.
type Points struct {
	// Coordinates is indexed by axis, then point.
	Coordinates [][]float64
	// Normals is indexed likewise. It is zero on axes that are not space, and nil if the region has no normal.
	Normals [][]float64
}

// Len returns the number of points.
func (p Points) Len() int {
	if len(p.Coordinates) == 0 {
		return 0
	}
	return len(p.Coordinates[0])
}

// At returns a copy of the coordinates of the i-th point.
func (p Points) At(i int) []float64 {
	point := make([]float64, len(p.Coordinates))
	for axis, values := range p.Coordinates {
		point[axis] = values[i]
	}
	return point
}

func (r *Region) newPoints(n int) Points {
	points := Points{Coordinates: make([][]float64, len(r.domain.axes))}
	if r.HasNormal() {
		points.Normals = make([][]float64, len(r.domain.axes))
	}
	points.resize(n)
	return points
}

// resize makes room for n points, and keeps those that there are.
func (p Points) resize(n int) {
	for _, byAxis := range [2][][]float64{p.Coordinates, p.Normals} {
		for axis, values := range byAxis {
			byAxis[axis] = slices.Grow(values, max(0, n-len(values)))[:n]
		}
	}
}

func (p Points) set(i int, c *cursor) {
	for axis, values := range p.Coordinates {
		values[i] = c.point[axis]
	}
	for axis, values := range p.Normals {
		values[i] = c.normal[axis]
	}
}

func (d *Domain) newRegion(pieces []piece) *Region {
	r := &Region{domain: d, pieces: d.disjoint(pieces)}
	r.dimension = highestDimension(r.pieces)
	longest := 0.0
	for _, i := range d.space {
		longest = max(longest, d.axes[i].Max-d.axes[i].Min)
	}
	// Pieces claim points by their true size in space, which has one unit, and by their share of the rest.
	var plain, relative, claim []float64
	for _, axis := range d.axes {
		plain, relative = append(plain, 1), append(relative, 1/(axis.Max-axis.Min))
		if axis.Space {
			claim = append(claim, 1/longest)
		} else {
			claim = append(claim, 1/(axis.Max-axis.Min))
		}
	}
	for i, p := range r.pieces {
		weight := 0.0
		if p.dimension() == r.dimension {
			r.measure += p.kept * p.size(plain)
			r.share += p.kept * p.size(relative)
			weight = p.kept * p.size(claim)
		}
		if i == 0 || p.owner != r.pieces[i-1].owner || p.clause != r.pieces[i-1].clause {
			r.groups, r.claims = append(r.groups, group{}), append(r.claims, 0)
		}
		r.claims[len(r.claims)-1] += weight
		g := &r.groups[len(r.groups)-1]
		g.pieces, g.weights = append(g.pieces, p), append(g.weights, weight)
	}
	return r
}

// disjoint leaves what several pieces of one dimension share to the first of them.
func (d *Domain) disjoint(pieces []piece) []piece {
	var kept []piece
	for _, p := range pieces {
		parts := []piece{p}
		for _, earlier := range kept {
			// The sides of one primitive only share ends, which matter once they are sliced to points.
			sameOutline := p.owner != nil && p.owner == earlier.owner && p.clause == earlier.clause &&
				d.spaceDimension(&p.patch) == len(d.space)-1
			if sameOutline || earlier.dimension() != p.dimension() {
				continue
			}
			var left []piece
			for _, part := range parts {
				left = append(left, d.subtract(part, earlier)...)
			}
			parts = left
		}
		if len(parts) != 1 || len(parts[0].cuts) != len(p.cuts) {
			parts = nonEmpty(parts)
		}
		kept = append(kept, parts...)
	}
	return kept
}

// Empty reports whether the region has no points, as only the boundary of a domain without one does.
func (r *Region) Empty() bool { return len(r.pieces) == 0 && r.list == nil }

// Listed reports whether the region's points were given one by one, so that it has none between them.
func (r *Region) Listed() bool { return r.list != nil }

// Dimension returns the number of free dimensions, counting time and inputs. It is 0 for isolated points.
func (r *Region) Dimension() int { return r.dimension }

// Measure returns the length, area or volume, or the number of isolated points.
// It is an estimate where a surface or a volume is cut.
func (r *Region) Measure() float64 { return r.measure }

// Share returns the measure with every range scaled to 1, which is free of units.
func (r *Region) Share() float64 { return r.share }

// Levels returns, in order, the values of an axis at which parts of the region lie flat.
func (r *Region) Levels(axis int) []float64 {
	var levels []float64
	if r.Listed() && !slices.Contains(r.list.ranges.free, axis) {
		levels = slices.Clone(r.list.Coordinates[axis])
	}
	for i := range r.pieces {
		if p := &r.pieces[i]; p.lo[axis] == p.hi[axis] {
			levels = append(levels, p.lo[axis])
		}
	}
	slices.Sort(levels)
	return slices.Compact(levels)
}

// HasNormal reports whether every point of the region has a normal.
func (r *Region) HasNormal() bool {
	if r.Listed() {
		return r.list.Normals != nil
	}
	for i := range r.pieces {
		if !r.pieces[i].hasNormal() {
			return false
		}
	}
	return !r.Empty()
}

// Contains reports whether a point lies in the region, up to the rounding of six written digits.
func (r *Region) Contains(point []float64) bool {
	if r.Listed() {
		return r.list.contains(point, r.domain.unit)
	}
	scratch := idleCursors.Get().(*cursor)
	defer idleCursors.Put(scratch)
	return r.domain.anyContains(r.pieces, point, rounding, scratch)
}

// idleCursors spare Contains from allocating, as a filter calls it in every step.
var idleCursors = sync.Pool{New: func() any { return new(cursor) }}

// Corners returns the ends and vertices of the region's pieces that lie in it, once for each side that
// meets there. It returns no points if there would be more than 256.
func (r *Region) Corners() Points {
	const most = 256
	var corners []cursor
	for _, p := range r.pieces {
		if p.form != nil && p.form.closed() {
			continue
		}
		for bits := range 1 << p.dimension() {
			corner, trial := p.newCursor(), p.newCursor()
			for i := range corner.u {
				corner.u[i] = float64(bits >> i & 1)
			}
			copy(trial.u, corner.u)
			p.move(&corner)
			p.move(&trial)
			repeats := func(c cursor) bool {
				return slices.Equal(c.point, corner.point) && slices.Equal(c.normal, corner.normal)
			}
			if p.admits(corner.point, &trial) && !slices.ContainsFunc(corners, repeats) {
				corners = append(corners, corner)
			}
			if len(corners) > most {
				return r.newPoints(0)
			}
		}
	}
	points := r.newPoints(len(corners))
	for i := range corners {
		points.set(i, &corners[i])
	}
	return points
}
