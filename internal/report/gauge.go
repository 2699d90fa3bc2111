package report

import (
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const alignedNote = "Aligned with the truth first, as its gauge allows."

// align is solvers.Align for points that follow one another, and values that may be masked.
func align(system *problem.System, e diff.Expr, points, values []float64) bool {
	if !slices.ContainsFunc(system.Fields, func(f problem.Field) bool { return f.Gauge != "" }) {
		return false
	}
	rows := slices.DeleteFunc(indices(len(values)), func(row int) bool { return !drawable(values[row]) })
	columns, known := make([][]float64, len(system.Coordinates)), pick(values, rows)
	for axis := range columns {
		columns[axis] = make([]float64, len(rows))
		for i, row := range rows {
			columns[axis][i] = points[row*len(columns)+axis]
		}
	}
	aligned := solvers.Align(system, e, columns, known)
	for i, row := range rows {
		values[row] = known[i]
	}
	return aligned
}
