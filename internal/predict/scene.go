package predict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
)

const (
	none      = -1
	maxFrames = 10_000
)

// A scene is a grid laid out in VTK's three dimensions and in time. Its nodes come in VTK's order.
type scene struct {
	Grid
	along [3]int // the coordinate along each of X, Y and Z, or none
	time  int    // the coordinate that has a file for each node, or none
}

// arrange shows the coordinates that vary. Time makes a series, unless nothing else varies.
func arrange(axes []diff.Axis, g Grid) (scene, error) {
	s := scene{Grid: Grid{nodes: g.nodes}, time: none}
	var varying, fixed []int
	for i := range axes {
		if g.varies(i) {
			varying = append(varying, i)
		} else {
			fixed = append(fixed, i)
		}
	}
	if i := slices.IndexFunc(varying, func(i int) bool { return axes[i].Name == "t" }); i >= 0 && len(varying) > 1 {
		s.time = varying[i]
		varying, s.order = slices.Delete(varying, i, i+1), []int{s.time}
		if frames := len(g.nodes[s.time]); frames > maxFrames {
			return s, fmt.Errorf("VTK takes a file for each time, and %d is over the limit of %d; NPZ has no such limit", frames, maxFrames)
		}
	}
	if len(varying) > len(s.along) {
		return s, fmt.Errorf("VTK has three dimensions and time, but %d coordinates besides time have several nodes; give some one value, or use NPZ", len(varying))
	}
	// A slice of space keeps its position.
	s.along = place(axes, append(varying, slices.DeleteFunc(slices.Clone(fixed), func(i int) bool { return !axes[i].Space })...))
	for _, i := range slices.Backward(s.along[:]) {
		if i != none && g.varies(i) {
			s.order = append(s.order, i)
		}
	}
	s.order = append(s.order, fixed...)
	return s, nil
}

// place gives the first three of some coordinates a dimension each: x, y and z their own, and others what is left.
func place(axes []diff.Axis, shown []int) [3]int {
	along := [3]int{none, none, none}
	var others []int
	for _, i := range shown[:min(len(shown), len(along))] {
		if own := slices.Index([]string{"x", "y", "z"}, axes[i].Name); own >= 0 {
			along[own] = i
		} else {
			others = append(others, i)
		}
	}
	for _, i := range others {
		along[slices.Index(along[:], none)] = i
	}
	return along
}

// title says which coordinate lies along each dimension.
func title(axes []diff.Axis, along [3]int) string {
	var parts []string
	for dimension, i := range along {
		if i != none {
			parts = append(parts, fmt.Sprintf("%c is %.60s", 'X'+dimension, axes[i].Name))
		}
	}
	return "jetpinn: " + strings.Join(parts, ", ")
}
