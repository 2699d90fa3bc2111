package table

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
)

// The layout is judged from the start of a file, up to the first of these.
const (
	headRecords      = 400
	headBytes        = 256 << 10
	headSkippedBytes = 1 << 20 // of comments and blank lines
)

// readText reads delimited text of about the given number of lines.
func (f *File) readText(content io.Reader, lines int) error {
	records := newRecordReader(f, content)
	head, err := readHead(records)
	if err != nil {
		return err
	}
	l, ok := detectLayout(head)
	if !ok {
		return errors.New("found no rows of numbers; expected columns separated by commas, semicolons, tabs or spaces")
	}
	b, err := newTextBody(f, l, lines)
	if err != nil {
		return err
	}
	for _, rec := range head[l.firstRow:] {
		if err := b.add(rec); err != nil {
			return err
		}
	}
	for {
		rec, err := records.next()
		if errors.Is(err, io.EOF) {
			b.finish()
			return nil
		}
		if err == nil {
			err = b.add(rec)
		}
		if err != nil {
			return err
		}
	}
}

func readHead(records *recordReader) ([]record, error) {
	const fewestRecords = 4 // a title, names, units and a row, however long they are
	var head []record
	var count, size, skipped int
	for count < headRecords && (size < headBytes || count < fewestRecords) && skipped < headSkippedBytes {
		rec, err := records.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if _, isComment := rec.comment(); isComment || len(trimBlanks(rec.text)) == 0 {
			skipped += len(rec.text) + 1
		} else {
			count, size = count+1, size+len(rec.text)
		}
		head = append(head, record{rec.line, bytes.Clone(rec.text)})
	}
	return head, nil
}

// textBody fills a file's columns row by row.
type textBody struct {
	layout
	file  *File
	marks []marks
	cells [][]byte
}

var positionalPattern = regexp.MustCompile(`^c[0-9]+$`)

func newTextBody(f *File, l layout, lines int) (*textBody, error) {
	columns := max(l.width, len(l.names))
	if columns > maxColumns {
		return nil, errManyColumns
	}
	if err := f.reserve(lines * columns); err != nil {
		return nil, err
	}
	// Where the header has names like c2 of its own, they cannot also mean positions.
	byPosition := !slices.ContainsFunc(l.names, positionalPattern.Match)
	for j := range columns {
		a := &array{name: positionalName(j), values: make([]float64, 0, lines)}
		if j < len(l.names) && len(l.names[j]) > 0 {
			a.name = columnName(l.names[j])
			if byPosition && (l.commented || !identifier.MatchString(withoutUnit(a.name))) {
				a.positional = positionalName(j)
			}
		}
		f.arrays = append(f.arrays, a)
	}
	f.lines.header = l.header
	return &textBody{layout: l, file: f, marks: make([]marks, columns)}, nil
}

func (b *textBody) add(rec record) error {
	if _, isComment := rec.comment(); isComment {
		return nil
	}
	f := b.file
	b.cells = split(b.cells[:0], rec.text, b.delimiter)
	used := filled(b.cells)
	if used == 0 {
		return nil
	}
	if n := len(f.arrays); len(b.cells) < b.width || used > n && !bytes.HasPrefix(b.cells[n], []byte("#")) {
		return b.widthError(rec.line)
	}
	for j, a := range f.arrays {
		v, kind := math.NaN(), missingCell
		if j < used {
			v, kind = parseCell(b.cells[j])
		}
		switch kind {
		case numberCell:
			b.marks[j].note(b.cells[j], rec.line)
		case textCell:
			a.text.add(f.lines.rows, b.cells[j])
		case missingCell:
		}
		a.values = append(a.values, v)
	}
	f.lines.addRow(rec.line)
	return nil
}

func (b *textBody) widthError(line int) error {
	advice := "write NA for a missing value, and # before a note"
	if len(b.cells) > b.width {
		advice = "put quotation marks round a cell that holds the delimiter"
	}
	return b.file.errorf(line, "the table has %d columns, but this row has %d; %s", b.width, len(b.cells), advice)
}

func (b *textBody) finish() {
	f := b.file
	f.checkMarks(b.marks, b.delimiter)
	for _, a := range f.arrays {
		a.shape = []int{f.lines.rows}
	}
	// A delimiter at the end of each line makes no column.
	for j := len(f.arrays) - 1; j > 0 && (j >= len(b.names) || len(b.names[j]) == 0); j-- {
		a := f.arrays[j]
		if len(a.text.indices) > 0 || slices.ContainsFunc(a.values, func(v float64) bool { return !math.IsNaN(v) }) {
			break
		}
		f.arrays = f.arrays[:j]
	}
}
