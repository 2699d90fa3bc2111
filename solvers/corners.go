package solvers

import (
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// A solution is often singular where two conditions meet: their values jump, their kind changes, or the boundary
// turns inwards. No smooth network fits that, and in trying it spoils the rest. A corner that holds much of the
// loss is therefore treated as the origin of polar coordinates: the networks get the direction and distance from it
// as inputs, and residuals that hold derivatives count for less close by, where they are bound to be large.

// corner is a point in the plane of two coordinates.
type corner struct {
	axes [2]int
	at   [2]float64
}

// plane returns the axes that corners lie in: the two of space, or else one of space and time.
func plane(system *problem.System) (axes [2]int, ok bool) {
	var found []int
	for axis, c := range system.Coordinates {
		if c.Space {
			found = append(found, axis)
		}
	}
	if time := timeAxis(system); len(found) == 1 && time >= 0 {
		found = append(found, time)
	}
	if len(found) != 2 || system.Coordinates[found[0]].Periodic || system.Coordinates[found[1]].Periodic {
		return axes, false
	}
	return [2]int(found), true
}

// polar returns the squared distance from the corner, in units of the domain's half-width, and the direction from it.
// Where things diffuse, time counts as the square of a distance.
func (c corner) polar(system *problem.System) (squared diff.Expr, direction []diff.Expr) {
	first, second := system.Coordinates[c.axes[0]], system.Coordinates[c.axes[1]]
	across, along := lengthOf(first), lengthOf(second)
	if second.Space {
		across = min(across, along)
		along = across
	}
	x := diff.Scale(1/across, diff.Sub(diff.Coordinate(first.Name), diff.Const(c.at[0])))
	y := diff.Scale(1/along, diff.Sub(diff.Coordinate(second.Name), diff.Const(c.at[1])))
	xx, yy := diff.Mul(x, x), diff.Mul(y, y)
	if second.Space || !diffuses(system) {
		squared = diff.Add(xx, yy)
		return squared, []diff.Expr{diff.Div(x, root(squared)), diff.Div(y, root(squared))}
	}
	squared = root(diff.Add(diff.Mul(xx, xx), yy))
	return squared, []diff.Expr{diff.Div(x, root(squared)), diff.Div(y, squared)}
}

func root(e diff.Expr) diff.Expr { return diff.Apply(kernels.OpSqrt, e) }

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

// nearness is 0 at the corner, and nearly 1 away from it.
func (c corner) nearness(system *problem.System) diff.Expr {
	squared, _ := c.polar(system)
	reach := knob("reach", 0.5)
	return root(diff.Div(squared, diff.Add(squared, diff.Const(reach*reach))))
}

// features returns the inputs that the corner gives a network.
func (c corner) features(system *problem.System) []diff.Expr {
	_, direction := c.polar(system)
	var features []diff.Expr
	for _, e := range append(direction, diff.Apply(kernels.OpPow, c.nearness(system), diff.Const(knob("rpow", 0.5)))) {
		features = append(features, diff.Scale(knob("camp", 0.3), e))
	}
	return features
}

// soften returns the factor on a relation's residual.
func (f *fit) soften(r *relation) diff.Expr {
	factor := diff.Const(1)
	if order := float64(diff.Order(r.residual)) + knob("soft", -0.5); order > 0 && r.kind != Data {
		for _, c := range f.corners {
			factor = diff.Mul(factor, diff.Apply(kernels.OpPow, c.nearness(f.whole), diff.Const(order)))
		}
	}
	return factor
}

// findCorners adds to the fit's corners those that hold much of its loss, and reports whether there were any.
// A network that is too small can miss anywhere, so a corner must do so twice running, unless this is the last look.
func (f *fit) findCorners(last bool) bool {
	const (
		radius = 0.1 // of the domain's half-width
		share  = 0.1
	)
	axes, ok := plane(f.whole)
	if !ok || f.scales == nil || f.best.loss < knob("cornerloss", 1e-8) {
		return false
	}
	var candidates []corner
	for _, s := range f.sources {
		if s.kind == Condition {
			points := s.region.Corners()
			for i := range points.Len() {
				c := corner{axes, [2]float64{points.Coordinates[axes[0]][i], points.Coordinates[axes[1]][i]}}
				if !slices.ContainsFunc(slices.Concat(f.corners, candidates), c.coincides(f.whole)) {
					candidates = append(candidates, c)
				}
			}
		}
	}
	if candidates == nil {
		return false
	}
	probes, near, total := f.testFeed(f.compile("float64"), 8192, streamCorners), make([]float64, len(candidates)), 0.0
	inwards := make([][2]float64, len(candidates))
	for i, s := range probes.streams {
		if s.kind == Data {
			continue
		}
		sizes := probes.measure(i, f.trial.weights)
		for j, c := range candidates {
			squared, _ := c.polar(f.whole)
			for k, d := range diff.Tabulate(s.leaves, s.points, len(sizes), squared)[0] {
				if d < radius*radius {
					near[j] += sizes[k] / float64(len(sizes))
					inwards[j][0], inwards[j][1] = inwards[j][0]+s.points[axes[0]][k]-c.at[0], inwards[j][1]+s.points[axes[1]][k]-c.at[1]
				}
			}
		}
		mean, _ := meanAndSpread(sizes)
		total += mean
	}
	trace("corners %v %.2g of %.2g", candidates, near, total)
	known, suspects := len(f.corners), f.suspects
	f.suspects = nil
	for j, c := range candidates {
		if near[j] <= share*total {
			continue
		}
		if f.suspects = append(f.suspects, c); last || slices.Contains(suspects, c) {
			// An origin just outside the domain gives the corner itself a direction.
			c.at[0], c.at[1] = c.at[0]-1e-9*inwards[j][0], c.at[1]-1e-9*inwards[j][1]
			f.corners = append(f.corners, c)
		}
	}
	return len(f.corners) > known
}

// coincides returns a test for corners that are the same but for rounding.
func (c corner) coincides(system *problem.System) func(corner) bool {
	return func(other corner) bool {
		return math.Hypot((c.at[0]-other.at[0])/lengthOf(system.Coordinates[c.axes[0]]), (c.at[1]-other.at[1])/lengthOf(system.Coordinates[c.axes[1]])) < 1e-6
	}
}
