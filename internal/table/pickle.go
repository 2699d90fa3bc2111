package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// A pickle is a program for a stack machine. This machine builds only plain values: a call is
// recorded, never made, and only NumPy's array constructors may be named at all. Opcodes are those
// of Python's pickletools, for protocols 2 to 4, which are what numpy.save has used.

// maxPickleSteps bounds time and memory. An array takes some forty steps, whatever its size.
const maxPickleSteps = 4 << 20

type (
	pickleGlobal string // a function or class, by its last name

	// pickleItems is a tuple or list, or a dictionary with keys and values in turn.
	pickleItems struct {
		items  []any
		isDict bool
	}

	// pickleCall is a call of a global, and the state that was then given to its result.
	pickleCall struct {
		function    pickleGlobal
		args, state []any
	}
)

var errPickle = errors.New("the pickled data is cut short or damaged")

type unpickler struct {
	cursor
	stack []any
	marks []int
	memo  map[uint64]any
	err   error
}

// unpickle gives nil, a bool, int64, float64, []byte (text too), *pickleItems or *pickleCall.
func unpickle(data []byte) (any, error) {
	u := &unpickler{cursor: cursor{data: data}, memo: map[uint64]any{}}
	for range maxPickleSteps {
		op := byte(u.unsigned(1))
		if u.short {
			return nil, errPickle
		}
		if op == '.' { // STOP
			value := u.pop()
			return value, u.err
		}
		if value, ok := u.literal(op); ok {
			u.push(value)
		} else {
			u.step(op)
		}
		if u.err != nil {
			return nil, u.err
		}
	}
	return nil, errors.New("the pickled data has too many Python objects; save NumPy arrays with numpy.savez")
}

// literal reads the value of an opcode that only pushes one.
func (u *unpickler) literal(op byte) (any, bool) {
	switch op {
	case 'N': // NONE
		return nil, true
	case 0x88, 0x89: // NEWTRUE, NEWFALSE
		return op == 0x88, true
	case 'K': // BININT1
		return int64(u.unsigned(1)), true
	case 'M': // BININT2
		return int64(u.unsigned(2)), true
	case 'J': // BININT
		return int64(int32(u.unsigned(4))), true
	case 0x8a: // LONG1
		size := u.unsigned(1)
		if size > 8 {
			u.err = errors.New("the pickled data has an integer of more than 64 bits")
			return nil, true
		}
		return int64(u.unsigned(size)) << (64 - 8*size) >> (64 - 8*size), true
	case 'G': // BINFLOAT
		return math.Float64frombits(bits.ReverseBytes64(u.unsigned(8))), true
	case 'U', 'C', 0x8c: // SHORT_BINSTRING, SHORT_BINBYTES, SHORT_BINUNICODE
		return u.take(u.unsigned(1)), true
	case 'T', 'B', 'X': // BINSTRING, BINBYTES, BINUNICODE
		return u.take(u.unsigned(4)), true
	case ')', ']', '}': // EMPTY_TUPLE, EMPTY_LIST, EMPTY_DICT
		return &pickleItems{isDict: op == '}'}, true
	}
	return nil, false
}

func (u *unpickler) step(op byte) {
	switch op {
	case 0x80: // PROTO
		u.take(1)
	case 0x95: // FRAME
		u.take(8)
	case '(': // MARK
		u.marks = append(u.marks, len(u.stack))
	case 't': // TUPLE
		u.push(&pickleItems{items: u.popMarked()})
	case 0x85, 0x86, 0x87: // TUPLE1, TUPLE2, TUPLE3
		u.push(&pickleItems{items: u.popLast(int(op - 0x84))})
	case 'a': // APPEND
		u.extend(u.popLast(1))
	case 's': // SETITEM
		u.extend(u.popLast(2))
	case 'e', 'u': // APPENDS, SETITEMS
		u.extend(u.popMarked())
	case 'q': // BINPUT
		u.memo[u.unsigned(1)] = u.top()
	case 'r': // LONG_BINPUT
		u.memo[u.unsigned(4)] = u.top()
	case 0x94: // MEMOIZE
		u.memo[uint64(len(u.memo))] = u.top()
	case 'h': // BINGET
		u.push(u.memo[u.unsigned(1)])
	case 'j': // LONG_BINGET
		u.push(u.memo[u.unsigned(4)])
	case 'c': // GLOBAL
		u.global(u.textLine(), u.textLine())
	case 0x93: // STACK_GLOBAL
		name := expect[[]byte](u, u.pop())
		u.global(expect[[]byte](u, u.pop()), name)
	case 'R': // REDUCE
		args := itemsOf(u.pop())
		u.push(&pickleCall{function: expect[pickleGlobal](u, u.pop()), args: args})
	case 'b': // BUILD
		state := itemsOf(u.pop())
		if call := expect[*pickleCall](u, u.top()); call != nil {
			call.state = state
		}
	default:
		u.err = fmt.Errorf("the pickled data is not a dictionary of arrays (opcode %#x); save the arrays with numpy.savez", op)
	}
}

func (u *unpickler) global(module, name []byte) {
	switch full := string(module) + "." + string(name); full {
	case "numpy.ndarray", "numpy.dtype", "_codecs.encode",
		"numpy.core.multiarray._reconstruct", "numpy._core.multiarray._reconstruct",
		"numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar":
		u.push(pickleGlobal(name))
	default:
		u.err = fmt.Errorf("the pickled data names %q, and only NumPy's arrays are read; save the arrays with numpy.savez", clipped(full))
	}
}

func (u *unpickler) textLine() []byte {
	line, _, _ := bytes.Cut(u.data, []byte{'\n'})
	u.take(uint64(len(line)) + 1)
	return line
}

func (u *unpickler) push(value any) { u.stack = append(u.stack, value) }

func (u *unpickler) top() any {
	if len(u.stack) == 0 {
		u.err = errPickle
		return nil
	}
	return u.stack[len(u.stack)-1]
}

func (u *unpickler) pop() any {
	value := u.top()
	u.stack = u.stack[:max(0, len(u.stack)-1)]
	return value
}

func (u *unpickler) popLast(n int) []any {
	if n < 0 || n > len(u.stack) {
		u.err = errPickle
		return nil
	}
	rest := len(u.stack) - n
	items := append([]any(nil), u.stack[rest:]...)
	u.stack = u.stack[:rest]
	return items
}

func (u *unpickler) popMarked() []any {
	if len(u.marks) == 0 {
		u.err = errPickle
		return nil
	}
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.popLast(len(u.stack) - mark)
}

func (u *unpickler) extend(items []any) {
	if target := expect[*pickleItems](u, u.top()); target != nil {
		target.items = append(target.items, items...)
	}
}

func expect[T any](u *unpickler, value any) T {
	typed, ok := value.(T)
	if !ok {
		u.err = errPickle
	}
	return typed
}

func itemsOf(value any) []any {
	if list, ok := value.(*pickleItems); ok {
		return list.items
	}
	return nil
}
