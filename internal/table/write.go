package table

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"
)

// WriteCSV writes named columns of one length. Numbers have the fewest digits that read back
// exactly, and NaN is an empty cell. A name that a spreadsheet would take for a formula or a number
// gets a leading apostrophe, which Read removes.
func WriteCSV(w io.Writer, names []string, columns [][]float64) error {
	if len(names) != len(columns) {
		panic("table: the numbers of names and columns differ")
	}
	header, rows := make([]string, len(names)), 0
	for j, name := range names {
		header[j], rows = guarded(name, missingCell), len(columns[j])
		if rows != len(columns[0]) {
			panic("table: the columns differ in length")
		}
	}
	out := bufio.NewWriterSize(w, 64<<10)
	if _, err := out.WriteString(strings.Join(header, ",") + "\n"); err != nil {
		return err
	}
	var line []byte
	for i := range rows {
		line = AppendRow(line[:0], columns, i)
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// AppendRow appends one row of some columns, as a line of [WriteCSV].
func AppendRow(text []byte, columns [][]float64, row int) []byte {
	for _, column := range columns {
		text = append(AppendNumber(text, column[row]), ',')
	}
	text[len(text)-1] = '\n'
	return text
}

// TextCell returns a text as a cell that no spreadsheet takes for a formula or a number. A word such as none stays as it is.
func TextCell(text string) string { return guarded(text, numberCell) }

// guarded quotes a text, and gives it an apostrophe if it looks like a formula, a number or a cell of that other kind.
func guarded(name string, other cellKind) string {
	name = strings.TrimSpace(name)
	if _, kind := parseCell([]byte(name)); name != "" && (kind == numberCell || kind == other || strings.ContainsAny(name[:1], "=+-@'")) {
		name = "'" + name
	}
	if strings.ContainsAny(name, delimiters+"\"\r\n#%") {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

// AppendNumber appends a number as [WriteCSV] writes it.
func AppendNumber(text []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return text
	case math.IsInf(v, 1):
		return append(text, "Inf"...)
	case size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(text, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}
