package table

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// The header is parsed here because npyio's reader trusts the lengths in it, and lacks version 3.
const (
	npySignature   = "\x93NUMPY"
	maxHeaderBytes = 1 << 20
)

var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[(.*)\])`)
	npyOrder   = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^()]*)\)`)
	npyField   = regexp.MustCompile(`^\s*\(u?(?:'([^']*)'|"([^"]*)"),\s*'([^']*)'(?:,\s*\(([^()]*)\))?\)\s*,?`)
	typeString = regexp.MustCompile(`^([<>|=]?)([a-zA-Z])([0-9]{0,8})(\[\w+\])?$`)

	errNPYHeader = errors.New("the NPY header is damaged")
)

// readNPY reads a lone array, whose columns have no names unless it is structured or a dictionary.
func (f *File) readNPY(data []byte) error { return f.addNPY("", data) }

func (f *File) addNPY(name string, data []byte) error {
	c := cursor{data: data}
	signature, version := c.take(uint64(len(npySignature))), c.unsigned(2)&0xff
	if string(signature) != npySignature || version < 1 || version > 3 {
		return errNPYHeader
	}
	header := c.take(c.unsigned(min(2*version, 4)))
	if c.short || len(header) > maxHeaderBytes {
		return errNPYHeader
	}
	if version < 3 {
		header, _ = charmap.ISO8859_1.NewDecoder().Bytes(header) // Every byte is a letter of Latin-1.
	}
	descr, order, lengths := npyType.FindSubmatch(header), npyOrder.FindSubmatch(header), npyShape.FindSubmatch(header)
	if descr == nil || order == nil || lengths == nil {
		return errNPYHeader
	}
	shape, err := parseShape(string(lengths[1]))
	if err != nil {
		return err
	}
	b := block{shape: shape, columnMajor: string(order[1]) == "True", data: c.data}
	if descr[1] == nil {
		return f.addRecords(name, string(descr[2]), b)
	}
	if b.element, err = parseElement(string(descr[1])); err != nil {
		return err
	}
	b.step = b.size
	switch {
	case b.kind == 'O':
		return f.addPickle(name, c.data)
	case name == "":
		return f.addColumns(b)
	}
	return f.addBlock(name, b)
}

func parseShape(tuple string) ([]int, error) {
	var shape []int
	// Python 2 wrote an L after long integers.
	for field := range strings.FieldsFuncSeq(tuple, func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		length, err := strconv.Atoi(field)
		if err != nil {
			return nil, errNPYHeader
		}
		shape = append(shape, length)
	}
	return shape, checkShape(shape)
}

// parseElement reads one of NumPy's type strings, such as "<f8".
func parseElement(text string) (element, error) {
	parts := typeString.FindStringSubmatch(text)
	if parts == nil {
		return element{}, fmt.Errorf("%q is not a NumPy type", clipped(text))
	}
	e := element{kind: parts[2][0], order: binary.LittleEndian}
	e.size, _ = strconv.Atoi(parts[3]) // only objects have no size
	if e.kind == 'U' {
		e.size *= 4
	}
	if parts[1] == ">" {
		e.order = binary.BigEndian
	}
	return e, nil
}

// addColumns adds a vector as c1, or a matrix as c1, c2 and so on.
func (f *File) addColumns(b block) error {
	if len(b.shape) > 2 {
		if b.shape = squeeze(b.shape); len(b.shape) > 2 {
			return fmt.Errorf("the array has %d dimensions and no axes; save it with them, as in numpy.savez('data.npz', t=t, x=x, y=y, u=u)", len(b.shape))
		}
	}
	if len(b.shape) < 2 {
		return f.addBlock(positionalName(0), b)
	}
	rows, columns := b.shape[0], b.shape[1]
	if columns > maxColumns {
		return fmt.Errorf("%w; if each row is a variable, save the transpose", errManyColumns)
	}
	if int64(rows*columns)*int64(b.size) > int64(len(b.data)) {
		return errCutShort
	}
	strides := stridesOf(b.shape, b.columnMajor)
	for j := range columns {
		column := block{element: b.element, shape: []int{rows}, step: strides[0] * b.size}
		column.data = b.data[min(j*strides[1]*b.size, len(b.data)):]
		if err := f.addBlock(positionalName(j), column); err != nil {
			return err
		}
	}
	return nil
}

// addRecords adds each field of a structured array, given the list of fields from its header.
func (f *File) addRecords(name, list string, records block) error {
	type field struct {
		element
		name          string
		offset, count int
	}
	var fields []field
	for strings.TrimSpace(list) != "" {
		parts := npyField.FindStringSubmatch(list)
		if parts == nil || strings.Contains(parts[3], "O") {
			if name != "" { // in an archive, it must not spoil the rest
				return f.addUnusable(name, "a structured array with nested fields or Python objects")
			}
			return errors.New("the structured array has nested fields or Python objects; save its columns with numpy.savez")
		}
		list = list[len(parts[0]):]
		e, typeErr := parseElement(parts[3])
		shape, shapeErr := parseShape(parts[4])
		if err := errors.Join(typeErr, shapeErr); err != nil {
			return err
		}
		if int64(e.size)*int64(product(shape)) > int64(MaxBytes-records.step) {
			return errTooLarge
		}
		fields = append(fields, field{e, parts[1] + parts[2], records.step, product(shape)})
		records.step += e.size * product(shape)
	}
	for _, field := range fields {
		b := records
		b.element, b.data = field.element, b.data[min(field.offset, len(b.data)):]
		var err error
		switch {
		case field.name == "": // padding
		case field.count != 1:
			err = f.addUnusable(memberName(name, field.name), "a field with several values in each record")
		default:
			err = f.addBlock(memberName(name, field.name), b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readNPZ reads a zip archive of NPY files.
func (f *File) readNPZ(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("the archive is cut short or damaged: %w", err)
	}
	var members []*zip.File
	room := uint64(MaxBytes)
	for _, member := range archive.File {
		switch {
		case strings.HasPrefix(member.Name, "xl/"), member.Name == "content.xml":
			return errors.New(spreadsheetAdvice)
		case !strings.HasSuffix(member.Name, ".npy"), strings.HasPrefix(member.Name, "__MACOSX/"):
			continue
		case member.UncompressedSize64 > room:
			return errTooLarge
		}
		room -= member.UncompressedSize64
		members = append(members, member)
	}
	if len(members) == 0 {
		return errors.New("this is a zip archive with no NumPy arrays in it; unpack it, and name the data file itself")
	}
	for _, member := range members {
		content, err := readMeasured(member.Open, int(member.UncompressedSize64))
		if err == nil {
			err = f.addNPY(strings.TrimSuffix(member.Name, ".npy"), content)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
	}
	return nil
}

// readMeasured inflates a stream twice, so as to allocate only what is really there and within room.
func readMeasured(open func() (io.ReadCloser, error), room int) ([]byte, error) {
	stream, err := open()
	if err != nil {
		return nil, fmt.Errorf("the compressed data is damaged: %w", err)
	}
	size, err := io.Copy(io.Discard, io.LimitReader(stream, int64(room)+1))
	if size > int64(room) {
		return nil, errTooLarge
	}
	if err == nil {
		stream, err = open()
	}
	if err != nil {
		return nil, fmt.Errorf("the compressed data is damaged: %w", err)
	}
	content := make([]byte, size)
	_, err = io.ReadFull(stream, content)
	return content, err
}
