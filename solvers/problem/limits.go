package problem

import (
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
	maxRounds    = 1000
	maxMembers   = 100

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

func (n NamedNetwork) key() key {
	if n.Name == mainNetwork {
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
