package predict

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"
)

const floatBytes = 8

// A spool holds evaluated arrays on disk, since NPZ and VTK want one whole array after another.
// After the arrays comes a byte for each point: hiddenPoint if it was left blank, or else 0.
type spool struct {
	ctx   context.Context
	file  *os.File
	rows  int
	names []string // of the arrays; no two are the same
}

// fill evaluates the expressions, and for a list the coordinates too.
func (s *spool) fill(j *Job, points Points, order binary.AppendByteOrder) error {
	var columns []int
	_, isList := points.(List)
	names := j.names()
	for i, name := range names {
		if slices.Index(names, name) == i && (isList || i >= len(j.model.Axes)) {
			columns, s.names = append(columns, i), append(s.names, name)
		}
	}
	s.rows = points.Len()
	encode := func(b *block) []byte {
		rows := len(b.columns[0])
		data := make([]byte, 0, rows*(len(columns)*floatBytes+1))
		for _, i := range columns {
			data = appendFloats(data, order, b.columns[i]...)
		}
		marks := make([]byte, rows)
		if j.Blank {
			for _, row := range b.outside {
				marks[row] = hiddenPoint
			}
		}
		return append(data, marks...)
	}
	return j.stream(s.ctx, points, encode, func(b *block) error {
		for i, data := 0, b.encoded; len(data) > 0; i++ {
			offset, size := s.locate(i, b.from, len(b.columns[0]))
			if _, err := s.file.WriteAt(data[:size], offset); err != nil {
				return err
			}
			data = data[size:]
		}
		return nil
	})
}

// locate finds some rows of the i-th array or, one past the last array, of the marks.
func (s *spool) locate(i, from, rows int) (offset, size int64) {
	width := int64(floatBytes)
	if i == len(s.names) {
		width = 1
	}
	return int64(i)*int64(s.rows)*floatBytes + int64(from)*width, int64(rows) * width
}

// copy writes out what locate finds.
func (s *spool) copy(w io.Writer, i, from, rows int) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	offset, size := s.locate(i, from, rows)
	_, err := io.Copy(w, io.NewSectionReader(s.file, offset, size))
	return err
}

func appendFloats(data []byte, order binary.AppendByteOrder, values ...float64) []byte {
	for _, v := range values {
		data = order.AppendUint64(data, math.Float64bits(v))
	}
	return data
}
