package table

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// delimiters are in order of preference. A space stands for any run of spaces and tabs.
const delimiters = "\t;|, "

func isDelimiter(r rune) bool { return strings.ContainsRune(delimiters, r) }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func trimBlanks(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

// split appends a record's cells, unquoted and trimmed, to cells. It stops once past maxColumns.
// It stands in for encoding/csv, which cannot split at runs of blanks and allocates for every row.
func split(cells [][]byte, text []byte, delimiter byte) [][]byte {
	for len(cells) <= maxColumns {
		for len(text) > 0 && (text[0] == ' ' || text[0] == '\t' && delimiter != '\t') {
			text = text[1:]
		}
		if delimiter == ' ' && (len(text) == 0 || bytes.HasPrefix(text, []byte("# "))) {
			break
		}
		quoted := quotedLength(text)
		end := quoted
		for end < len(text) && text[end] != delimiter && (delimiter != ' ' || text[end] != '\t') {
			end++
		}
		cell := bytes.TrimSpace(text[:end])
		if quoted > 0 && quoted == len(cell) {
			cell = bytes.TrimSpace(cell[1 : quoted-1])
			if bytes.IndexByte(cell, '"') >= 0 {
				cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
			}
		}
		cells = append(cells, cell)
		if end == len(text) {
			break
		}
		text = text[end+1:]
	}
	return cells
}

// quotedLength is the length, with both marks, of the quotation that starts text, or 0.
func quotedLength(text []byte) int {
	if len(text) == 0 || text[0] != '"' {
		return 0
	}
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			if i++; i == len(text) || text[i] != '"' {
				return i
			}
		}
	}
	return 0
}

// filled is the number of cells up to the last that is not empty.
func filled(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}

type cellKind int

const (
	missingCell cellKind = iota
	numberCell
	textCell
)

var missingWords = []string{"", "na", "n/a", "nan", "-nan", "+nan", "-nan(ind)", "nan(ind)", "#n/a", "<na>", "null", "none", "missing", "-", "--", "–", "—"}

// Fortran leaves out the letter when an exponent has three digits: 0.1234-100.
var bareExponent = regexp.MustCompile(`^([+-]?[0-9]*\.[0-9]+)([+-][0-9]{3})$`)

// parseCell reads a trimmed cell. The value is NaN unless the cell is a number.
func parseCell(cell []byte) (float64, cellKind) {
	if v, ok := parseNumber(cell); ok {
		return v, numberCell
	}
	for _, word := range missingWords {
		if len(cell) == len(word) && bytes.EqualFold(cell, []byte(word)) {
			return math.NaN(), missingCell
		}
	}
	if word := bytes.TrimLeft(cell, "+-"); bytes.EqualFold(word, []byte("inf")) || bytes.EqualFold(word, []byte("infinity")) {
		if cell[0] == '-' {
			return math.Inf(-1), numberCell
		}
		return math.Inf(1), numberCell
	}
	return math.NaN(), textCell
}

// parseNumber reads a decimal number, with a decimal comma, a D exponent or a Unicode minus too.
func parseNumber(cell []byte) (float64, bool) {
	const minus = "−"
	var buffer [32]byte
	plain := buffer[:0]
	for i := 0; i < len(cell); i++ {
		switch c := cell[i]; {
		case isDigit(c), c == '.', c == '-', c == '+', c == 'e', c == 'E':
			plain = append(plain, c)
		case c == 'd', c == 'D':
			plain = append(plain, 'e')
		case c == ',' && i > 0 && isDigit(cell[i-1]) && i+1 < len(cell) && isDigit(cell[i+1]):
			plain = append(plain, '.')
		case bytes.HasPrefix(cell[i:], []byte(minus)):
			plain = append(plain, '-')
			i += len(minus) - 1
		default:
			return 0, false
		}
	}
	if len(plain) == 0 {
		return 0, false
	}
	v, err := strconv.ParseFloat(string(plain), 64)
	if err != nil && bareExponent.Match(cell) {
		v, err = strconv.ParseFloat(string(bareExponent.ReplaceAll(cell, []byte("${1}e${2}"))), 64)
	}
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}
