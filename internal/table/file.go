package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// File is the content of a data file: the columns of a table, or named arrays of any shape.
type File struct {
	name   string
	arrays []*array
	lines  lineIndex // of a text file's rows
	values int       // counted against maxValues
}

// Read reads a file's content. The name is used only in errors.
func Read(name string, data []byte) (*File, error) {
	return read(name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// ReadFile reads the file at path. Text is streamed, and a file past MaxBytes is refused unread.
func ReadFile(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, systemError(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, systemError(path, err)
	}
	if info.Mode().IsRegular() {
		return read(path, io.NewSectionReader(file, 0, info.Size()))
	}
	// A pipe has no size, and can be read only once.
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, systemError(path, err)
	}
	return Read(path, data)
}

func systemError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &Error{File: path, Cause: err.Error()}
}

// Names lists the file's columns or arrays, in the file's order.
func (f *File) Names() []string {
	names := make([]string, len(f.arrays))
	for i, a := range f.arrays {
		names[i] = a.name
	}
	return names
}

func read(name string, stored *io.SectionReader) (*File, error) {
	f := &File{name: name}
	if err := f.load(stored); err != nil {
		return nil, f.located(err)
	}
	if len(f.arrays) == 0 {
		return nil, f.errorf(0, "the file holds no arrays")
	}
	return f, nil
}

// load goes through the content twice. The first pass only measures, so that oversized content is
// refused with nothing allocated, and the second can allocate exactly what it needs.
func (f *File) load(stored *io.SectionReader) error {
	if stored.Size() > MaxBytes {
		return errTooLarge
	}
	var size survey
	content, err := inflated(stored)
	if err == nil {
		_, err = io.Copy(&size, content)
	}
	if errors.Is(err, errTooLarge) {
		return err
	}
	if err != nil {
		return fmt.Errorf("the file is cut short or damaged: %w", err)
	}
	decode, err := binaryFormat(size.head)
	if err != nil {
		return err
	}
	if content, err = inflated(stored); err != nil {
		return err
	}
	if decode == nil {
		return f.readText(content, max(size.feeds, size.returns)+1)
	}
	data := make([]byte, size.bytes)
	if _, err := io.ReadFull(content, data); err != nil {
		return err
	}
	return decode(f, data)
}

// inflated reads the content from its start, through gzip if it is compressed.
func inflated(stored *io.SectionReader) (io.Reader, error) {
	content := io.NewSectionReader(stored, 0, stored.Size())
	var magic [2]byte
	if n, _ := content.ReadAt(magic[:], 0); string(magic[:n]) == "\x1f\x8b" {
		return gzip.NewReader(content)
	}
	return content, nil
}

// survey measures what is written to it, and fails past MaxBytes.
type survey struct {
	head                  []byte
	bytes, feeds, returns int
}

func (s *survey) Write(p []byte) (int, error) {
	s.head = append(s.head, p[:min(len(p), signatureBytes-len(s.head))]...)
	s.feeds += bytes.Count(p, []byte{'\n'})
	s.returns += bytes.Count(p, []byte{'\r'})
	if s.bytes += len(p); s.bytes > MaxBytes {
		return 0, errTooLarge
	}
	return len(p), nil
}

// reserve counts n values against the limit, before they are allocated.
func (f *File) reserve(n int) error {
	if n > maxValues-f.values {
		return errManyValues
	}
	f.values += n
	return nil
}

func (f *File) add(a *array) error {
	if len(f.arrays) == maxColumns {
		return errManyColumns
	}
	f.arrays = append(f.arrays, a)
	return nil
}
