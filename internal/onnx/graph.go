package onnx

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// maxTensors bounds the memory that an export takes. With the limit on a model's file, it keeps
// the result under the 2 GiB that a protocol buffer can hold.
const maxTensors = 300_000

// tooLarge unwinds a graph that passes the limit, as a panic that Encode recovers.
type tooLarge struct{}

func (tooLarge) Error() string {
	return fmt.Sprintf("this would take more than %d ONNX operators and constants", maxTensors)
}

// A tensor is the input, a constant, or the result of an operator.
type tensor struct {
	id        int
	operator  string
	attribute attribute
	operands  []*tensor
	constant  message // a TensorProto that lacks its name
}

// An attribute is an operator's one whole-number setting, if it has a name.
type attribute struct {
	name  string
	value int
}

var acrossColumns = attribute{"axis", 1}

// A graph makes tensors, each only once.
type graph struct {
	element int // typeFloat or typeDouble
	points  *tensor
	made    map[string]*tensor
	count   int
}

func newGraph(element int) *graph {
	return &graph{element: element, points: &tensor{}, made: map[string]*tensor{}}
}

func (g *graph) add(t *tensor) *tensor {
	if g.count++; g.count > maxTensors {
		panic(tooLarge{})
	}
	t.id = g.count
	return t
}

// share returns the tensor that was made with the key before, or else t.
func (g *graph) share(key []byte, t *tensor) *tensor {
	if earlier, ok := g.made[string(key)]; ok {
		return earlier
	}
	g.made[string(key)] = t
	return g.add(t)
}

func (g *graph) apply(operator string, operands ...*tensor) *tensor {
	return g.applyWith(operator, attribute{}, operands...)
}

func (g *graph) applyWith(operator string, a attribute, operands ...*tensor) *tensor {
	key := binary.AppendUvarint([]byte(operator+" "), uint64(a.value))
	for _, operand := range operands {
		key = binary.AppendUvarint(key, uint64(operand.id))
	}
	return g.share(key, &tensor{operator: operator, attribute: a, operands: operands})
}

func constant(element int, data []byte, dims ...int) *tensor {
	var m message
	for _, size := range dims {
		m = m.number(tensorDims, size)
	}
	return &tensor{constant: m.number(tensorType, element).bytes(tensorData, data)}
}

func (g *graph) floats(values []float64, dims ...int) *tensor {
	var data []byte
	for _, v := range values {
		if g.element == typeFloat {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
		} else {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
	}
	return constant(g.element, data, dims...)
}

func (g *graph) array(values []float64, dims ...int) *tensor { return g.add(g.floats(values, dims...)) }

func (g *graph) number(v float64) *tensor {
	t := g.floats([]float64{v})
	t = g.share(t.constant, t)
	// onnxruntime's optimiser drops a product with 1 or a sum with 0, and judges both in float32.
	if rounded := float64(float32(v)); g.element == typeDouble && rounded != v && (rounded == 0 || rounded == 1) {
		return g.atEachPoint(t)
	}
	return t
}

// index returns a whole number, as a scalar or with dimensions of 1.
func (g *graph) index(i int, dims ...int) *tensor {
	t := constant(typeInt64, binary.LittleEndian.AppendUint64(nil, uint64(i)), dims...)
	return g.share(t.constant, t)
}

func (g *graph) column(matrix *tensor, i int) *tensor {
	return g.applyWith("Gather", acrossColumns, matrix, g.index(i))
}

// atEachPoint repeats a value that is a scalar.
func (g *graph) atEachPoint(value *tensor) *tensor {
	if value.constant == nil {
		return value
	}
	return g.apply("Expand", value, g.apply("Shape", g.column(g.points, 0)))
}

func (g *graph) matrix(columns []*tensor) *tensor {
	upright := make([]*tensor, len(columns))
	for i, value := range columns {
		upright[i] = g.apply("Unsqueeze", g.atEachPoint(value), g.index(1, 1))
	}
	return g.applyWith("Concat", acrossColumns, upright...)
}

// encode returns a GraphProto of the tensors that the outputs need, each after its operands.
func (g *graph) encode(coordinates int, names []string, outputs []*tensor) message {
	written, taken := map[*tensor]string{}, map[string]bool{}
	for _, name := range names {
		taken[name] = true
	}
	unused := func(name string) string {
		for taken[name] {
			name += "_"
		}
		return name
	}
	written[g.points] = unused("points")
	m := message{}.text(graphName, "jetpinn").bytes(graphInput, valueInfo(written[g.points], g.element, coordinates))

	var write func(t *tensor, name string)
	write = func(t *tensor, name string) {
		written[t] = name
		if t.constant != nil {
			m = m.bytes(graphInitializer, slices.Clip(t.constant).text(tensorName, name))
			return
		}
		var node message
		for _, operand := range t.operands {
			if written[operand] == "" {
				write(operand, unused("v"+strconv.Itoa(operand.id)))
			}
			node = node.text(nodeInput, written[operand])
		}
		if a := t.attribute; a.name != "" {
			node = node.bytes(nodeAttribute, message{}.text(attributeName, a.name).number(attributeInt, a.value).number(attributeType, attributeIsInt))
		}
		m = m.bytes(graphNode, node.text(nodeOutput, name).text(nodeOperator, t.operator))
	}
	for i, name := range names {
		// Two outputs can be one tensor, which has only one name.
		write(&tensor{operator: "Identity", operands: []*tensor{g.atEachPoint(outputs[i])}}, name)
		m = m.bytes(graphOutput, valueInfo(name, g.element))
	}
	return m
}
