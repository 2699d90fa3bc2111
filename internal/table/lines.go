package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sort"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// record is a line of text, or several where a quoted cell holds a line break.
type record struct {
	line int
	text []byte
}

// comment gives the text after a leading # or %.
func (r record) comment() ([]byte, bool) {
	text := trimBlanks(r.text)
	if len(text) == 0 || text[0] != '#' && text[0] != '%' {
		return nil, false
	}
	for _, spreadsheetError := range []string{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"} {
		if bytes.HasPrefix(text, []byte(spreadsheetError)) {
			return nil, false
		}
	}
	return bytes.TrimLeft(text, "#% \t"), true
}

// recordReader streams records. Each one's text is valid until the next is read.
type recordReader struct {
	file    *File
	scanner *bufio.Scanner
	line    int
	joined  []byte
}

func newRecordReader(f *File, content io.Reader) *recordReader {
	scanner := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes)
	scanner.Split(scanLines)
	return &recordReader{file: f, scanner: scanner}
}

// next gives io.EOF after the last record.
func (r *recordReader) next() (record, error) {
	if !r.scanner.Scan() {
		err := r.scanner.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			return record{}, r.file.errorf(r.line+1, "the line is longer than the limit of %d MiB", maxLineBytes>>20)
		}
		if err == nil {
			err = io.EOF
		}
		return record{}, err
	}
	r.line++
	rec := record{r.line, r.scanner.Bytes()}
	if _, isComment := rec.comment(); isComment || !endsInQuotes(rec.text, false) {
		return rec, nil
	}
	r.joined = append(r.joined[:0], rec.text...)
	for len(r.joined) < maxLineBytes && r.scanner.Scan() {
		r.line++
		r.joined = append(append(r.joined, '\n'), r.scanner.Bytes()...)
		if !endsInQuotes(r.scanner.Bytes(), true) {
			return record{rec.line, r.joined}, nil
		}
	}
	return record{}, r.file.errorf(rec.line, "a quotation mark opens a cell and is never closed")
}

// scanLines splits at LF, CRLF or a lone CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, c := range data {
		switch {
		case c > '\r':
		case c == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		case c == '\n', c == '\r' && (i+1 < len(data) || atEOF):
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// endsInQuotes reports whether a quoted cell is open at the end of a line. A quotation mark opens
// one only at the start of a cell, so that 5" is plain text.
func endsInQuotes(line []byte, open bool) bool {
	for at := 0; ; at++ {
		i := bytes.IndexByte(line[at:], '"')
		if i < 0 {
			return open
		}
		at += i
		switch {
		case open && at+1 < len(line) && line[at+1] == '"':
			at++
		case open:
			open = false
		default:
			before := bytes.TrimRight(line[:at], " ")
			open = len(before) == 0 || isDelimiter(rune(before[len(before)-1]))
		}
	}
}

// lineIndex maps rows to lines. It stores only the rows at which the two stop advancing together.
type lineIndex struct {
	header int // the line of the names, if any
	rows   int
	jumps  []lineJump
}

type lineJump struct{ row, ahead int32 }

func (x *lineIndex) addRow(line int) {
	if ahead := int32(line - x.rows); len(x.jumps) == 0 || x.jumps[len(x.jumps)-1].ahead != ahead {
		x.jumps = append(x.jumps, lineJump{int32(x.rows), ahead})
	}
	x.rows++
}

func (x *lineIndex) line(row int) int {
	i := sort.Search(len(x.jumps), func(i int) bool { return int(x.jumps[i].row) > row })
	if i == 0 {
		return 0
	}
	return row + int(x.jumps[i-1].ahead)
}
