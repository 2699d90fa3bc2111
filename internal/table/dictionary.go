package table

import (
	"errors"
	"math"

	"golang.org/x/text/encoding/charmap"
)

// addPickle adds the entries of a dictionary that numpy.save wrapped in an array of one object.
// In an archive, where it has a name, anything else is only listed, so as not to spoil the rest.
func (f *File) addPickle(name string, data []byte) error {
	value, err := unpickle(data)
	if err == nil {
		if entries, ok := wrappedDictionary(value); ok {
			return f.addEntries(name, entries)
		}
		err = errors.New("the file holds Python objects other than a dictionary of arrays; save the arrays with numpy.savez")
	}
	if name != "" {
		return f.addUnusable(name, "made of Python objects")
	}
	return err
}

// The state of a pickled array is (version, shape, dtype, column-major, data).
const arrayStateLength = 5

func wrappedDictionary(value any) ([]any, bool) {
	wrapper, ok := value.(*pickleCall)
	if !ok || len(wrapper.state) != arrayStateLength || len(itemsOf(wrapper.state[4])) != 1 {
		return nil, false
	}
	dictionary, ok := itemsOf(wrapper.state[4])[0].(*pickleItems)
	if !ok || !dictionary.isDict {
		return nil, false
	}
	return dictionary.items, true
}

func (f *File) addEntries(parent string, entries []any) error {
	// A pickle can refer to one large value many times, so each use counts against the limit.
	room := MaxBytes
	for ; len(entries) >= 2; entries = entries[2:] {
		key, ok := entries[0].([]byte)
		if !ok {
			continue
		}
		name := memberName(parent, string(key))
		b, isArray := pickledBlock(entries[1], MaxBytes)
		if room -= len(key) + len(b.data); room < 0 {
			return errTooLarge
		}
		var err error
		if isArray {
			err = f.addBlock(name, b)
		} else {
			err = f.addPlain(name, entries[1])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addPlain adds a Python number, or a list of numbers.
func (f *File) addPlain(name string, value any) error {
	items := []any{value}
	if list, ok := value.(*pickleItems); ok && !list.isDict {
		items = list.items
	}
	if err := f.reserve(len(items)); err != nil {
		return err
	}
	values := make([]float64, len(items))
	for i, item := range items {
		var ok bool
		if values[i], ok = pickledNumber(item); !ok {
			return f.addUnusable(name, "neither a NumPy array of numbers nor a list of them")
		}
	}
	return f.add(&array{name: name, shape: squeeze([]int{len(values)}), values: values})
}

func pickledNumber(value any) (float64, bool) {
	switch v := value.(type) {
	case nil:
		return math.NaN(), true
	case int64:
		return float64(v), true
	case float64:
		return v, true
	}
	b, ok := pickledBlock(value, 8)
	if number := b.number(); ok && number != nil && len(b.shape) == 0 && len(b.data) == b.size {
		return number(b.data), true
	}
	return 0, false
}

// pickledBlock interprets a recorded call as a NumPy array or scalar of up to maxBytes.
func pickledBlock(value any, maxBytes int) (b block, ok bool) {
	call, ok := value.(*pickleCall)
	if !ok {
		return b, false
	}
	var dtype, data any
	switch {
	case call.function == "scalar" && len(call.args) == 2:
		dtype, data = call.args[0], call.args[1]
	case call.function == "_reconstruct" && len(call.state) == arrayStateLength && len(itemsOf(call.state[1])) <= maxRank:
		dtype, data = call.state[2], call.state[4]
		b.columnMajor, _ = call.state[3].(bool)
		for _, item := range itemsOf(call.state[1]) {
			length, isInteger := item.(int64)
			if !isInteger {
				return b, false
			}
			b.shape = append(b.shape, int(length))
		}
	}
	if b.element, ok = pickledElement(dtype); !ok {
		return b, false
	}
	b.step = b.size
	b.data, ok = pickledBytes(data, maxBytes)
	return b, ok
}

// pickledElement interprets dtype("f8", ...), whose state holds the byte order second.
func pickledElement(value any) (element, bool) {
	call, ok := value.(*pickleCall)
	if !ok || call.function != "dtype" || len(call.args) == 0 || len(call.state) < 2 {
		return element{}, false
	}
	code, _ := call.args[0].([]byte)
	order, _ := call.state[1].([]byte)
	if len(order)+len(code) > len("<U99999999") {
		return element{}, false
	}
	e, err := parseElement(string(order) + string(code))
	return e, err == nil
}

// pickledBytes also undoes _codecs.encode(text, "latin1"), which is how protocol 2 holds bytes.
func pickledBytes(value any, maxBytes int) ([]byte, bool) {
	call, ok := value.(*pickleCall)
	if !ok || call.function != "encode" || len(call.args) != 2 {
		data, ok := value.([]byte)
		return data, ok
	}
	text, _ := call.args[0].([]byte)
	encoding, _ := call.args[1].([]byte)
	if len(text) > 2*maxBytes || string(encoding) != "latin1" {
		return nil, false
	}
	data, err := charmap.ISO8859_1.NewEncoder().Bytes(text)
	return data, err == nil
}
