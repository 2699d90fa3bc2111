package nn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// Limits on a network, which also bound what a model file can ask for.
const (
	MaxWidth  = 4096
	MaxLayers = 1024
)

// Network is a small graph of layers. Node 0 is the inputs, and node i the result of Layers[i-1].
type Network struct {
	Name string
	// Inputs are expressions of the coordinates and the graph's parameters, such as a scaled coordinate or a periodic feature.
	Inputs []diff.Expr
	Layers []Layer
}

// Layer is a dense layer on one earlier node or, if Width is 0, the sum of several.
type Layer struct {
	From  []int `json:"from"`
	Width int   `json:"width,omitempty"`
	// Activation is "sigmoid", "swish", "tanh" or "sin", or empty for none.
	Activation string `json:"activation,omitempty"`
	// Outputs names the units of a final layer. Expressions read them as fields.
	Outputs []string `json:"outputs,omitempty"`
}

// Dense appends a layer for each width, in a chain from the node given, and returns the last node.
func (n *Network) Dense(from int, activation string, widths ...int) int {
	for _, width := range widths {
		n.Layers = append(n.Layers, Layer{From: []int{from}, Width: width, Activation: activation})
		from = len(n.Layers)
	}
	return from
}

// Sum appends the sum of nodes of one width, and returns its node.
func (n *Network) Sum(from ...int) int {
	if len(from) == 1 {
		return from[0]
	}
	n.Layers = append(n.Layers, Layer{From: from})
	return len(n.Layers)
}

// Output appends a linear layer with a unit for each name.
func (n *Network) Output(from int, names ...string) {
	n.Layers = append(n.Layers, Layer{From: []int{from}, Width: len(names), Outputs: names})
}

// Outputs returns the names of the network's outputs.
func (n *Network) Outputs() []string {
	var names []string
	for _, layer := range n.Layers {
		names = append(names, layer.Outputs...)
	}
	return names
}

// Shape describes a node: the inputs, or a layer's result.
type Shape struct {
	Width int
	// Sources is the width of a dense layer's source, and 0 for other nodes.
	Sources int
	// Weights is where a dense layer's Width × Sources row-major matrix starts among the network's weights,
	// and Biases where its biases follow it.
	Weights, Biases int
}

// End returns where the weights of the next dense layer start.
func (s Shape) End() int {
	if s.Sources == 0 {
		return s.Biases
	}
	return s.Biases + s.Width
}

// Shapes returns the shape of each node.
func (n *Network) Shapes() []Shape {
	shapes := []Shape{{Width: len(n.Inputs)}}
	for i, layer := range n.Layers {
		start, source := shapes[i].End(), shapes[layer.From[0]].Width
		if layer.Width == 0 {
			shapes = append(shapes, Shape{source, 0, start, start})
		} else {
			shapes = append(shapes, Shape{layer.Width, source, start, start + layer.Width*source})
		}
	}
	return shapes
}

// Size returns the number of weights, biases included.
func (n *Network) Size() int { return n.Shapes()[len(n.Layers)].End() }

func (n *Network) validate() error {
	if len(n.Inputs) == 0 || len(n.Inputs) > MaxWidth || len(n.Layers) > MaxLayers {
		return fmt.Errorf("it must have 1 to %d inputs and at most %d layers", MaxWidth, MaxLayers)
	}
	if slices.ContainsFunc(n.Inputs, func(e diff.Expr) bool {
		return e.Has(diff.KindField | diff.KindNormal | diff.KindBar)
	}) {
		return errors.New("its inputs may hold only coordinates and parameters")
	}
	widths, summed := []int{len(n.Inputs)}, 0
	for i, layer := range n.Layers {
		if len(layer.From) == 0 || len(layer.From) > MaxLayers ||
			slices.ContainsFunc(layer.From, func(from int) bool { return from < 0 || from > i || from > 0 && n.Layers[from-1].Outputs != nil }) {
			return fmt.Errorf("layer %d must read earlier nodes that are not outputs", i+1)
		}
		width := layer.Width
		_, known := kernels.ParseActivation(layer.Activation)
		ok := len(layer.From) == 1 && width > 0 && width <= MaxWidth && (known || layer.Activation == "") &&
			(layer.Outputs == nil || len(layer.Outputs) == width)
		if width == 0 {
			width = widths[layer.From[0]]
			summed += width
			ok = len(layer.From) > 1 && layer.Activation == "" && layer.Outputs == nil &&
				!slices.ContainsFunc(layer.From, func(from int) bool { return widths[from] != width })
		}
		if !ok {
			return fmt.Errorf("layer %d is neither a dense layer nor a sum of several nodes of one width", i+1)
		}
		widths = append(widths, width)
	}
	// Sums take memory but no room in a file, so a small file could otherwise ask for gigabytes.
	if summed > n.Size() {
		return errors.New("its sums have more units than it has weights")
	}
	return nil
}
