package diff

import "github.com/jetpinn/jetpinn/kernels"

// Tabulator evaluates expressions down columns of numbers. It is not safe for concurrent use.
type Tabulator struct {
	program *kernels.Program[float64]
	arena   []float64
	inputs  int
}

// tabulatorRows is how many rows of each column an instruction covers.
const tabulatorRows = 4

// NewTabulator compiles expressions whose leaves are all among those listed.
func NewTabulator(leaves, exprs []Expr) *Tabulator {
	rows := map[Expr]int{}
	for i, leaf := range leaves {
		rows[leaf] = i * tabulatorRows
	}
	assignments := make([]Assignment, len(exprs))
	for i, e := range exprs {
		assignments[i] = Assignment{(len(leaves) + i) * tabulatorRows, e}
	}
	code, end := Compile(rows, (len(leaves)+len(exprs))*tabulatorRows, tabulatorRows, assignments)
	return &Tabulator{kernels.For[float64]().Compile(code[0]), kernels.Alloc[float64](end * kernels.Lanes[float64]()), len(leaves)}
}

// Fill sets the first n values of results[i] to those of expression i, where columns[j] holds those of leaf j.
func (t *Tabulator) Fill(results, columns [][]float64, n int) {
	block := tabulatorRows * kernels.Lanes[float64]()
	for from := 0; from < n; from += block {
		to := min(n, from+block)
		for j, column := range columns {
			copy(t.arena[j*block:], column[from:to])
		}
		t.program.Run(t.arena, tabulatorRows)
		for i, result := range results {
			copy(result[from:to], t.arena[(t.inputs+i)*block:])
		}
	}
}

// Tabulate returns the values of the expressions at n points, where columns[j] holds those of leaf j.
func Tabulate(leaves []Expr, columns [][]float64, n int, exprs ...Expr) [][]float64 {
	results := make([][]float64, len(exprs))
	for i := range results {
		results[i] = make([]float64, n)
	}
	NewTabulator(leaves, exprs).Fill(results, columns, n)
	return results
}
