package geom

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// A form is a curve or a surface in two or three axes, with parameters that run from 0 to 1.
type form interface {
	axes() []int
	// dimension counts its parameters.
	dimension() int
	// bounds returns the range of the i-th of its axes.
	bounds(i int) (lo, hi float64)
	// place writes the point with the parameters u. Even parameters give even points.
	place(u, point []float64)
	// locate writes the parameters of a point that lies on the form, or else of some point of the form.
	locate(point, unit, u []float64)
	// size returns the length or area after each axis is multiplied by its scale.
	size(scale []float64) float64
	// closed reports whether the form has no ends.
	closed() bool
}

// A curve is a form with one parameter.
type curve interface {
	form
	// crossings returns the parameters at which the curve meets a line. They may lie outside [0, 1].
	crossings(l line) []float64
	// part returns the stretch between two parameters. On a closed curve, from may be negative.
	part(from, to float64) curve
}

// A line is the set of points where the sum of weights[i]×point[axes[i]] equals level.
type line struct {
	axes    [2]int
	weights [2]float64
	level   float64
}

func axisLine(axis int, value float64) line {
	return line{[2]int{axis, axis}, [2]float64{1, 0}, value}
}

// dot applies the line's weights to a vector in the plane of two axes.
func (l line) dot(plane [2]int, vector [2]float64) float64 {
	sum := 0.0
	for i, axis := range l.axes {
		for j := range plane {
			if plane[j] == axis {
				sum += l.weights[i] * vector[j]
			}
		}
	}
	return sum
}

type segment struct {
	plane    [2]int
	from, to [2]float64
}

func (s segment) axes() []int    { return s.plane[:] }
func (s segment) dimension() int { return 1 }
func (s segment) closed() bool   { return false }

func (s segment) bounds(i int) (lo, hi float64) {
	return min(s.from[i], s.to[i]), max(s.from[i], s.to[i])
}

func (s segment) at(u float64) [2]float64 {
	return [2]float64{between(s.from[0], s.to[0], u), between(s.from[1], s.to[1], u)}
}

// between interpolates, exactly so at both ends and where a equals b.
func between(a, b, u float64) float64 {
	if u == 1 {
		return b
	}
	return a + u*(b-a)
}

func (s segment) place(u, point []float64) {
	p := s.at(u[0])
	point[s.plane[0]], point[s.plane[1]] = p[0], p[1]
}

func (s segment) locate(point, unit, u []float64) {
	along, length := 0.0, 0.0
	for i, axis := range s.plane {
		step := (s.to[i] - s.from[i]) / unit[axis]
		along += step * (point[axis] - s.from[i]) / unit[axis]
		length += step * step
	}
	u[0] = along / length
}

func (s segment) size(scale []float64) float64 {
	return math.Hypot((s.to[0]-s.from[0])*scale[s.plane[0]], (s.to[1]-s.from[1])*scale[s.plane[1]])
}

func (s segment) crossings(l line) []float64 {
	from, to := l.dot(s.plane, s.from), l.dot(s.plane, s.to)
	if from == to {
		return nil
	}
	return []float64{(l.level - from) / (to - from)}
}

func (s segment) part(from, to float64) curve { return segment{s.plane, s.at(from), s.at(to)} }

// line returns the line that the segment lies in.
func (s segment) line() line {
	l := line{axes: s.plane, weights: [2]float64{s.to[1] - s.from[1], s.from[0] - s.to[0]}}
	l.level = l.dot(s.plane, s.from)
	return l
}

// An arc is the part of an ellipse between two angles. Its parameter is the fraction of its length.
type arc struct {
	plane         [2]int
	centre, radii [2]float64
	start, sweep  float64
	covered       []float64 // the fraction of the length at even steps of the angle
}

// arcSteps is the number of steps in which the length of an ellipse is summed.
const arcSteps = 1024

func newArc(plane [2]int, centre, radii [2]float64, start, sweep float64) arc {
	a := arc{plane, centre, radii, start, sweep, []float64{0, 1}}
	if radii[0] != radii[1] {
		a.covered = a.lengths(1, 1)
		for i := range a.covered {
			a.covered[i] /= a.covered[arcSteps]
		}
	}
	return a
}

// lengths returns the running length by the midpoint rule, with the axes scaled.
func (a arc) lengths(scaleX, scaleY float64) []float64 {
	sums, step := make([]float64, arcSteps+1), a.sweep/arcSteps
	for i := range arcSteps {
		sin, cos := math.Sincos(a.start + (float64(i)+0.5)*step)
		sums[i+1] = sums[i] + step*math.Hypot(a.radii[0]*scaleX*sin, a.radii[1]*scaleY*cos)
	}
	return sums
}

func (a arc) axes() []int    { return a.plane[:] }
func (a arc) dimension() int { return 1 }
func (a arc) closed() bool   { return a.sweep == 2*math.Pi }

func (a arc) bounds(i int) (lo, hi float64) {
	return a.centre[i] - a.radii[i], a.centre[i] + a.radii[i]
}

func (a arc) angle(u float64) float64 {
	if u < 0 {
		return a.angle(u+1) - a.sweep
	}
	steps := len(a.covered) - 1
	i := sort.SearchFloat64s(a.covered[1:steps], u)
	within := (u - a.covered[i]) / (a.covered[i+1] - a.covered[i])
	return a.start + a.sweep*(float64(i)+within)/float64(steps)
}

// parameter inverts angle, for the turn of the angle that is nearest to the middle of the arc.
func (a arc) parameter(angle float64) float64 {
	steps := len(a.covered) - 1
	at := (0.5 + math.Remainder(angle-a.start-a.sweep/2, 2*math.Pi)/a.sweep) * float64(steps)
	i := min(max(int(at), 0), steps-1)
	return between(a.covered[i], a.covered[i+1], at-float64(i))
}

func (a arc) place(u, point []float64) {
	sin, cos := math.Sincos(a.angle(u[0]))
	point[a.plane[0]], point[a.plane[1]] = a.centre[0]+a.radii[0]*cos, a.centre[1]+a.radii[1]*sin
}

func (a arc) locate(point, _, u []float64) {
	u[0] = a.parameter(math.Atan2((point[a.plane[1]]-a.centre[1])/a.radii[1], (point[a.plane[0]]-a.centre[0])/a.radii[0]))
}

func (a arc) size(scale []float64) float64 {
	return a.lengths(scale[a.plane[0]], scale[a.plane[1]])[arcSteps]
}

func (a arc) crossings(l line) []float64 {
	x, y := l.dot(a.plane, [2]float64{a.radii[0], 0}), l.dot(a.plane, [2]float64{0, a.radii[1]})
	cos := (l.level - l.dot(a.plane, a.centre)) / math.Hypot(x, y)
	if !(math.Abs(cos) <= 1+tight) {
		return nil
	}
	if math.Abs(cos) > 1-tight { // A tangent touches once.
		cos = math.Copysign(1, cos)
	}
	middle, half := math.Atan2(y, x), math.Acos(cos)
	return []float64{a.parameter(middle - half), a.parameter(middle + half)}
}

func (a arc) part(from, to float64) curve {
	if from == 0 && to == 1 {
		return a
	}
	return newArc(a.plane, a.centre, a.radii, a.angle(from), a.angle(to)-a.angle(from))
}

// A sphere's parameters are height and longitude, which by Archimedes' theorem spread points evenly.
type sphere struct {
	space  [3]int
	centre [3]float64
	radius float64
}

func (s sphere) axes() []int    { return s.space[:] }
func (s sphere) dimension() int { return 2 }
func (s sphere) closed() bool   { return true }

func (s sphere) bounds(i int) (lo, hi float64) { return s.centre[i] - s.radius, s.centre[i] + s.radius }

func (s sphere) place(u, point []float64) {
	sin, cos := math.Sincos(2 * math.Pi * u[1])
	ring := 2 * math.Sqrt(u[0]*(1-u[0]))
	for i, x := range [3]float64{ring * cos, ring * sin, 2*u[0] - 1} {
		point[s.space[i]] = s.centre[i] + s.radius*x
	}
}

func (s sphere) locate(point, _, u []float64) {
	x, y, z := point[s.space[0]]-s.centre[0], point[s.space[1]]-s.centre[1], point[s.space[2]]-s.centre[2]
	u[0] = (1 + math.Cos(math.Atan2(math.Hypot(x, y), z))) / 2
	u[1] = math.Mod(math.Atan2(y, x)/(2*math.Pi)+1, 1)
}

// size uses Thomsen's formula for the area of an ellipsoid: exact for a sphere, and within 1.1 % otherwise.
func (s sphere) size(scale []float64) float64 {
	const power = 1.6075
	mean := 0.0
	for i, axis := range s.space {
		mean += math.Pow(scale[axis]*scale[s.space[(i+1)%3]], power) / 3
	}
	return 4 * math.Pi * s.radius * s.radius * math.Pow(mean, 1/power)
}

// slice returns the circle where the i-th axis has the value, whose radius may be 0.
func (s sphere) slice(i int, value float64) arc {
	j, k := (i+1)%3, (i+2)%3
	height := value - s.centre[i]
	radius := math.Sqrt(max(0, s.radius*s.radius-height*height))
	return newArc([2]int{s.space[j], s.space[k]}, [2]float64{s.centre[j], s.centre[k]}, [2]float64{radius, radius}, 0, 2*math.Pi)
}

// meeting returns the range, along the i-th axis, of the circle that two spheres share, if there is one.
func (s sphere) meeting(other sphere, i int) []float64 {
	distance := floats.Distance(s.centre[:], other.centre[:], 2)
	if distance >= s.radius+other.radius || distance <= math.Abs(s.radius-other.radius) {
		return nil
	}
	along := (distance*distance + s.radius*s.radius - other.radius*other.radius) / (2 * distance)
	cos := (other.centre[i] - s.centre[i]) / distance
	middle, half := s.centre[i]+along*cos, math.Sqrt(max(0, (s.radius*s.radius-along*along)*(1-cos*cos)))
	return []float64{middle - half, middle + half}
}
