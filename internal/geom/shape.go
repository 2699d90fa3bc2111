package geom

import "slices"

// A Shape is a solid in the space axes of a domain: a primitive, or a combination of two shapes.
// Shapes are told apart by their addresses.
type Shape struct {
	operator    Operator
	left, right *Shape
	solid       primitive // nil in a combination and in Box
}

// An Operator combines two shapes.
type Operator int

// The set operations.
const (
	Union Operator = iota + 1
	Difference
	Intersection
)

// Box stands for the ranges of the space axes of whichever domain it is used in.
var Box = &Shape{}

// Combine returns left joined with, less, or intersected with right.
func Combine(left *Shape, operator Operator, right *Shape) *Shape {
	return &Shape{operator: operator, left: left, right: right}
}

// uses reports whether part is s or went into making it.
func (s *Shape) uses(part *Shape) bool {
	return s == part || s.left != nil && (s.left.uses(part) || s.right.uses(part))
}

// A side says where a point lies. The order makes union a maximum and intersection a minimum.
type side int

const (
	outside side = iota - 1
	near
	inside
)

// A primitive is a solid over the given axes of a point.
type primitive interface {
	// locate returns near for a point within slack×unit[axis] of the outline.
	locate(axes []int, point, unit []float64, slack float64) side
	// bounds returns the bounding box, with one value for each space axis.
	bounds() (lo, hi []float64)
	// outline returns the sides, with outward normals, as patches that span the other axes of whole.
	outline(axes []int, whole patch) []patch
}

func (d *Domain) primitiveOf(leaf *Shape) primitive {
	if leaf == Box {
		return d.box
	}
	return leaf.solid
}

// locate places a point against a shape, and counts the outlines that pass through it.
func (d *Domain) locate(s *Shape, point []float64, slack float64) (where side, outlines int) {
	if s.left == nil {
		where = d.primitiveOf(s).locate(d.space, point, d.unit, slack)
		if where == near {
			return near, 1
		}
		return where, 0
	}
	left, m := d.locate(s.left, point, slack)
	right, n := d.locate(s.right, point, slack)
	return s.operator.apply(left, right), m + n
}

func (o Operator) apply(left, right side) side {
	switch o {
	case Union:
		return max(left, right)
	case Difference:
		return min(left, -right)
	default:
		return min(left, right)
	}
}

// holds reports whether a point is within slack of the interior of a shape.
func (d *Domain) holds(s *Shape, point []float64, slack float64) bool {
	where, outlines := d.locate(s, point, slack)
	if where != near || outlines == 1 {
		return where != outside
	}
	// Outlines that coincide may enclose nothing, so look around for interior.
	probe := slices.Clone(point)
	for _, direction := range compass[len(d.space)] {
		for i, axis := range d.space {
			probe[axis] = point[axis] + 4*slack*d.unit[axis]*direction[i]
		}
		if where, _ := d.locate(s, probe, slack/16); where == inside {
			return true
		}
	}
	return false
}

// bounds returns a box, over the space axes, that holds the shape.
func (d *Domain) bounds(s *Shape) (lo, hi []float64) {
	if s.left == nil {
		lo, hi = d.primitiveOf(s).bounds()
		return slices.Clone(lo), slices.Clone(hi)
	}
	lo, hi = d.bounds(s.left)
	otherLo, otherHi := d.bounds(s.right)
	for i := range lo {
		switch s.operator {
		case Union:
			lo[i], hi[i] = min(lo[i], otherLo[i]), max(hi[i], otherHi[i])
		case Intersection:
			lo[i], hi[i] = max(lo[i], otherLo[i]), min(hi[i], otherHi[i])
		case Difference: // Taking away can only shrink it.
		}
	}
	return lo, hi
}

// sides returns the outlines of the primitives of s that belong to part, facing out of s.
// A nil part selects them all.
func (d *Domain) sides(s, part *Shape) []patch {
	if s == part {
		part = nil
	}
	if s.left == nil {
		if part != nil {
			return nil
		}
		patches := d.primitiveOf(s).outline(d.space, d.everything())
		for i := range patches {
			patches[i].owner = s
		}
		return patches
	}
	right := d.sides(s.right, part)
	if s.operator == Difference {
		for i := range right {
			right[i].flipped = !right[i].flipped
		}
	}
	return append(d.sides(s.left, part), right...)
}

// Holes returns the bounding box, over the space axes, of each primitive whose middle is cut out of the domain.
func (d *Domain) Holes() (lows, highs [][]float64) {
	point := make([]float64, len(d.axes))
	for pending := []*Shape{d.shape}; len(pending) > 0; pending = pending[1:] {
		if s := pending[0]; s.left != nil {
			pending = append(pending, s.left, s.right)
			continue
		}
		lo, hi := d.bounds(pending[0])
		for i, axis := range d.space {
			point[axis] = (lo[i] + hi[i]) / 2
		}
		if d.inSolid(point) {
			lows, highs = append(lows, lo), append(highs, hi)
		}
	}
	return lows, highs
}
