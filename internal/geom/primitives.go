package geom

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Brick returns the rectangle or cuboid with two opposite corners a and b.
func Brick(a, b []float64) (*Shape, error) {
	solid := brick{slices.Clone(a), slices.Clone(b)}
	for i := range a {
		if a[i] == b[i] {
			return nil, errors.New("its two corners must differ in every coordinate")
		}
		solid.lo[i], solid.hi[i] = min(a[i], b[i]), max(a[i], b[i])
	}
	return &Shape{solid: solid}, nil
}

type brick struct{ lo, hi []float64 }

func (b brick) bounds() (lo, hi []float64) { return b.lo, b.hi }

func (b brick) locate(axes []int, point, unit []float64, slack float64) side {
	where := inside
	for i, axis := range axes {
		x, margin := point[axis], slack*unit[axis]
		if x < b.lo[i]-margin || x > b.hi[i]+margin {
			return outside
		}
		if x <= b.lo[i]+margin || x >= b.hi[i]-margin {
			where = near
		}
	}
	return where
}

func (b brick) outline(axes []int, whole patch) []patch {
	for i, axis := range axes {
		whole = whole.spanning(axis, b.lo[i], b.hi[i])
	}
	var faces []patch
	for i, axis := range axes {
		faces = append(faces,
			whole.spanning(axis, b.lo[i], b.lo[i]).facing(axis, -1),
			whole.spanning(axis, b.hi[i], b.hi[i]).facing(axis, +1))
	}
	return faces
}

// Ellipse returns the ellipse about (x, y) with the half-axes a and b.
func Ellipse(x, y, a, b float64) (*Shape, error) {
	return newEllipsoid([]float64{x, y}, []float64{a, b})
}

// Ball returns the ball about (x, y, z).
func Ball(x, y, z, radius float64) (*Shape, error) {
	return newEllipsoid([]float64{x, y, z}, []float64{radius, radius, radius})
}

func newEllipsoid(centre, radii []float64) (*Shape, error) {
	if smallest := slices.Min(radii); smallest <= 0 {
		return nil, fmt.Errorf("its radius must be above 0, not %g", smallest)
	}
	return &Shape{solid: ellipsoid{centre, radii}}, nil
}

type ellipsoid struct{ centre, radii []float64 }

func (e ellipsoid) bounds() (lo, hi []float64) {
	for i, c := range e.centre {
		lo, hi = append(lo, c-e.radii[i]), append(hi, c+e.radii[i])
	}
	return lo, hi
}

func (e ellipsoid) locate(axes []int, point, unit []float64, slack float64) side {
	level, margin := -1.0, 0.0
	for i, axis := range axes {
		inverse := 1 / e.radii[i]
		x, dx := (point[axis]-e.centre[i])*inverse, slack*unit[axis]*inverse
		level += x * x
		margin += dx * (2*math.Abs(x) + dx)
	}
	switch {
	case level > margin:
		return outside
	case level < -margin:
		return inside
	}
	return near
}

func (e ellipsoid) outline(axes []int, whole patch) []patch {
	whole.gradient = func(point, normal []float64) {
		sum := 0.0
		for i, axis := range axes {
			normal[axis] = (point[axis] - e.centre[i]) / e.radii[i] * (e.radii[0] / e.radii[i])
			sum += normal[axis] * normal[axis]
		}
		inverse := 1 / math.Sqrt(sum)
		for _, axis := range axes {
			normal[axis] *= inverse
		}
	}
	if len(axes) == 3 {
		return []patch{whole.along(sphere{[3]int(axes), [3]float64(e.centre), e.radii[0]})}
	}
	return []patch{whole.along(newArc([2]int(axes), [2]float64(e.centre), [2]float64(e.radii), 0, 2*math.Pi))}
}

// Polygon returns the simple polygon with the vertices x0, y0, x1, y1, ..., in either winding.
// A vertex that repeats the one before it, or closes the ring, is ignored.
func Polygon(coordinates []float64) (*Shape, error) {
	var vertices [][2]float64
	for pair := range slices.Chunk(coordinates, 2) {
		vertices = append(vertices, [2]float64(pair))
	}
	vertices = slices.Compact(vertices)
	if n := len(vertices); n > 1 && vertices[0] == vertices[n-1] {
		vertices = vertices[:n-1]
	}
	n, area := len(vertices), 0.0
	for i, a := range vertices {
		b := vertices[(i+1)%n]
		area += turn(vertices[0], a, b)
		for j, c := range vertices[:i] {
			if d := vertices[j+1]; turn(a, b, c)*turn(a, b, d) < 0 && turn(c, d, a)*turn(c, d, b) < 0 {
				return nil, fmt.Errorf("its sides %d and %d cross; list the vertices in order around it", j+1, i+1)
			}
		}
	}
	if area == 0 {
		return nil, errors.New("it has no area")
	}
	if area < 0 {
		slices.Reverse(vertices)
	}
	return &Shape{solid: polygon(vertices)}, nil
}

// turn is twice the signed area of a triangle: positive if c lies to the left of the line from a to b.
func turn(a, b, c [2]float64) float64 {
	return (b[0]-a[0])*(c[1]-a[1]) - (b[1]-a[1])*(c[0]-a[0])
}

// A polygon's vertices run anticlockwise.
type polygon [][2]float64

func (p polygon) bounds() (lo, hi []float64) {
	lo, hi = slices.Clone(p[0][:]), slices.Clone(p[0][:])
	for _, vertex := range p {
		for i, x := range vertex {
			lo[i], hi[i] = min(lo[i], x), max(hi[i], x)
		}
	}
	return lo, hi
}

func (p polygon) locate(axes []int, point, unit []float64, slack float64) side {
	x, y := point[axes[0]], point[axes[1]]
	dx, dy := slack*unit[axes[0]], slack*unit[axes[1]]
	where, b := outside, p[len(p)-1]
	for _, next := range p {
		a := b
		b = next
		if a[1] > y+dy && b[1] > y+dy || a[1] < y-dy && b[1] < y-dy {
			continue
		}
		left := turn(a, b, [2]float64{x, y})
		if math.Abs(left) <= math.Abs(b[0]-a[0])*dy+math.Abs(b[1]-a[1])*dx &&
			x >= min(a[0], b[0])-dx && x <= max(a[0], b[0])+dx {
			return near
		}
		if (a[1] > y) != (b[1] > y) && (left > 0) == (b[1] > a[1]) {
			where = -where
		}
	}
	return where
}

func (p polygon) outline(axes []int, whole patch) []patch {
	edges := make([]patch, len(p))
	for i, a := range p {
		b := p[(i+1)%len(p)]
		edge := whole.along(segment{[2]int(axes), a, b})
		length := math.Hypot(b[0]-a[0], b[1]-a[1])
		edge.normal = make([]float64, len(whole.lo))
		edge.normal[axes[0]], edge.normal[axes[1]] = (b[1]-a[1])/length, (a[0]-b[0])/length
		edges[i] = edge
	}
	return edges
}
