package problem

import (
	"cmp"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
)

// Completed returns the settings with the layers, paths and heads filled in, and that width where they give none.
func (n Network) Completed(width int) Network {
	const depth = 4
	if n.Hidden == nil {
		n.Hidden = slices.Repeat([]int{width}, depth)
	}
	if n.Paths == nil {
		n.Paths = []int{1, 4, 16}
	}
	if n.HeadHidden == nil {
		n.HeadHidden = n.Hidden
	}
	if n.Heads == nil {
		n.Heads = slices.Collect(slices.Chunk(n.Fields, 1))
	}
	return n
}

// Size is how large networks are.
type Size struct{ Layers, Units, Weights int64 }

// dense adds a chain of layers, as often as there are copies, and returns the last width.
func (s *Size) dense(copies, from int, widths ...int) int {
	for _, width := range widths {
		units := int64(copies) * int64(width)
		s.Layers, s.Units, s.Weights, from = s.Layers+int64(copies), s.Units+units, s.Weights+units*int64(from+1), width
	}
	return from
}

// LeastSize returns a network's size with an input for each coordinate and feature, and a width of 1 where that is left to the solver.
// It builds nothing, so it is safe to ask of any settings.
func (n NamedNetwork) LeastSize(coordinates int) (size Size) {
	s, inputs := n.Completed(1), coordinates+len(n.Inputs)
	switch s.Kind {
	case "residual":
		width := size.dense(1, inputs, s.Hidden[len(s.Hidden)-1])
		for _, blocks := range s.Paths {
			size.dense(blocks, width, s.Hidden...)
			size.Layers += int64(blocks) // each ends in a sum
		}
		size.Layers += int64(min(1, len(s.Paths)-1))
		size.dense(1, width, len(s.Fields))
	case "multihead":
		trunk := size.dense(1, inputs, s.Hidden...)
		for _, head := range s.Heads {
			size.dense(1, size.dense(1, trunk, s.HeadHidden...), len(head))
		}
	default:
		size.dense(1, size.dense(1, inputs, s.Hidden...), len(s.Fields))
	}
	return size
}

// StencilPoints returns the most points that the filter puts behind each point of an equation.
func (s *System) StencilPoints() int {
	points := 1
	if s.Filter.Kind != "none" {
		for range len(s.Filter.Spacing) + len(s.Filter.Auto) {
			points *= s.Filter.Stencil().Points
		}
	}
	return points
}

// EvaluatedPoints returns at how many points the counts that a stage states have the networks evaluated, and the setting that asks for most.
func (s *System) EvaluatedPoints(stage Stage) (points int64, setting string) {
	nodes := 1
	for _, term := range s.Conditions {
		if q := term.Quadrature; q != nil && len(q.Axes) < len(s.Coordinates) {
			nodes = max(nodes, len(q.Weights))
		}
	}
	interior, setting := cmp.Or(stage.Points, s.Train.Points), "points"
	if batch := cmp.Or(stage.Batch, s.Train.Batch); batch > interior {
		interior, setting = batch, "batch"
	}
	equations := int64(interior) * int64(len(s.Equations)) * int64(s.StencilPoints())
	conditions := int64(cmp.Or(stage.BoundaryPoints, s.Train.BoundaryPoints)) * int64(nodes)
	if conditions > equations {
		setting = "boundary_points"
	}
	return equations + conditions, setting
}

// Derivatives lists the distinct derivatives that the relations and observations take of any field, as their coordinates.
func (s *System) Derivatives() [][]string {
	var exprs []diff.Expr
	for _, term := range slices.Concat(s.Equations, s.Conditions) {
		for _, r := range term.Relations {
			exprs = append(exprs, r.Left, r.Right)
		}
	}
	for _, set := range slices.Concat(s.Data, s.Tests) {
		for _, o := range set.Observed {
			exprs = append(exprs, o.Expr)
		}
	}
	for _, truth := range s.Exact {
		exprs = append(exprs, truth.Expr)
	}
	var all [][]string
	for _, field := range diff.Find(diff.KindField, exprs...) {
		all = append(all, field.Along())
	}
	slices.SortFunc(all, slices.Compare)
	return slices.CompactFunc(all, slices.Equal)
}
