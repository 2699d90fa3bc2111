package geom

import (
	"errors"
	"math"
	"slices"
)

// Limits on the number of axes.
const (
	MaxSpaceAxes = 10
	MaxAxes      = 16
)

// Distances, as fractions of an axis's range.
const (
	tight    = 1e-11 // the error of computed points
	nudge    = 1e-9  // the step that tells the two sides of an outline apart
	inset    = 1e-7  // a step back from the edge of a patch, which clears the above
	rounding = 5e-6  // the error of points that were written with six digits
)

// ErrEmpty is returned for a domain or a place that holds no points.
var ErrEmpty = errors.New("it holds no points")

// An Axis is one coordinate of a domain. Min must be below Max.
type Axis struct {
	Min, Max float64
	Space    bool // shapes and normals involve this axis
	Periodic bool // its two faces are no part of the boundary
}

// A Domain is a box over all coordinates, cut by a shape in the space axes.
type Domain struct {
	axes  []Axis
	space []int     // the indices of the space axes
	unit  []float64 // what tolerances are fractions of, by axis
	box   primitive
	shape *Shape

	whole, boundary *Region
}

// NewDomain returns the domain that has the shape in its space axes; nil means [Box]. Primitives must have
// as many dimensions as there are space axes. A shape that does not use Box is clipped to it. One that
// does may reach beyond it by a union, and then the ranges grow.
func NewDomain(axes []Axis, shape *Shape) (*Domain, error) {
	d := &Domain{axes: slices.Clone(axes), shape: shape}
	var box brick
	for i, axis := range axes {
		// The second term keeps tolerances above the spacing of floats in a range far from zero.
		d.unit = append(d.unit, axis.Max-axis.Min+1e-4*max(math.Abs(axis.Min), math.Abs(axis.Max)))
		if axis.Space {
			d.space = append(d.space, i)
			box.lo, box.hi = append(box.lo, axis.Min), append(box.hi, axis.Max)
		}
	}
	d.box = box
	if shape == nil {
		d.shape = Box
	} else if !shape.uses(Box) {
		d.shape = Combine(shape, Intersection, Box)
	}
	lo, hi := d.bounds(d.shape)
	for i, axis := range d.space {
		d.axes[axis].Min, d.axes[axis].Max = min(lo[i], axes[axis].Min), max(hi[i], axes[axis].Max)
	}
	var err error
	if d.whole, err = d.Place(Clause{}); err != nil {
		return nil, err
	}
	d.boundary = d.newRegion(d.outline(nil))
	return d, nil
}

// Axes returns the axes, with ranges that hold the whole domain. The caller must not change them.
func (d *Domain) Axes() []Axis { return d.axes }

// Whole returns the domain as a region.
func (d *Domain) Whole() *Region { return d.whole }

// Boundary returns the spatial boundary, less periodic faces. It is [Region.Empty] if there is none.
func (d *Domain) Boundary() *Region { return d.boundary }

// Contains reports whether a point is in the closed domain, up to the rounding of six written digits.
func (d *Domain) Contains(point []float64) bool {
	for i, axis := range d.axes {
		if margin := rounding * d.unit[i]; !(point[i] >= axis.Min-margin && point[i] <= axis.Max+margin) {
			return false
		}
	}
	return d.shape == Box || d.holds(d.shape, point, rounding)
}

// inSolid reports whether a shape removes the point. The box plays no part in this.
func (d *Domain) inSolid(point []float64) bool { return d.locateUnboxed(d.shape, point) == outside }

func (d *Domain) locateUnboxed(s *Shape, point []float64) side {
	switch {
	case s == Box:
		return inside
	case s.left == nil:
		return s.solid.locate(d.space, point, d.unit, tight)
	}
	return s.operator.apply(d.locateUnboxed(s.left, point), d.locateUnboxed(s.right, point))
}

// Overhangs reports whether the bounds of a shape reach beyond the ranges.
func (d *Domain) Overhangs(s *Shape) bool {
	lo, hi := d.bounds(s)
	for i, axis := range d.space {
		if margin := rounding * d.unit[axis]; lo[i] < d.axes[axis].Min-margin || hi[i] > d.axes[axis].Max+margin {
			return true
		}
	}
	return false
}

// everything returns the patch that spans every range.
func (d *Domain) everything() patch {
	var p patch
	for i, axis := range d.axes {
		p.lo, p.hi, p.free = append(p.lo, axis.Min), append(p.hi, axis.Max), append(p.free, i)
	}
	return p
}

// compass holds even directions in two and in three dimensions.
var compass = func() (directions [4][][]float64) {
	const count = 96
	for i := range count {
		u := (float64(i) + 0.5) / count
		sin, cos := math.Sincos(2 * math.Pi * u)
		point := make([]float64, 3)
		sphere{space: [3]int{0, 1, 2}, radius: 1}.place([]float64{u, float64(i) * math.Phi}, point)
		directions[2], directions[3] = append(directions[2], []float64{cos, sin}), append(directions[3], point)
	}
	return directions
}()

// beside reports whether a shape holds the point a small step along (+1) or against (-1) the normal.
func (d *Domain) beside(s *Shape, c *cursor, direction float64) bool {
	var saved [MaxAxes]float64
	copy(saved[:], c.point)
	// The step is normal to the outline once every range is scaled to 1.
	longest := 0.0
	for _, axis := range d.space {
		longest = max(longest, math.Abs(c.normal[axis]*d.unit[axis]))
	}
	for _, axis := range d.space {
		c.point[axis] += direction * nudge * d.unit[axis] * (c.normal[axis] * d.unit[axis] / longest)
	}
	held := d.holds(s, c.point, tight)
	copy(c.point, saved[:])
	return held
}
