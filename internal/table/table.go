package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Table is a choice of a file's columns, all of one length, under the names that were asked for.
type Table struct {
	file    *File
	rows    int
	columns map[string]*array
}

// Table gives those of the wanted names that the file has. A wanted name also matches a name in
// another letter case or with a unit in brackets, where only one column fits and no other wanted
// name has it exactly. NAME_c2 is the second column of the matrix NAME.
//
// Gridded arrays are unrolled, last index fastest, with vectors repeated along the dimension that
// has their length, and scalars everywhere. Where the lengths leave doubt, axes must name the vector
// along each dimension of an array, as in {"C": {"t", "x"}}; "_" marks a dimension that has none.
func (f *File) Table(wanted []string, axes map[string][]string) (*Table, error) {
	columns, err := f.match(wanted)
	if err != nil {
		return nil, err
	}
	var chosen []*array
	for _, name := range wanted {
		a := columns[name]
		if a == nil || slices.Contains(chosen, a) {
			continue
		}
		if a.values == nil && a.fault != nil {
			return nil, a.fault
		}
		chosen = append(chosen, a)
	}
	unrolled, err := f.unroll(chosen, axes)
	// Without the array that they are the axes of, vectors fit nothing, and its absence is the real cause.
	if absent := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return columns[name] != nil }); errors.Is(err, errMisfit) && len(absent) > 0 {
		err = fmt.Errorf("%w; the file has no %s, but %s", err, strings.Join(absent, " or "), listed(f.Names()))
	}
	if err != nil {
		return nil, f.located(err)
	}
	t := &Table{file: f, columns: columns, rows: f.lines.rows}
	for name, a := range columns {
		columns[name] = unrolled[a]
		t.rows = len(unrolled[a].values)
	}
	return t, nil
}

// Rows is the length of every column.
func (t *Table) Rows() int { return t.rows }

// Has reports whether the file had this wanted name.
func (t *Table) Has(name string) bool { return t.columns[name] != nil }

// Line is the line of a text file, from 1, on which a row starts. It is 0 for other formats.
func (t *Table) Line(row int) int { return t.file.lines.line(row) }

// Numbers gives a column, with NaN for missing values. The slice is shared and must not be changed.
// Text, an infinite value or an absent column is an error.
func (t *Table) Numbers(name string) ([]float64, error) {
	a := t.columns[name]
	if a == nil {
		return nil, t.file.errorf(0, "there is no column %q; the file has %s", name, listed(t.file.Names()))
	}
	if len(a.text.indices) > 0 {
		row := int(a.text.indices[0])
		text, _ := a.text.at(row)
		advice := "leave the cell empty if the value is missing"
		if strings.Trim(strings.TrimLeft(text, "+-"), "0123456789.,' \u00a0\u202f") == "" {
			advice = "write numbers with no thousands separators"
		}
		return nil, t.cellError(a, row, strconv.Quote(clipped(text))+" is not a number; "+advice)
	}
	if row := slices.IndexFunc(a.values, func(v float64) bool { return math.IsInf(v, 0) }); row >= 0 {
		return nil, t.cellError(a, row, "the value is infinite; write NaN if it is missing")
	}
	if a.fault != nil {
		return nil, a.fault
	}
	return a.values, nil
}

func (t *Table) cellError(a *array, row int, cause string) error {
	if line := t.Line(row); line > 0 {
		return t.file.errorf(line, "column %q: %s", a.name, cause)
	}
	return t.file.errorf(0, "%q, element %d: %s", a.name, row+1, cause)
}

// Text gives a column as text: numbers in their shortest form, and "" for missing values.
// It is nil for an absent column.
func (t *Table) Text(name string) []string {
	a := t.columns[name]
	if a == nil {
		return nil
	}
	cells := make([]string, len(a.values))
	for row, v := range a.values {
		if text, ok := a.text.at(row); ok {
			cells[row] = text
		} else {
			cells[row] = string(AppendNumber(nil, v))
		}
	}
	return cells
}

// listed joins names for a message, up to a readable number.
func listed(names []string) string {
	const most = 20
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}

// clipped shortens a cell for a message.
func clipped(text string) string {
	const most = 40
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "..."
	}
	return text
}
