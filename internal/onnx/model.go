package onnx

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
)

// Options say what to export.
type Options struct {
	// Expressions name the outputs, and are as for nn.NewPredictor. The default is each field.
	Expressions []string
	// Float32 chooses single precision throughout. The default is double.
	Float32 bool
}

// Encode returns an ONNX file with one input of shape [N, coordinates], and an output of shape [N] for each expression.
// For an ensemble those are means, and their spreads follow.
func Encode(m *nn.Model, options Options) (file []byte, err error) {
	names := m.Fields
	if len(options.Expressions) > 0 {
		names = nil
		for _, text := range options.Expressions {
			if !slices.Contains(names, text) {
				names = append(names, text)
			}
		}
	}
	exprs, err := m.Parse(names...)
	if err != nil {
		return nil, err
	}
	members, err := m.Expand(exprs...)
	if err != nil {
		return nil, err
	}
	w := &writer{newGraph(typeDouble), m.Coordinates()}
	if options.Float32 {
		w.element = typeFloat
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case tooLarge:
			file, err = nil, cause
		default:
			panic(cause)
		}
	}()
	names, outputs := w.ensemble(members, names)
	return wrap(m, w.encode(len(m.Axes), names, outputs))
}

// wrap returns a ModelProto. Its metadata are JSON.
func wrap(m *nn.Model, graph message) ([]byte, error) {
	file := message{}.number(modelIRVersion, irVersion).text(modelProducer, "jetpinn").text(modelDoc, m.Title).
		bytes(modelGraph, graph).bytes(modelOpset, message{}.number(opsetNumber, opsetVersion))
	ranges, unknowns := make([][2]float64, len(m.Axes)), map[string]any{}
	for i, axis := range m.Axes {
		ranges[i] = [2]float64{axis.Min, axis.Max}
	}
	for _, name := range m.Unknowns {
		if value, _ := m.Unknown(name); math.IsNaN(value) || math.IsInf(value, 0) {
			unknowns[name] = nil
		} else {
			unknowns[name] = value
		}
	}
	for _, entry := range []struct {
		key   string
		value any
	}{{"coordinates", m.Coordinates()}, {"ranges", ranges}, {"unknowns", unknowns}, {"members", len(m.Members)}} {
		text, err := json.Marshal(entry.value)
		if err != nil {
			return nil, fmt.Errorf("the model's %s: %w", entry.key, err)
		}
		file = file.bytes(modelMetadata, message{}.text(entryKey, entry.key).bytes(entryValue, text))
	}
	return file, nil
}

// A writer adds the parts of one model to a graph.
type writer struct {
	*graph
	coordinates []string
}

func (w *writer) coordinate(leaf diff.Expr) *tensor {
	return w.column(w.points, slices.Index(w.coordinates, leaf.Name()))
}

// ensemble returns the outputs, and their names, given those of the expressions.
func (w *writer) ensemble(members [][]nn.Expansion, expressions []string) (names []string, outputs []*tensor) {
	if len(members) == 1 {
		return expressions, w.member(members[0])
	}
	values := make([][]*tensor, len(expressions))
	for _, windows := range members {
		for i, value := range w.member(windows) {
			values[i] = append(values[i], w.atEachPoint(value))
		}
	}
	names, outputs = slices.Repeat(expressions, 2), make([]*tensor, 2*len(expressions))
	for i, name := range expressions {
		spread := len(expressions) + i
		names[spread] = nn.SpreadName(name)
		outputs[i], outputs[spread] = w.meanAndSpread(values[i])
	}
	return names, outputs
}

// meanAndSpread squares distances from the mean, in units of the largest, so that they neither overflow nor vanish.
func (w *writer) meanAndSpread(values []*tensor) (mean, spread *tensor) {
	n := float64(len(values))
	mean = w.apply("Div", w.apply("Sum", values...), w.number(n))
	distances, squares := make([]*tensor, len(values)), make([]*tensor, len(values))
	for i, value := range values {
		distances[i] = w.apply("Abs", w.apply("Sub", value, mean))
	}
	largest := w.apply("Max", distances...)
	unit := w.apply("Where", w.apply("Less", w.number(0), largest), largest, w.number(1))
	for i, distance := range distances {
		scaled := w.apply("Div", distance, unit)
		squares[i] = w.apply("Mul", scaled, scaled)
	}
	return mean, w.apply("Mul", unit, w.apply("Sqrt", w.apply("Div", w.apply("Sum", squares...), w.number(n-1))))
}

// member computes every window at every point, and chooses by time. As in the predictor, the last takes a time of NaN.
func (w *writer) member(windows []nn.Expansion) []*tensor {
	values := w.window(windows[len(windows)-1])
	for i := len(windows) - 2; i >= 0; i-- {
		earlier := w.apply("Less", w.coordinate(diff.Coordinate(nn.TimeName)), w.number(windows[i+1].From))
		for j, value := range w.window(windows[i]) {
			values[j] = w.apply("Where", earlier, value, values[j])
		}
	}
	return values
}

func (w *writer) window(x nn.Expansion) []*tensor {
	type unit struct {
		network     *network
		node, index int
	}
	units, weights := map[string]unit{}, x.Weights
	for _, stated := range x.Networks {
		n := w.newNetwork(stated, weights)
		for i, layer := range stated.Layers {
			for j, name := range layer.Outputs {
				units[name] = unit{n, i + 1, j}
			}
		}
		weights = weights[stated.Size():]
	}
	return w.lower(func(leaf diff.Expr) *tensor {
		if leaf.Kind() == diff.KindCoordinate {
			return w.coordinate(leaf)
		}
		u := units[leaf.Name()]
		return w.column(u.network.node(u.node, leaf.Along()), u.index)
	}, x.Exprs...)
}
