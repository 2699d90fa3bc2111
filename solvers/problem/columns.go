package problem

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/table"
)

// A formula is an expression of a file's columns.
type formula struct {
	text    excerpt
	expr    diff.Expr
	leaves  []diff.Expr
	columns []string // the column that each leaf stands for
}

// formulaWords finds names in backquotes, numbers, and names with any bracket that follows them.
var formulaWords = regexp.MustCompile("`[^`]+`" + `|[\d.]+(?:[eE][-+−–]?\d+)?|[\pL_][\pL\p{Nd}_₀-₉]*(?:\s*\()?`)

func columnFormula(name string) formula {
	leaf := diff.Variable(name)
	return formula{excerptOf(name), leaf, []diff.Expr{leaf}, []string{name}}
}

// readFormula takes every name in an expression for a column. A text that is a column's whole name,
// such as "Time (s)", is that column.
func readFormula(text excerpt, inFile []string) (formula, error) {
	if _, err := strconv.ParseFloat(text.String(), 64); err != nil && slices.Contains(inFile, text.String()) {
		return columnFormula(text.String()), nil
	}
	f, scope := formula{text: text}, diff.Scope{}
	plain := formulaWords.ReplaceAllStringFunc(text.String(), func(word string) string {
		column := strings.Trim(word, "`")
		if column != word { // The stand-in is as long, so that carets stay in place.
			word = strings.ReplaceAll(fmt.Sprintf("_%-*d", len(word)-1, len(f.leaves)), " ", "_")
		}
		isPi := (word == "pi" || word == "π") && !slices.Contains(inFile, word)
		if diff.IsName(word) && !isPi && !slices.Contains(scope.Variables, word) {
			scope.Variables = append(scope.Variables, word)
			f.leaves, f.columns = append(f.leaves, diff.Variable(word)), append(f.columns, column)
		}
		return word
	})
	var err error
	f.expr, err = scope.Parse(plain)
	return f, text.widen(err)
}

// A sheet is a table with what is needed to speak of it.
type sheet struct {
	*table.Table
	name   string
	inFile []string
}

func (s sheet) lacks(f formula, column string) error {
	return f.text.errorf("%s has no column %q%s", s.name, column, hint(column, s.inFile))
}

func (s sheet) rowError(row int, cause string) error {
	return &table.Error{File: s.name, Line: s.Line(row), Cause: fmt.Sprintf("%s in row %d", cause, row+1)}
}

// evaluate returns a formula's value in every row, and NaN where a column that it uses is missing.
// A value that is otherwise not finite is an error in the rows that are picked, if any.
func (s sheet) evaluate(f formula, picked []bool) ([]float64, error) {
	columns := make([][]float64, len(f.columns))
	for i, name := range f.columns {
		if !s.Has(name) {
			return nil, s.lacks(f, name)
		}
		var err error
		if columns[i], err = s.Numbers(name); err != nil {
			return nil, err
		}
	}
	if len(f.leaves) == 1 && f.expr == f.leaves[0] {
		return columns[0], nil
	}
	values := diff.Tabulate(f.leaves, columns, s.Rows(), f.expr)[0]
	for row, value := range values {
		if slices.ContainsFunc(columns, func(column []float64) bool { return math.IsNaN(column[row]) }) {
			values[row] = math.NaN()
		} else if !finite(value) && picked != nil && picked[row] {
			return nil, s.rowError(row, fmt.Sprintf("%s is %v", f.text, value))
		}
	}
	return values, nil
}

// A criterion is one comparison of a where: of two formulas, or of a column with a text.
type criterion struct {
	comparison
	sides  []formula
	quoted string
}

// readWhere returns alternatives, in each of which every criterion must hold.
func readWhere(where string, inFile []string) (alternatives [][]criterion, err error) {
	if strings.TrimSpace(where) == "" {
		return [][]criterion{nil}, nil
	}
	for _, clause := range excerptOf(where).split("|") {
		var all []criterion
		for _, part := range clause.split(",") {
			chain := part.comparisons()
			if len(chain) == 0 {
				return nil, part.errorf("a comparison should be here, such as site = 3, t < 10 or name = 'inlet'")
			}
			for _, link := range chain {
				one, err := readCriterion(link, inFile)
				if err != nil {
					return nil, err
				}
				all = append(all, one)
			}
		}
		alternatives = append(alternatives, all)
	}
	return alternatives, nil
}

func readCriterion(link comparison, inFile []string) (criterion, error) {
	c := criterion{comparison: link}
	for _, side := range []excerpt{link.left, link.right} {
		if text, isQuoted := unquote(side.String()); isQuoted {
			c.quoted = text
			continue
		}
		f, err := readFormula(side, inFile)
		if err != nil {
			return c, err
		}
		c.sides = append(c.sides, f)
	}
	isColumn := len(c.sides) == 1 && c.sides[0].expr.Kind() == diff.KindVariable
	if len(c.sides) < 2 && (!isColumn || link.sign != "=" && link.sign != "!=") {
		return c, link.left.errorf("quoted text is compared with one column, by = or !=")
	}
	return c, nil
}

// pick returns which rows meet a where.
func (s sheet) pick(alternatives [][]criterion) ([]bool, error) {
	picked := make([]bool, s.Rows())
	for _, all := range alternatives {
		var tests []func(row int) bool
		for _, c := range all {
			test, err := s.test(c)
			if err != nil {
				return nil, err
			}
			tests = append(tests, test)
		}
		for row := range picked {
			picked[row] = picked[row] || !slices.ContainsFunc(tests, func(test func(int) bool) bool { return !test(row) })
		}
	}
	return picked, nil
}

func (s sheet) test(c criterion) (func(row int) bool, error) {
	if len(c.sides) == 1 {
		column := c.sides[0].columns[0]
		if !s.Has(column) {
			return nil, s.lacks(c.sides[0], column)
		}
		cells := s.Text(column)
		return func(row int) bool { return (cells[row] == c.quoted) == (c.sign == "=") }, nil
	}
	if f := c.sides[1]; f.expr.Kind() == diff.KindVariable && !s.Has(f.columns[0]) {
		return nil, f.text.errorf("%s has no column %q; if it is text, quote it, as in '%[2]s'", s.name, f.columns[0])
	}
	left, err := s.evaluate(c.sides[0], nil)
	if err != nil {
		return nil, err
	}
	right, err := s.evaluate(c.sides[1], nil)
	return func(row int) bool { return c.holds(roundedExcess(left[row], right[row])) }, err
}

// roundedExcess returns a − b, or 0 if that is only rounding: of arithmetic, or of a fraction stored as a float32.
func roundedExcess(a, b float64) float64 {
	single := float64(float32(a))
	if math.Abs(a-b) <= 1e-14*math.Abs(a) || float32(a) == float32(b) && (single == a || single == b) && single != math.Trunc(single) {
		return 0
	}
	return a - b
}
