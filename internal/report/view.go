package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const (
	// mostStops is the number of separate values of a coordinate, as in "n = 1 | n = 2", that are shown.
	mostStops = 4
	// probes is the number of points from which a region's extent is judged.
	probes = 256
	// slimmest is the ratio of sides up to which space is drawn in true proportions.
	slimmest = 12
)

// A view is the part of the domain on which a quantity is shown.
type view struct {
	system *problem.System
	// regions are joined. With none, the view is the whole domain.
	regions []*geom.Region
	extent  []interval
	// stops lists the values of each coordinate that the regions pin, and is nil for the others.
	stops [][]float64
	// free lists those others: space, then time, then inputs.
	free []int
}

// A cut is a line or a plane through a point, parallel to the axes.
type cut struct {
	label   string
	along   []int
	through []float64
}

func newView(system *problem.System, regions ...*geom.Region) *view {
	v := &view{system: system, regions: regions, stops: make([][]float64, len(system.Coordinates))}
	var samples [][]float64
	for _, r := range regions {
		points := r.Sample(probes, 1, geom.LowDiscrepancy)
		for i := range points.Len() {
			samples = append(samples, points.At(i))
		}
	}
	for i, a := range system.Domain.Axes() {
		extent := interval{a.Min, a.Max}
		if len(samples) > 0 {
			values := make([]float64, len(samples))
			for j, point := range samples {
				values[j] = point[i]
			}
			if levels := levelsOf(values); len(levels) < probes/8 {
				v.stops[i] = evenly(levels, mostStops)
			} else {
				extent = v.reach(samples, i, nothing.including(values...), extent)
			}
		}
		v.extent = append(v.extent, extent)
		if v.stops[i] == nil {
			v.free = append(v.free, i)
		}
	}
	sortAxes(system, v.free)
	return v
}

// reach returns the view's range along an axis. Samples fall short of it, so the outermost are pushed to the edge.
func (v *view) reach(samples [][]float64, axis int, sampled, limits interval) interval {
	extent, inner, outer := sampled, sampled.padded(-0.05), sampled.padded(0.1)
	for _, point := range samples {
		if point[axis] < inner.min {
			extent = extent.including(v.edge(point, axis, max(outer.min, limits.min)))
		} else if point[axis] > inner.max {
			extent = extent.including(v.edge(point, axis, min(outer.max, limits.max)))
		}
	}
	return extent
}

// edge returns how far a point can move towards a goal along an axis and stay in the view.
func (v *view) edge(from []float64, axis int, goal float64) float64 {
	point, inside, outside := slices.Clone(from), from[axis], goal
	point[axis] = goal
	for step := 0; step < 20 && inside != goal; step++ {
		if v.contains(point) {
			inside = point[axis]
		} else {
			outside = point[axis]
		}
		point[axis] = (inside + outside) / 2
	}
	return inside
}

// levelsOf returns the distinct values, in order.
func levelsOf(values []float64) []float64 {
	levels := slices.Clone(values)
	slices.Sort(levels)
	return slices.Compact(levels)
}

// evenly returns at most n of the items, evenly spaced, with the first and the last among them.
func evenly[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(n-1)]
	}
	return kept
}

// sortAxes puts space first, then time, then inputs.
func sortAxes(system *problem.System, axes []int) {
	rank := func(axis int) int {
		switch c := system.Coordinates[axis]; {
		case c.Space:
			return 0
		case c.Input:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
}

func (v *view) contains(point []float64) bool {
	if len(v.regions) == 0 {
		return v.system.Domain.Contains(point)
	}
	return slices.ContainsFunc(v.regions, func(r *geom.Region) bool { return r.Contains(point) })
}

// curved reports whether the view is thinner than its free axes, as a circle is, so that cuts would miss it.
func (v *view) curved() bool { return len(v.regions) > 0 && v.regions[0].Dimension() < len(v.free) }

func (v *view) isSpace(nth int) bool {
	return nth < len(v.free) && v.system.Coordinates[v.free[nth]].Space
}

// planes returns the cuts on which to draw maps, or none if the view has fewer than two axes of space and time.
func (v *view) planes() []cut {
	switch {
	case v.isSpace(2):
		x, y, z := v.free[0], v.free[1], v.free[2]
		return []cut{v.middle(x, y), v.middle(x, z), v.middle(y, z)}
	case v.isSpace(1):
		return v.cuts([]int{v.free[0], v.free[1]}, 3, 3)
	case len(v.free) > 1 && !v.system.Coordinates[v.free[1]].Input:
		return v.cuts([]int{v.free[1], v.free[0]}, 3, 3)
	}
	return nil
}

// others returns the axes, apart from those given, along which the view has more than one value.
func (v *view) others(along []int) (axes []int) {
	for axis, stops := range v.stops {
		if len(stops) != 1 && !slices.Contains(along, axis) {
			axes = append(axes, axis)
		}
	}
	sortAxes(v.system, axes)
	return axes
}

// steps returns about n values of a coordinate.
func (v *view) steps(axis, n int) []float64 {
	if v.stops[axis] != nil {
		return v.stops[axis]
	}
	return spaced(v.extent[axis], n)
}

func spaced(span interval, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = span.at(float64(i) / float64(n-1))
	}
	return values
}

// middle returns the cut through the middle of the view, at its last time.
func (v *view) middle(along ...int) cut {
	through := make([]float64, len(v.extent))
	for axis, c := range v.system.Coordinates {
		steps := v.steps(axis, 3)
		through[axis] = steps[len(steps)/2]
		if !c.Space && !c.Input {
			through[axis] = steps[len(steps)-1]
		}
	}
	return v.cutThrough(through, along)
}

func (v *view) cutThrough(point []float64, along []int) cut {
	return cut{describe(v.system, point, v.others(along)), along, point}
}

// cuts returns parallel cuts, at counts[i] steps of the i-th other axis. The first of those changes fastest.
func (v *view) cuts(along []int, counts ...int) []cut {
	cuts, others := []cut{v.middle(along...)}, v.others(along)
	for i, axis := range others[:min(len(others), len(counts))] {
		var moved []cut
		for _, value := range v.steps(axis, counts[i]) {
			for _, c := range cuts {
				point := slices.Clone(c.through)
				point[axis] = value
				moved = append(moved, v.cutThrough(point, along))
			}
		}
		cuts = moved
	}
	return cuts
}

// describe writes some coordinates of a point, as in "t = 12, n = 14000".
func describe(system *problem.System, point []float64, axes []int) string {
	parts := make([]string, len(axes))
	for i, axis := range axes {
		c := system.Coordinates[axis]
		// Far from the origin, it takes more digits to tell values apart.
		digits := 4
		for size := max(c.Max, -c.Min); size > 10*(c.Max-c.Min) && digits < 15; size /= 10 {
			digits++
		}
		parts[i] = c.Name + " = " + number(digits, point[axis])
	}
	return strings.Join(parts, ", ")
}

func (v *view) axis(index int) axis {
	return axis{label: v.system.Coordinates[index].Name, interval: v.extent[index]}
}

// plane returns a panel with an empty grid of about that many cells. Two space axes have their true
// proportions, unless that would leave a sliver.
func (v *view) plane(x, y, cells int) panel {
	p := panel{x: v.axis(x), y: v.axis(y)}
	shape := 0.75
	if v.system.Coordinates[x].Space && v.system.Coordinates[y].Space {
		p.aspect = min(max(p.y.length()/p.x.length(), 1.0/slimmest), slimmest)
		shape = p.aspect
	}
	columns := max(int(math.Sqrt(float64(cells)/shape)), 1)
	p.grid = &grid{columns: columns, rows: max(cells/columns, 1)}
	return p
}
