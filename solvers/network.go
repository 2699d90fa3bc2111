package solvers

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// trial is a graph with its weights: a candidate for the solution.
type trial struct {
	nn.Graph
	weights []float64
	// placed gives the networks' values and the unknowns, as relations see them, in terms of the graph.
	placed map[diff.Expr]diff.Expr
	// settings are those of each network, with nothing left to choose.
	settings []problem.Network
}

// firstSlope bounds the first layer's weights at the start, unless a smoother start is wanted.
const firstSlope = 3

// newTrial builds and initialises the networks. With no scales, inputs and outputs are left in the user's units.
func (f *fit) newTrial(settings []problem.Network, slope float64) *trial {
	system, random := f.system, f.initial
	inputs, placed, extras := f.frame()
	t := &trial{placed: placed, settings: settings}
	for i, setting := range settings {
		t.Networks = append(t.Networks, buildNetwork(system.Networks[i].Name, inputs[i], setting))
	}
	t.Outputs, t.Inner = map[diff.Expr]diff.Expr{}, map[diff.Expr]diff.Expr{}
	for _, unknown := range system.Unknowns {
		leaf := diff.Variable(unknown.Name)
		t.Parameters, t.Outputs[leaf] = append(t.Parameters, unknown.Name), placed[leaf]
	}
	t.Parameters = append(t.Parameters, extras...)
	for _, field := range system.Fields {
		leaf := diff.Field(field.Name)
		if t.Outputs[leaf] = diff.Substitute(placed, field.Output)[0]; field.Output != leaf {
			t.Inner[leaf] = diff.Substitute(placed, leaf)[0]
		}
	}
	t.weights = make([]float64, t.Size())
	for i := range t.Networks {
		t.Networks[i].Xavier(t.weights[t.Offset(i):], random)
		if settings[i].Init != "xavier" {
			spread(&t.Networks[i], t.weights[t.Offset(i):], slope, random)
		}
	}
	return t
}

// frame returns what surrounds the networks: the inputs of each, a trial's placed, and the parameters that are not unknowns.
func (f *fit) frame() (inputs [][]diff.Expr, placed map[diff.Expr]diff.Expr, extras []string) {
	if f.start != nil {
		return f.startFrame()
	}
	for _, network := range f.system.Networks {
		inputs = append(inputs, f.networkInputs(network))
	}
	placed = map[diff.Expr]diff.Expr{}
	for name, s := range f.scales {
		placed[diff.Field(name)] = diff.Add(diff.Scale(s.scale, diff.Field(name)), diff.Const(s.offset))
	}
	for _, unknown := range f.system.Unknowns {
		placed[diff.Variable(unknown.Name)] = bounded(unknown)
	}
	if f.cycle != nil {
		extras = []string{f.cycle.parameter}
	}
	return inputs, placed, extras
}

// scaledCoordinate runs from −1 to 1, or from −π to π if it is periodic.
func scaledCoordinate(c problem.Coordinate) diff.Expr {
	return diff.Scale(1/lengthOf(c), diff.Sub(diff.Coordinate(c.Name), diff.Const((c.Min+c.Max)/2)))
}

// networkInputs maps each coordinate to [−1, 1], or to a circle if the fields repeat along it, and adds the user's features.
func (f *fit) networkInputs(network problem.NamedNetwork) []diff.Expr {
	const cycleRadius, drift = 0.25, 0.1 // small, so that low harmonics and slow change come first
	var inputs []diff.Expr
	circle := func(radius float64, angle diff.Expr) {
		inputs = append(inputs, diff.Scale(radius, diff.Apply(kernels.OpCos, angle)), diff.Scale(radius, diff.Apply(kernels.OpSin, angle)))
	}
	for axis, c := range f.system.Coordinates {
		switch {
		case c.Periodic:
			circle(f.stretch[axis], scaledCoordinate(c))
		case c.IsTime() && network.Cycle:
			circle(cycleRadius, f.cycle.phase())
		case c.IsTime() && f.cycle != nil && f.cycle.guessed:
			circle(cycleRadius, f.cycle.phase())
			inputs = append(inputs, diff.Scale(drift, scaledCoordinate(c)))
		case f.scales == nil:
			inputs = append(inputs, diff.Coordinate(c.Name))
		default:
			inputs = append(inputs, diff.Scale(f.stretch[axis], scaledCoordinate(c)))
		}
	}
	for _, c := range f.poles {
		inputs = append(inputs, c.features(f.whole)...)
	}
	return append(inputs, network.Inputs...)
}

// bounded returns an unknown in terms of a parameter that starts at 0 and has no bounds.
// Equal steps of the parameter change a large unknown by equal factors.
func bounded(u problem.Parameter) diff.Expr {
	theta, low, high := diff.Variable(u.Name), finite(u.Min), finite(u.Max)
	start := u.Start
	if start == u.Min || start == u.Max { // the parameter would have to be infinite
		start += math.Copysign(min(cmp.Or(math.Abs(start), 1), u.Max-u.Min)/100, (u.Min-start)+(u.Max-start))
	}
	switch {
	case low && high:
		odds := diff.Scale((u.Max-start)/(start-u.Min), diff.Apply(kernels.OpExp, diff.Scale(-1, theta)))
		return diff.Add(diff.Const(u.Min), diff.Div(diff.Const(u.Max-u.Min), diff.Add(diff.Const(1), odds)))
	case low:
		return diff.Add(diff.Const(u.Min), diff.Scale(start-u.Min, diff.Apply(kernels.OpExp, theta)))
	case high:
		return diff.Add(diff.Const(u.Max), diff.Scale(start-u.Max, diff.Apply(kernels.OpExp, theta)))
	}
	return diff.Add(diff.Const(start), diff.Scale(cmp.Or(math.Abs(start), 1), diff.Apply(kernels.OpSinh, theta)))
}

func buildNetwork(name string, inputs []diff.Expr, s problem.Network) nn.Network {
	n := nn.Network{Name: name, Inputs: inputs}
	// By default the first layer is trainable Fourier features, which suit waves, and the rest is tanh, which suits fronts.
	fourier := s.Activation == ""
	s.Activation = cmp.Or(s.Activation, "tanh")
	switch s.Kind {
	case "residual":
		stem := n.Dense(0, "", s.Hidden[len(s.Hidden)-1])
		var ends []int
		for _, blocks := range s.Paths {
			path := stem
			for range blocks {
				path = n.Sum(n.Dense(path, s.Activation, s.Hidden...), path)
			}
			ends = append(ends, path)
		}
		n.Output(n.Sum(ends...), s.Fields...)
	case "multihead":
		trunk := n.Dense(0, s.Activation, s.Hidden...)
		for _, head := range s.Heads {
			n.Output(n.Dense(trunk, s.Activation, s.HeadHidden...), head...)
		}
	default:
		n.Output(n.Dense(0, s.Activation, s.Hidden...), s.Fields...)
	}
	if fourier {
		n.Layers[slices.IndexFunc(n.Layers, func(l nn.Layer) bool { return l.Activation != "" })].Activation = "sin"
	}
	return n
}

// spread gives the first layer's units slopes and offsets that cover [−1, 1], where Xavier's would all be
// nearly linear through the origin, and starts the outputs near 0.
func spread(n *nn.Network, weights []float64, slope float64, random *rand.Rand) {
	uniform := func(values []float64, bound float64) {
		for i := range values {
			values[i] = bound * (2*random.Float64() - 1)
		}
	}
	for i, shape := range n.Shapes()[1:] {
		matrix, biases := weights[shape.Weights:shape.Biases], weights[shape.Biases:shape.End()]
		switch layer := n.Layers[i]; {
		case layer.Outputs != nil:
			floats.Scale(0.1, matrix)
		case i == 0:
			uniform(matrix, slope)
			uniform(biases, 2)
		default:
			uniform(biases, 0.5)
		}
	}
}

// inherit makes t the same function as a trial with the same layers, none of them wider.
// The new units keep their random inputs, and start with no effect.
func (t *trial) inherit(old *trial) {
	for i := range t.Networks {
		weights, oldWeights, oldShapes := t.weights[t.Offset(i):], old.weights[old.Offset(i):], old.Networks[i].Shapes()
		for node, shape := range t.Networks[i].Shapes() {
			was := oldShapes[node]
			for unit := 0; unit < was.Width && shape.Sources > 0; unit++ {
				row := weights[shape.Weights+unit*shape.Sources:][:shape.Sources]
				clear(row)
				copy(row, oldWeights[was.Weights+unit*was.Sources:][:was.Sources])
				weights[shape.Biases+unit] = oldWeights[was.Biases+unit]
			}
		}
	}
	copy(t.weights[t.Offset(len(t.Networks)):], old.weights[old.Offset(len(old.Networks)):])
}

// newModel returns the fits, in order of time, as a model of the system.
func newModel(system *problem.System, fits ...*fit) *nn.Model {
	m := &nn.Model{Title: system.Title, Definitions: system.Definitions, Members: make([][]nn.Window, 1)}
	for _, c := range system.Coordinates {
		m.Axes = append(m.Axes, c.Axis)
	}
	for _, field := range system.Fields {
		m.Fields = append(m.Fields, field.Name)
	}
	for _, unknown := range system.Unknowns {
		m.Unknowns = append(m.Unknowns, unknown.Name)
	}
	for _, f := range fits {
		m.Members[0] = append(m.Members[0], nn.Window{From: f.span.from, Graph: f.trial.Graph, Weights: slices.Clone(f.trial.weights)})
	}
	return m
}

// describe returns a line about each network, such as "2-24-24-3 sin".
func (t *trial) describe() []string {
	join := func(widths []int) string {
		var texts []string
		for _, width := range widths {
			texts = append(texts, strconv.Itoa(width))
		}
		return strings.Join(texts, "-")
	}
	var lines []string
	for i, s := range t.settings {
		middle := join(s.Hidden)
		switch s.Kind {
		case "residual":
			middle = fmt.Sprintf("(paths of %s blocks of %s)", strings.ReplaceAll(join(s.Paths), "-", ", "), middle)
		case "multihead":
			middle = fmt.Sprintf("%s-(%d heads of %s)", middle, len(s.Heads), join(s.HeadHidden))
		}
		lines = append(lines, fmt.Sprintf("%d-%s-%d %s", len(t.Networks[i].Inputs), middle, len(s.Fields), cmp.Or(s.Activation, "sin, then tanh")))
	}
	return lines
}
