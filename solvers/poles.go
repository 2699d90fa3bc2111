package solvers

import (
	"cmp"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// A solution is often singular at a corner, where values jump, the kind of condition changes or the boundary turns
// inwards, and it is nearly so about a small hole or source. No smooth network fits that, and in trying it spoils the rest.
// Such a point is made the pole of polar coordinates: the networks get the direction and distance from it as inputs,
// points gather about it, and derivatives count for less close by, where they are bound to be large.

// pole is a point in the plane of two coordinates.
type pole struct {
	axes [2]int
	at   [2]float64
	// unit is the length along each axis that distances are measured in, and radius that of the hole, or 0 at a corner.
	unit   [2]float64
	radius float64
	// filled is set if that is the radius of a narrow source, and not of a hole.
	filled bool
	// diffusive is set if the second axis is time, and counts as the square of a distance.
	diffusive bool
}

// thinnest is the least distance that matters on a line, where a pole is an end with a thin layer.
const thinnest = 1e-5

// onLine reports whether the problem has a single coordinate, which is then both of the pole's axes.
func (p pole) onLine() bool { return p.axes[0] == p.axes[1] }

// newPole returns a pole at the origin of the problem's plane: its two axes of space, one of space and time, or its only one.
func newPole(system *problem.System) (p pole, ok bool) {
	var axes []int
	for axis, c := range system.Coordinates {
		if c.Space {
			axes = append(axes, axis)
		}
	}
	if time := timeAxis(system); len(axes) == 1 && time >= 0 {
		axes = append(axes, time)
	}
	if len(system.Coordinates) == 1 {
		axes = []int{0, 0}
	}
	if len(axes) != 2 || system.Coordinates[axes[0]].Periodic || system.Coordinates[axes[1]].Periodic {
		return p, false
	}
	first, second := system.Coordinates[axes[0]], system.Coordinates[axes[1]]
	p = pole{axes: [2]int(axes), unit: [2]float64{lengthOf(first), lengthOf(second)}, diffusive: first.Space && second.IsTime() && diffuses(system)}
	if second.Space {
		p.unit[0] = min(p.unit[0], p.unit[1])
		p.unit[1] = p.unit[0]
	}
	return p, true
}

// diffuses reports whether the equations are of higher order in space than in time.
func diffuses(system *problem.System) bool {
	time := system.Coordinates[timeAxis(system)].Name
	var inTime, inAll int
	for _, term := range system.Equations {
		for _, r := range term.Relations {
			for _, jet := range diff.Find(diff.KindField, r.Left, r.Right) {
				others := slices.DeleteFunc(slices.Clone(jet.Along()), func(name string) bool { return name == time })
				inTime, inAll = max(inTime, len(jet.Along())-len(others)), max(inAll, len(jet.Along()))
			}
		}
	}
	return inAll > inTime
}

// smallHoles returns a pole for each hole that is small beside the domain, unless there are too many to pay for.
func smallHoles(system *problem.System) (poles []pole) {
	const small, most = 0.25, 8
	p, ok := newPole(system)
	if !ok || p.onLine() || !system.Coordinates[p.axes[1]].Space {
		return nil
	}
	lows, highs := system.Domain.Holes()
	for i, lo := range lows {
		hi := highs[i]
		p.at, p.radius = [2]float64{(lo[0] + hi[0]) / 2, (lo[1] + hi[1]) / 2}, max(hi[0]-lo[0], hi[1]-lo[1])/2/p.unit[0]
		if p.radius < small {
			poles = append(poles, p)
		}
	}
	if len(poles) > most {
		return nil
	}
	return poles
}

// spotPoles returns a pole for each equation whose spots lie close together in space.
func spotPoles(system *problem.System, sources []*source) (poles []pole) {
	const small = 0.05
	p, ok := newPole(system)
	for _, s := range sources {
		if !ok || s.kind != Equation || s.spots == nil || !system.Coordinates[p.axes[1]].Space {
			continue
		}
		p.radius, p.filled = thinnest, true
		for i, axis := range p.axes {
			mean, spread := meanAndSpread(s.spots[axis])
			p.at[i], p.radius = mean, max(p.radius, 2*spread/p.unit[i])
		}
		if p.radius < small {
			poles = append(poles, p)
		}
	}
	return poles
}

// polar returns the squared distance from the pole, and the direction from it.
func (p pole) polar(system *problem.System) (squared diff.Expr, direction []diff.Expr) {
	along := func(i int) diff.Expr {
		return diff.Scale(1/p.unit[i], diff.Sub(diff.Coordinate(system.Coordinates[p.axes[i]].Name), diff.Const(p.at[i])))
	}
	x, y := along(0), along(1)
	xx, yy := diff.Mul(x, x), diff.Mul(y, y)
	core := 1e-6 * p.radius // Inside a hole there is no solution, but a prediction there should still be a number.
	if p.filled {
		core = p.radius
	}
	if p.onLine() {
		squared = diff.Add(xx, diff.Const(square(max(core, thinnest))))
		if p.filled {
			direction = append(direction, diff.Div(x, power(squared, 0.5)))
		}
		return squared, direction
	}
	if p.diffusive {
		squared = power(diff.Add(diff.Mul(xx, xx), yy), 0.5)
		return squared, []diff.Expr{diff.Div(x, power(squared, 0.5)), diff.Div(y, squared)}
	}
	squared = diff.Add(xx, yy, diff.Const(core*core))
	return squared, []diff.Expr{diff.Div(x, power(squared, 0.5)), diff.Div(y, power(squared, 0.5))}
}

func power(e diff.Expr, exponent float64) diff.Expr {
	return diff.Apply(kernels.OpPow, e, diff.Const(exponent))
}

// farness grows from 0 at the pole, as the distance does, to nearly 1.
func (p pole) farness(system *problem.System) diff.Expr {
	const reach = 0.5
	squared, _ := p.polar(system)
	return power(diff.Div(squared, diff.Add(squared, diff.Const(reach*reach))), 0.5)
}

// features returns the inputs that the pole gives a network.
func (p pole) features(system *problem.System) []diff.Expr {
	const size = 0.3
	squared, direction := p.polar(system)
	features := []diff.Expr{diff.Scale(size, power(p.farness(system), 0.5))}
	if p.radius > 0 || p.onLine() {
		features[0] = diff.Scale(-0.5/math.Log(max(p.radius, thinnest)), diff.Apply(kernels.OpLog, squared))
	}
	for _, e := range direction {
		features = append(features, diff.Scale(size, e))
	}
	return features
}

// softening returns the factor that keeps a derivative of that order finite near the poles. On a line
// it stops at the first power, or the loss would not see a jump.
func softening(system *problem.System, poles []pole, order int) diff.Expr {
	factor := diff.Const(1)
	for _, p := range poles {
		exponent := float64(order)
		if p.onLine() {
			exponent = min(exponent, 0.5)
		}
		factor = diff.Mul(factor, power(p.farness(system), exponent))
	}
	return factor
}

// draw moves a point towards the pole, to a distance whose logarithm is a share of the way to the least that matters.
func (p pole) draw(point []float64, share float64) {
	const closest = 0.01 // to a corner, where a pressure may be beyond any network
	factor := math.Pow(cmp.Or(p.radius/2, closest), share)
	if p.onLine() {
		point[0] = p.at[0] + math.Pow(max(thinnest, p.radius)/10, share)*(point[0]-p.at[0])
		return
	}
	point[p.axes[0]] = p.at[0] + factor*(point[p.axes[0]]-p.at[0])
	if p.diffusive {
		factor *= factor
	}
	point[p.axes[1]] = p.at[1] + factor*(point[p.axes[1]]-p.at[1])
}
