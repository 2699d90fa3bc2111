package geom

import (
	"math"
	"slices"
)

// A patch maps the unit cube evenly onto a set of points: an optional form in some of the space axes,
// times a range of each other axis. Its methods return changed copies.
type patch struct {
	lo, hi []float64 // bounds on every axis
	form   form
	free   []int // the axes, outside the form, whose range is more than a value

	normal   []float64                     // the normal, if it is constant
	gradient func(point, normal []float64) // the normal, if it varies
	flipped  bool                          // the normal is the opposite of the above
	owner    *Shape                        // the primitive whose side this is, if any
}

// spanning returns the patch with a new range for an axis outside its form.
func (p patch) spanning(axis int, lo, hi float64) patch {
	p.lo, p.hi = slices.Clone(p.lo), slices.Clone(p.hi)
	p.lo[axis], p.hi[axis] = lo, hi
	p.free = nil
	for i := range p.lo {
		if p.lo[i] < p.hi[i] && !p.bends(i) {
			p.free = append(p.free, i)
		}
	}
	return p
}

// along returns the patch with the form in place of the ranges of the form's axes.
// A segment along an axis becomes a plain range.
func (p patch) along(f form) patch {
	p.form = f
	if s, ok := f.(segment); ok && (s.from[0] == s.to[0] || s.from[1] == s.to[1]) {
		p.form = nil
	}
	for i, axis := range f.axes() {
		lo, hi := f.bounds(i)
		p = p.spanning(axis, lo, hi)
	}
	return p
}

// facing returns the patch with a normal along an axis.
func (p patch) facing(axis int, sign float64) patch {
	p.normal = make([]float64, len(p.lo))
	p.normal[axis] = sign
	return p
}

func (p *patch) bends(axis int) bool { return p.form != nil && slices.Contains(p.form.axes(), axis) }
func (p *patch) hasNormal() bool     { return p.normal != nil || p.gradient != nil }

// dimension counts the parameters: those of the free axes, and then those of the form.
func (p *patch) dimension() int {
	if p.form == nil {
		return len(p.free)
	}
	return len(p.free) + p.form.dimension()
}

// A cursor is a point of a patch, with its parameters and its normal.
type cursor struct {
	u, point, normal []float64
	spare            *cursor
}

// scratch returns another cursor, for a test at this one's point to work with.
func (c *cursor) scratch() *cursor {
	if c.spare == nil {
		c.spare = new(cursor)
	}
	return c.spare
}

func (p *patch) newCursor() (c cursor) {
	p.start(&c)
	return c
}

// start readies a cursor, new or used, to move on the patch.
func (p *patch) start(c *cursor) {
	if c.u == nil {
		values := new([3][MaxAxes]float64)
		c.u, c.point, c.normal = values[0][:], values[1][:], values[2][:]
	}
	c.u, c.point, c.normal = c.u[:p.dimension()], c.point[:len(p.lo)], c.normal[:len(p.lo)]
	copy(c.point, p.lo)
	clear(c.normal)
	copy(c.normal, p.normal)
	p.orient(c.normal)
}

func (p *patch) orient(normal []float64) {
	if p.flipped {
		for i, x := range normal {
			normal[i] = 0 - x // Unlike -x, this leaves no negative zeros.
		}
	}
}

// move brings the cursor's point and normal to its parameters.
func (p *patch) move(c *cursor) {
	for i, axis := range p.free {
		c.point[axis] = between(p.lo[axis], p.hi[axis], c.u[i])
	}
	if p.form != nil {
		p.form.place(c.u[len(p.free):], c.point)
	}
	if p.gradient != nil {
		p.gradient(c.point, c.normal)
		p.orient(c.normal)
	}
}

// find reports whether a point is within slack of the patch, and if so brings the cursor there.
func (p *patch) find(point, unit []float64, slack float64, c *cursor) bool {
	for axis, x := range point {
		if margin := slack * unit[axis]; !(x >= p.lo[axis]-margin && x <= p.hi[axis]+margin) {
			return false
		}
	}
	p.start(c)
	for i, axis := range p.free {
		c.u[i] = (point[axis] - p.lo[axis]) / (p.hi[axis] - p.lo[axis])
	}
	if p.form != nil {
		p.form.locate(point, unit, c.u[len(p.free):])
	}
	for i, u := range c.u {
		c.u[i] = min(max(u, 0), 1)
	}
	p.move(c)
	for axis, x := range point {
		if math.Abs(x-c.point[axis]) > slack*unit[axis] {
			return false
		}
	}
	return true
}

// size returns the measure after each axis is multiplied by its scale. A point has size 1.
func (p *patch) size(scale []float64) float64 {
	size := 1.0
	if p.form != nil {
		size = p.form.size(scale)
	}
	for _, axis := range p.free {
		size *= (p.hi[axis] - p.lo[axis]) * scale[axis]
	}
	return size
}

// touches reports whether the bounds of two patches meet.
func (p *patch) touches(q *patch, unit []float64) bool {
	for axis, u := range unit {
		if p.lo[axis] > q.hi[axis]+tight*u || q.lo[axis] > p.hi[axis]+tight*u {
			return false
		}
	}
	return true
}

// slice returns the parts of the patch where an axis has the value.
func (p patch) slice(axis int, value float64, unit []float64) []patch {
	if margin := tight * unit[axis]; value < p.lo[axis]-margin || value > p.hi[axis]+margin {
		return nil
	}
	if !p.bends(axis) {
		value = min(max(value, p.lo[axis]), p.hi[axis])
		return []patch{p.spanning(axis, value, value)}
	}
	if s, ok := p.form.(sphere); ok {
		circle := s.slice(slices.Index(s.axes(), axis), value)
		if p = p.along(circle); circle.radii[0] == 0 {
			p.form = nil
		}
		return []patch{p.spanning(axis, value, value)}
	}
	var parts []patch
	for _, u := range p.form.(curve).crossings(axisLine(axis, value)) {
		if u < -nudge || u > 1+nudge {
			continue
		}
		point, part := slices.Clone(p.lo), p
		p.form.place([]float64{min(max(u, 0), 1)}, point)
		point[axis], part.form = value, nil
		for _, i := range p.form.axes() {
			part = part.spanning(i, point[i], point[i])
		}
		parts = append(parts, part)
	}
	return parts
}
