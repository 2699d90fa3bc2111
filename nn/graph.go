package nn

import (
	"math"
	"math/rand/v2"

	"github.com/jetpinn/jetpinn/diff"
)

// Graph is a family of functions: networks, scalar parameters, and the expressions that make fields of them.
// Its weights are one vector: each network's in turn, then the parameters.
type Graph struct {
	Networks []Network
	// Parameters names the scalars that are trained with the networks. Expressions read them as variables.
	Parameters []string
	// Outputs gives each of the user's fields and unknowns, as a diff.Field or diff.Variable,
	// in terms of the coordinates, the networks' outputs and the parameters. Scaling lives here.
	Outputs map[diff.Expr]diff.Expr
	// Inner gives, for a field that a problem's [output] has wrapped, the scaled value inside. Only further training reads it.
	Inner map[diff.Expr]diff.Expr
}

// Offset returns where the weights of network i start. The parameters start at Offset(len(g.Networks)).
func (g *Graph) Offset(i int) int {
	offset := 0
	for _, network := range g.Networks[:i] {
		offset += network.Size()
	}
	return offset
}

// Size returns the number of weights.
func (g *Graph) Size() int { return g.Offset(len(g.Networks)) + len(g.Parameters) }

// Xavier draws the network's weights uniformly from ±√(6/(fan-in + fan-out)) and zeroes its biases
// (Glorot and Bengio, 2010).
func (n *Network) Xavier(weights []float64, random *rand.Rand) {
	for _, shape := range n.Shapes() {
		bound := math.Sqrt(6 / float64(shape.Sources+shape.Width))
		for i := shape.Weights; i < shape.Biases; i++ {
			weights[i] = bound * (2*random.Float64() - 1)
		}
		clear(weights[shape.Biases:shape.End()])
	}
}
