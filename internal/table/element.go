package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"unicode/utf8"
)

// element is the type of a binary array's entries, in NumPy's terms.
type element struct {
	kind  byte // b, i, u, f, c, or S and U for text
	size  int  // in bytes
	order binary.ByteOrder
}

// number gives the function that decodes one real entry, or nil if the type is no such thing.
func (e element) number() func([]byte) float64 {
	var bits func([]byte) uint64
	switch e.size {
	case 1:
		bits = func(b []byte) uint64 { return uint64(b[0]) }
	case 2:
		bits = func(b []byte) uint64 { return uint64(e.order.Uint16(b)) }
	case 4:
		bits = func(b []byte) uint64 { return uint64(e.order.Uint32(b)) }
	case 8:
		bits = e.order.Uint64
	default:
		return nil
	}
	switch spare := 64 - 8*e.size; {
	case e.kind == 'u', e.kind == 'b':
		return func(b []byte) float64 { return float64(bits(b)) }
	case e.kind == 'i':
		return func(b []byte) float64 { return float64(int64(bits(b)) << spare >> spare) }
	case e.kind == 'f' && e.size == 2:
		return func(b []byte) float64 { return halfPrecision(bits(b)) }
	case e.kind == 'f' && e.size == 4:
		return func(b []byte) float64 { return float64(math.Float32frombits(uint32(bits(b)))) }
	case e.kind == 'f' && e.size == 8:
		return func(b []byte) float64 { return math.Float64frombits(bits(b)) }
	}
	return nil
}

// halfPrecision decodes an IEEE 754 binary16. The one in npyio gets subnormal numbers wrong.
func halfPrecision(bits uint64) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// text decodes one entry of kind S (bytes) or U (UTF-32), both padded with zeros.
func (e element) text(entry []byte) []byte {
	if e.kind == 'U' {
		var decoded []byte
		for ; len(entry) >= 4; entry = entry[4:] {
			decoded = utf8.AppendRune(decoded, rune(e.order.Uint32(entry)))
		}
		entry = decoded
	}
	return bytes.TrimSpace(bytes.TrimRight(entry, "\x00"))
}

// block is an array as a binary file stores it.
type block struct {
	element
	shape       []int
	columnMajor bool
	data        []byte
	step        int // bytes from one entry to the next, which is more than size in a record
}

// addBlock decodes a block as one array, or as two if it is complex.
func (f *File) addBlock(name string, b block) error {
	if err := checkShape(b.shape); err != nil {
		return err
	}
	n := product(b.shape)
	if n > 0 && int64(n-1)*int64(b.step)+int64(b.size) > int64(len(b.data)) {
		return errCutShort
	}
	if b.kind == 'c' {
		b.kind, b.size = 'f', b.size/2
		imaginary := b
		imaginary.data = b.data[min(b.size, len(b.data)):]
		return f.addComplex(name, b, imaginary)
	}
	number := b.number()
	if b.kind == 'f' && b.size > 8 {
		return f.addUnusable(name, "a long double, whose layout depends on the machine that wrote it (astype(float) converts it)")
	}
	if isText := b.size > 0 && (b.kind == 'S' || b.kind == 'U'); number == nil && !isText {
		return f.addUnusable(name, "of a type other than integer, or real or complex up to double precision")
	}
	if err := f.reserve(n); err != nil {
		return err
	}
	a := &array{name: name, shape: squeeze(b.shape), values: make([]float64, n)}
	for i, from := range walk(a.shape, stridesOf(a.shape, b.columnMajor)) {
		entry := b.data[from*b.step:][:b.size]
		if number != nil {
			a.values[i] = number(entry)
			continue
		}
		text := b.text(entry)
		var kind cellKind
		if a.values[i], kind = parseCell(text); kind == textCell {
			a.text.add(i, text)
		}
	}
	return f.add(a)
}

func (f *File) addComplex(name string, re, im block) error {
	for i, part := range []block{re, im} {
		if err := f.addBlock(name+[]string{"_re", "_im"}[i], part); err != nil {
			return err
		}
		f.arrays[len(f.arrays)-1].whole = name
	}
	return nil
}

// addUnusable lists a variable that is no array of numbers. It is an error only if it is wanted.
func (f *File) addUnusable(name, what string) error {
	return f.add(&array{name: name, fault: f.errorf(0, "%q is %s; save it as a plain array of numbers", name, what)})
}

// memberName names a field of a structure, or an entry of a dictionary.
func memberName(parent, field string) string {
	if parent == "" {
		return field
	}
	return parent + "_" + field
}

// cursor reads binary data. Past the end it gives zeros and sets short, to be checked once.
type cursor struct {
	data  []byte
	short bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)) {
		c.data, c.short = nil, true
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

// unsigned reads a little-endian integer of up to eight bytes.
func (c *cursor) unsigned(size uint64) uint64 {
	var padded [8]byte
	copy(padded[:], c.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}
