package problem

import (
	"cmp"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
)

// Limits on the size of a problem, far above real use. docs/limits.md states them all.
const (
	maxFields    = 256
	maxUnknowns  = 1000
	maxRelations = 1000
	maxPlaces    = 256
	maxShapes    = 1000
	maxSets      = 256 // of [[data]], [[test]] and [points] together
	maxFeatures  = 1000
	maxStages    = 1000

	maxWeights    = 100_000_000 // of all networks and members, which a model file then holds
	maxEvaluated  = 200_000_000 // points with their stencils or nodes, of all members
	maxDataValues = 32 << 20    // that are kept, of all sets
)

// checkCounts refuses a problem with too many of anything, before any of it is read.
func (c *compiler) checkCounts() error {
	p := c.problem
	relations, features := 0, len(p.Network.Features)
	for _, rule := range slices.Concat(p.Equations, p.Conditions) {
		relations += len(rule.Relations)
	}
	for _, network := range p.Networks {
		features += len(network.Features)
	}
	for _, limit := range []struct {
		at          key
		what        string
		count, most int
	}{
		{"fields", "fields", len(p.Fields), maxFields},
		{"unknowns", "unknowns", len(p.Unknowns), maxUnknowns},
		{"conditions", "places with equations or conditions", len(p.Equations) + len(p.Conditions), maxPlaces},
		{"equations", "equations and conditions", relations, maxRelations},
		{"shapes", "named shapes", len(p.Shapes), maxShapes},
		{"data", "sets of data, tests and points", len(p.Data) + len(p.Tests) + len(p.Points), maxSets},
		{"network.features", "features", features, maxFeatures},
		{"train.stages", "stages", len(p.Train.Stages), maxStages},
	} {
		if limit.count > limit.most {
			return c.errorf(limit.at, "there are %d %s, and the limit is %d", limit.count, limit.what, limit.most)
		}
	}
	return nil
}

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

func (n NamedNetwork) key() key {
	if n.Name == "main" {
		return "network"
	}
	return key("networks").child(n.Name)
}

func (c *compiler) checkNetworkSizes() error {
	members, weights := int64(max(1, c.system.Train.Ensemble)), int64(0)
	for _, n := range c.system.Networks {
		size, k := n.LeastSize(len(c.system.Coordinates)), n.key().child("hidden")
		if size.Layers > nn.MaxLayers {
			return c.errorf(k, "the network has %d layers with its paths or heads, and the limit is %d", size.Layers, nn.MaxLayers)
		}
		if weights += members * size.Weights; weights > maxWeights {
			return c.errorf(k, "that makes %d weights over all networks and members, and the limit is %d", weights, maxWeights)
		}
	}
	return nil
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

func (c *compiler) checkPointCounts() error {
	train := c.system.Train
	for i, stage := range slices.Concat([]Stage{train.Stage}, train.Stages) {
		k := key("train")
		if i > 0 {
			k = k.child("stages").item(i - 1)
		}
		points, setting := c.system.EvaluatedPoints(stage)
		if points *= int64(max(1, train.Ensemble)); points > maxEvaluated {
			return c.errorf(k.child(setting), "that makes %d points with every place, stencil, integral and member, and the limit is %d", points, maxEvaluated)
		}
	}
	return nil
}

// keep counts the values that a set of data or points is about to keep.
func (c *compiler) keep(k key, rows, columns int) error {
	if c.kept += int64(rows) * int64(columns); c.kept > maxDataValues {
		return c.errorf(k, "the sets of data, tests and points hold more than the limit of %d values in all; keep fewer rows with where or sample", maxDataValues)
	}
	return nil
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

// checkCarried refuses an output or a feature whose derivatives, which only the solver takes, would be too large.
func (c *compiler) checkCarried() error {
	derivatives, work := c.system.Derivatives(), 0
	check := func(k key, e diff.Expr) error {
		for _, along := range derivatives {
			d := e
			for _, coordinate := range along {
				d = diff.D(d, coordinate)
				parts := diff.Operations(d)
				if work += parts; parts > diff.MaxParts || work > diff.MaxWork {
					return c.errorf(k, "the derivatives that the relations need of this have more than %d operations, or %d with those of other outputs and features",
						diff.MaxParts, diff.MaxWork)
				}
			}
		}
		return nil
	}
	for _, field := range c.system.Fields {
		if err := check(key("output").child(field.Name), field.Output); err != nil {
			return err
		}
	}
	for _, n := range c.system.Networks {
		for i, feature := range n.Inputs {
			if err := check(n.key().child("features").item(i), feature); err != nil {
				return err
			}
		}
	}
	return nil
}
