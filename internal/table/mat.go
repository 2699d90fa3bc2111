package table

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
)

// Constants of the Level 5 MAT-file format, which MATLAB writes for -v6 and -v7.
const (
	matHeaderBytes = 128

	miMatrix     = 14
	miCompressed = 15

	mxStruct = 2
	mxDouble = 6
	mxUint64 = 15
	mxOpaque = 17

	matComplexFlag = 0x800
)

// matElements gives the kind and size of each numeric data type. MATLAB stores an array in the
// narrowest type that holds its values, whatever its class.
var matElements = map[uint32]element{
	1: {kind: 'i', size: 1}, 2: {kind: 'u', size: 1}, 3: {kind: 'i', size: 2}, 4: {kind: 'u', size: 2},
	5: {kind: 'i', size: 4}, 6: {kind: 'u', size: 4}, 7: {kind: 'f', size: 4}, 9: {kind: 'f', size: 8},
	12: {kind: 'i', size: 8}, 13: {kind: 'u', size: 8},
}

var (
	matClasses    = map[uint32]string{1: "a cell array", mxStruct: "an array of structures", 4: "text", 5: "a sparse matrix"}
	errMATDamaged = errors.New("the MAT file is cut short or damaged")
)

// matStream is a sequence of tagged data elements.
type matStream struct {
	cursor
	order binary.ByteOrder
}

func (s *matStream) inner(data []byte) *matStream { return &matStream{cursor{data: data}, s.order} }

func (s *matStream) next() (dataType uint32, data []byte) {
	tag := s.take(8)
	if tag == nil {
		return 0, nil
	}
	dataType = s.order.Uint32(tag)
	if size := dataType >> 16; size > 0 { // up to four bytes share their tag
		return dataType & 0xffff, tag[4:][:min(size, 4)]
	}
	data = s.take(uint64(s.order.Uint32(tag[4:])))
	if dataType != miCompressed {
		s.take(uint64(min(-len(data)&7, len(s.data))))
	}
	return dataType, data
}

func (s *matStream) integers() []int {
	_, data := s.next()
	var values []int
	for ; len(data) >= 4 && len(values) <= maxRank; data = data[4:] {
		values = append(values, int(int32(s.order.Uint32(data))))
	}
	return values
}

func (s *matStream) block(shape []int) block {
	dataType, data := s.next()
	e := matElements[dataType]
	e.order = s.order
	return block{element: e, shape: shape, columnMajor: true, data: data, step: e.size}
}

func (f *File) readMAT(data []byte) error {
	s := &matStream{cursor{data: data[matHeaderBytes:]}, binary.LittleEndian}
	if data[matHeaderBytes-2] == 'M' {
		s.order = binary.BigEndian
	}
	for room := MaxBytes; len(s.data) > 0; {
		dataType, content := s.next()
		if dataType == miCompressed && !s.short {
			unpacked, err := readMeasured(func() (io.ReadCloser, error) { return zlib.NewReader(bytes.NewReader(content)) }, room)
			if err != nil {
				return err
			}
			room -= len(unpacked)
			dataType, content = s.inner(unpacked).next()
		}
		if dataType != miMatrix || content == nil {
			return errMATDamaged
		}
		if err := f.addMatrix("", s.inner(content), 0); err != nil {
			return err
		}
	}
	return nil
}

// addMatrix adds a variable, or the field of a structure whose name is given.
func (f *File) addMatrix(name string, s *matStream, depth int) error {
	if len(s.data) == 0 {
		return f.addUnusable(name, "empty")
	}
	flags := s.integers()
	if len(flags) == 0 || depth > maxRank {
		return errMATDamaged
	}
	class := uint32(flags[0] & 0xff)
	var shape []int
	if class != mxOpaque {
		shape = s.integers()
	}
	_, stored := s.next()
	if s.short {
		return errMATDamaged
	}
	if depth == 0 {
		name = string(stored)
	}
	switch {
	case name == "": // MATLAB's own store for objects
		return nil
	case class == mxStruct && len(squeeze(shape)) == 0:
		return f.addStruct(name, s, depth)
	case matClasses[class] != "":
		return f.addUnusable(name, matClasses[class])
	case class < mxDouble || class > mxUint64:
		return f.addUnusable(name, "a MATLAB object, such as a table")
	case flags[0]&matComplexFlag != 0:
		return f.addComplex(name, s.block(shape), s.block(shape))
	}
	b := s.block(shape)
	if s.short {
		return errMATDamaged
	}
	return f.addBlock(name, b)
}

// addStruct adds the fields of a single structure s as s_field.
func (f *File) addStruct(name string, s *matStream, depth int) error {
	const maxFieldName = 256
	width := s.integers()
	_, names := s.next()
	if len(width) != 1 || width[0] > maxFieldName {
		return errMATDamaged
	}
	for ; width[0] > 0 && len(names) >= width[0]; names = names[width[0]:] {
		field, _, _ := bytes.Cut(names[:width[0]], []byte{0})
		dataType, content := s.next()
		if dataType != miMatrix || s.short {
			return errMATDamaged
		}
		if err := f.addMatrix(memberName(name, string(field)), s.inner(content), depth+1); err != nil {
			return err
		}
	}
	return nil
}
