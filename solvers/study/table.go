package study

import (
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
			label := setting(row).Levels[i]
			if value, err := strconv.ParseFloat(label, 64); err == nil && Number(value).Known() {
				return Number(value)
			}
			return label
		}})
	}
	return columns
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
	text := appendLine(nil, each(columns, func(c column[T]) any { return c.name }))
	for _, row := range rows {
		text = appendLine(text, each(columns, func(c column[T]) any { return c.value(row) }))
	}
	_, err := w.Write(text)
	return err
}

func appendLine(text []byte, values []any) []byte {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			text = append(text, table.TextCell(value)...)
		case int:
			text = strconv.AppendInt(text, int64(value), 10)
		case Number:
			text = table.AppendNumber(text, float64(value))
		}
		text = append(text, ',')
	}
	text[len(text)-1] = '\n'
	return text
}
