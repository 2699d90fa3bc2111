package onnx

import (
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
)

// A network makes the tensors of a network's nodes, and of their derivatives, as they are asked for.
type network struct {
	nn.Network
	*writer
	shapes         []nn.Shape
	weights        []float64
	matrices       map[int]*tensor // by node
	linear, active map[channel]*tensor
}

// A channel is one derivative of one node.
type channel struct {
	node  int
	along string
}

func channelOf(node int, along []string) channel { return channel{node, strings.Join(along, ",")} }

func (w *writer) newNetwork(n nn.Network, weights []float64) *network {
	return &network{n, w, n.Shapes(), weights, map[int]*tensor{}, map[channel]*tensor{}, map[channel]*tensor{}}
}

// node returns a derivative of the inputs, or of a layer's result.
func (n *network) node(i int, along []string) *tensor {
	key := channelOf(i, along)
	if n.active[key] != nil {
		return n.active[key]
	}
	switch {
	case i == 0:
		inputs := make([]diff.Expr, len(n.Inputs))
		for j, input := range n.Inputs {
			inputs[j] = diff.D(input, along...)
		}
		n.active[key] = n.matrix(n.lower(n.coordinate, inputs...))
	case n.Layers[i-1].Width == 0:
		var terms []*tensor
		for _, from := range n.Layers[i-1].From {
			terms = append(terms, n.node(from, along))
		}
		n.active[key] = n.apply("Sum", terms...)
	default:
		chained := diff.D(activate(n.Layers[i-1].Activation, diff.Field("z")), along...)
		n.active[key] = n.lower(func(z diff.Expr) *tensor { return n.dense(i, z.Along()) }, chained)[0]
	}
	return n.active[key]
}

// dense returns a derivative of a layer's units before their activation. Only the value has the biases.
func (n *network) dense(i int, along []string) *tensor {
	key, shape := channelOf(i, along), n.shapes[i]
	if n.linear[key] != nil {
		return n.linear[key]
	}
	if n.matrices[i] == nil {
		n.matrices[i] = n.array(n.weights[shape.Weights:shape.Biases], shape.Width, shape.Sources)
	}
	operands := []*tensor{n.node(n.Layers[i-1].From[0], along), n.matrices[i]}
	if len(along) == 0 {
		operands = append(operands, n.array(n.weights[shape.Biases:shape.End()], shape.Width))
	}
	n.linear[key] = n.applyWith("Gemm", attribute{"transB", 1}, operands...)
	return n.linear[key]
}
