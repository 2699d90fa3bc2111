package table

import (
	"errors"
	"slices"
	"strconv"
)

// array is a column, or a grid of any rank.
type array struct {
	name       string
	positional string // cN, where that may stand for the name
	whole      string // the complex array of which this is a part
	shape      []int  // without dimensions of length 1
	values     []float64
	text       textCells // the cells that are not numbers; their values are NaN
	fault      error     // why the values cannot be used
}

// textCells keeps a few cells' text in one buffer, in order of index.
type textCells struct {
	indices, ends []int32
	bytes         []byte
}

func (t *textCells) add(index int, text []byte) {
	t.bytes = append(t.bytes, text...)
	t.indices = append(t.indices, int32(index))
	t.ends = append(t.ends, int32(len(t.bytes)))
}

func (t *textCells) at(index int) (string, bool) {
	i, found := slices.BinarySearch(t.indices, int32(index))
	if !found {
		return "", false
	}
	start := int32(0)
	if i > 0 {
		start = t.ends[i-1]
	}
	return string(t.bytes[start:t.ends[i]]), true
}

// gather copies a's elements into an array of the given shape, last index fastest. Element
// (i, j, ...) comes from offset + i*strides[0] + j*strides[1] + ...
func (a *array) gather(shape, strides []int, offset int) *array {
	out := &array{name: a.name, shape: shape, fault: a.fault, values: make([]float64, product(shape))}
	for i, from := range walk(shape, strides) {
		out.values[i] = a.values[offset+from]
		if text, ok := a.text.at(offset + from); ok {
			out.text.add(i, []byte(text))
		}
	}
	return out
}

// column copies column j of a matrix with the given number of columns.
func (a *array) column(j, columns int) *array {
	return a.gather([]int{len(a.values) / columns}, []int{columns}, j)
}

// walk yields each element's index, last dimension fastest, and its offset under strides.
func walk(shape, strides []int) func(yield func(index, offset int) bool) {
	return func(yield func(index, offset int) bool) {
		position, offset := make([]int, len(shape)), 0
		for i := range product(shape) {
			if !yield(i, offset) {
				return
			}
			for d := len(shape) - 1; d >= 0; d-- {
				offset += strides[d]
				if position[d]++; position[d] < shape[d] {
					break
				}
				offset -= strides[d] * shape[d]
				position[d] = 0
			}
		}
	}
}

// stridesOf gives the strides of a packed array.
func stridesOf(shape []int, columnMajor bool) []int {
	strides := make([]int, len(shape))
	for d := range shape {
		if columnMajor {
			strides[d] = product(shape[:d])
		} else {
			strides[d] = product(shape[d+1:])
		}
	}
	return strides
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// checkShape refuses a shape read from a file whose product, or any part of it, is past the limit.
func checkShape(shape []int) error {
	if len(shape) > maxRank || slices.ContainsFunc(shape, func(length int) bool { return length < 0 }) {
		return errors.New("the file is damaged: an array has an impossible shape")
	}
	n := 1
	for _, length := range shape {
		if length > maxValues/n {
			return errManyValues
		}
		n *= max(length, 1)
	}
	return nil
}

func squeeze(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
}

// positionalName is the name of column j, from 0, of a table with no header.
func positionalName(j int) string { return "c" + strconv.Itoa(j+1) }
