package solvers

import (
	"slices"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// integral surrounds each point with the nodes of a quadrature rule, which share its time and inputs.
type integral struct {
	*problem.Quadrature
	freedom int // the dimensions of its place that it does not integrate over
}

func newIntegral(system *problem.System, term problem.Term) *integral {
	g := &integral{Quadrature: term.Quadrature}
	probes := term.Region.Sample(16, 0, 0).Coordinates
	for axis := range system.Coordinates {
		if !slices.Contains(g.Axes, axis) && slices.Min(probes[axis]) < slices.Max(probes[axis]) {
			g.freedom++
		}
	}
	return g
}

func (g *integral) size() int { return len(g.Weights) }

func (g *integral) surround(nodes, centres columns) columns {
	size, axes := g.size(), len(g.Points.Coordinates)
	nodes = nodes.resize(len(centres)+2, centres.len()*size)
	for i := range centres.len() {
		for j, centre := range centres {
			switch column := nodes[j][i*size:][:size]; {
			case slices.Contains(g.Axes, j):
				copy(column, g.Points.Coordinates[j])
			case j >= axes:
				copy(column, g.Points.Normals[j-axes])
			default:
				for k := range column {
					column[k] = centre[i]
				}
			}
		}
		copy(nodes[len(centres)][i*size:], g.Weights)
		isCentre := nodes[len(centres)+1][i*size:][:size]
		clear(isCentre)
		isCentre[0] = 1
	}
	return nodes
}
