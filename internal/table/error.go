package table

import (
	"errors"
	"fmt"
)

// Limits on one file.
const (
	// MaxBytes is the largest size, both as stored and after decompression.
	MaxBytes = 256 << 20

	maxValues    = 32 << 20 // cells or array elements, also after unrolling a grid
	maxColumns   = 1 << 16  // columns or arrays
	maxLineBytes = 4 << 20
	maxRank      = 32 // dimensions of an array, and depth of nested structures
)

var (
	errTooLarge    = fmt.Errorf("the file is larger than the limit of %d MiB (after decompression); keep fewer rows or columns", MaxBytes>>20)
	errManyValues  = fmt.Errorf("the data has more than the limit of %d values; keep fewer rows or columns", maxValues)
	errManyColumns = fmt.Errorf("the file has more than the limit of %d columns or arrays", maxColumns)
	errCutShort    = errors.New("the file is cut short or damaged: it holds less data than its header says")
)

// Error says what is wrong with a data file, and where.
type Error struct {
	File  string
	Line  int // from 1; 0 where no line applies
	Cause string
}

func (e *Error) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
	}
	return e.File + ": " + e.Cause
}

func (f *File) errorf(line int, format string, args ...any) error {
	return &Error{File: f.name, Line: line, Cause: fmt.Sprintf(format, args...)}
}

// located gives err the file's name, unless it has it already.
func (f *File) located(err error) error {
	if _, ok := errors.AsType[*Error](err); ok {
		return err
	}
	return f.errorf(0, "%v", err)
}
