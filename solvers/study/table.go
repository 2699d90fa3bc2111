package study

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/jetpinn/jetpinn/internal/table"
	"github.com/jetpinn/jetpinn/solvers"
)

// A column gives a string, an int or a Number for each row.
type column[T any] struct {
	name  string
	value func(T) any
}

// WriteRuns writes runs.csv, which has a row for each run.
func (r *Results) WriteRuns(w io.Writer) error {
	columns := append(settingColumns(r, func(r Run) Setting { return r.Setting }), []column[Run]{
		{"seed", func(r Run) any { return r.Seed }},
		{"stop", func(r Run) any { return r.Stop }},
		{"iterations", func(r Run) any { return r.Iterations }},
		{"seconds", func(r Run) any { return r.Seconds }},
		{"loss", func(r Run) any { return r.Loss }},
		{"residual", func(r Run) any { return r.Residual }},
		{"error", func(r Run) any { return r.Error }},
		{"mse", func(r Run) any { return r.MSE }},
	}...)
	for _, name := range quantities(r.Runs) {
		columns = append(columns, []column[Run]{
			{"rms_" + name, func(r Run) any { return r.rms(name) }},
			{"rel_l2_" + name, func(r Run) any { return numberIf(r.rms(name).Known(), r.Errors[name].RelL2) }},
		}...)
	}
	for _, name := range unknowns(r.Runs) {
		columns = append(columns, column[Run]{"unknown_" + name, func(r Run) any { return r.unknown(name) }})
	}
	return writeCSV(w, r.Runs, append(columns, []column[Run]{
		{"conflict_rate", func(r Run) any { return Number(r.conflict().Rate) }},
		{"conflict_cost", func(r Run) any { return Number(r.conflict().Cost) }},
		{"conflict_median_cost", func(r Run) any { return Number(r.conflict().MedianCost) }},
		{"warnings", func(r Run) any { return len(r.Warnings) }},
		{"failure", func(r Run) any { return r.Failure }},
		{"folder", func(r Run) any { return r.Folder }},
	}...))
}

// WriteSummary writes summary.csv, which has a row for each cell.
func (r *Results) WriteSummary(w io.Writer) error {
	columns := settingColumns(r, func(c Cell) Setting { return c.Setting })
	add := func(name string, value func(Cell) any) { columns = append(columns, column[Cell]{name, value}) }
	addAll := func(name string, of func(Cell) Statistics) {
		add(name+"_mean", func(c Cell) any { return of(c).Mean })
		add(name+"_deviation", func(c Cell) any { return of(c).Deviation })
		add(name+"_median", func(c Cell) any { return of(c).Median })
	}
	add("runs", func(c Cell) any { return c.Runs })
	add("failed", func(c Cell) any { return c.Failed })
	addAll("error", func(c Cell) Statistics { return c.Error })
	add("error_averaged", func(c Cell) any { return c.Averaged.Error })
	addAll("residual", func(c Cell) Statistics { return c.Residual })
	add("kendall_tau", func(c Cell) any { return c.Tau })
	addAll("loss", func(c Cell) Statistics { return c.Loss })
	addAll("seconds", func(c Cell) Statistics { return c.Seconds })
	for _, name := range quantities(r.Runs) {
		addAll("rms_"+name, func(c Cell) Statistics { return lookUp(c.RMS, name) })
		add("rms_"+name+"_averaged", func(c Cell) any { return c.Averaged.rms(name) })
	}
	for _, name := range unknowns(r.Runs) {
		addAll("unknown_"+name, func(c Cell) Statistics { return lookUp(c.Unknowns, name) })
	}
	addAll("conflict_rate", func(c Cell) Statistics { return c.ConflictRate })
	addAll("conflict_cost", func(c Cell) Statistics { return c.ConflictCost })
	addAll("conflict_median_cost", func(c Cell) Statistics { return c.ConflictMedianCost })
	return writeCSV(w, r.Cells, columns)
}

func lookUp(statistics map[string]Statistics, name string) Statistics {
	if s, ok := statistics[name]; ok {
		return s
	}
	return describe(nil)
}

func settingColumns[T any](r *Results, setting func(T) Setting) []column[T] {
	columns := []column[T]{{"arm", func(row T) any { return setting(row).Arm }}}
	for i, name := range r.Factors {
		columns = append(columns, column[T]{name, func(row T) any {
			if value := setting(row).Value(i); value.Known() {
				return value
			}
			return setting(row).Levels[i]
		}})
	}
	return columns
}

// Value returns the level of a factor as a number, which is missing if its label is not one.
func (s Setting) Value(factor int) Number {
	value, err := strconv.ParseFloat(s.Levels[factor], 64)
	return numberIf(err == nil, value)
}

func quantities(runs []Run) []string {
	return namesIn(runs, func(r Run) map[string]solvers.Score { return r.Errors })
}

func unknowns(runs []Run) []string {
	return namesIn(runs, func(r Run) map[string]solvers.Estimate { return r.Unknowns })
}

func namesIn[T any](runs []Run, of func(Run) map[string]T) []string {
	all := map[string]T{}
	for _, r := range runs {
		maps.Copy(all, of(r))
	}
	return slices.Sorted(maps.Keys(all))
}

func writeCSV[T any](w io.Writer, rows []T, columns []column[T]) error {
	var text bytes.Buffer
	writeRow(&text, each(columns, func(c column[T]) any { return c.name }))
	for _, row := range rows {
		writeRow(&text, each(columns, func(c column[T]) any { return c.value(row) }))
	}
	_, err := text.WriteTo(w)
	return err
}

// writeRow has package table write each value as a line of its own, and joins them. Text goes as a heading,
// which no spreadsheet takes for a formula.
func writeRow(text *bytes.Buffer, values []any) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			_ = table.WriteCSV(text, []string{value}, [][]float64{nil}) // Writing to a buffer cannot fail.
		case int:
			text.WriteString(strconv.Itoa(value) + "\n")
		case Number:
			text.Write(table.AppendRow(nil, [][]float64{{float64(value)}}, 0))
		}
		text.Bytes()[text.Len()-1] = ','
	}
	text.Bytes()[text.Len()-1] = '\n'
}
