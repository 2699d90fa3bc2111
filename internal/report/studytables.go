package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jetpinn/jetpinn/solvers/study"
)

const blank = "-"

// A Table is figures as text, for a page or a terminal. Its first row is the headings.
type Table struct {
	Title string
	Rows  [][]string
}

// StudyLegend says what a study's tables hold.
func StudyLegend(r *study.Results) string {
	legend := "There is no truth to score against, so judge by the residual."
	if isScored(r) {
		legend = "The error is " + r.Measure + "."
	}
	if r.Seeds > 1 {
		legend += fmt.Sprintf(" Figures are the mean ± the standard deviation over %d seeds.", r.Seeds)
	}
	if r.Size != "" {
		legend += " The size is " + r.Size + "."
	}
	return legend
}

func isScored(r *study.Results) bool {
	return slices.ContainsFunc(r.Runs, func(run study.Run) bool { return run.Error.Known() })
}

// StudyTables returns a table of the cells, one of any unknowns and, if there are several arms, one of those.
func StudyTables(r *study.Results) []Table {
	cells := cellTable(r, "Settings", func(c study.Cell) [][2]string {
		row := [][2]string{{"error", plusMinus(c.Error)}}
		if r.Seeds > 1 {
			row = append(row, [2]string{"median", scientific(c.Error.Median)}, [2]string{"averaged model", scientific(c.Averaged.Error)})
		}
		row = append(row, [2]string{"residual", plusMinus(c.Residual)}, [2]string{"tau", fixed(2, c.Tau)})
		if !isScored(r) {
			row = append(row, [2]string{"loss", plusMinus(c.Loss)})
		}
		return append(row, [2]string{"conflict rate", fixed(3, c.ConflictRate.Mean)}, [2]string{"seconds", fixed(1, c.Seconds.Mean)}, [2]string{"failed", count(c.Failed)})
	})
	tables := []Table{cells}
	if names := namesOf(r, func(c study.Cell) map[string]study.Statistics { return c.Unknowns }); len(names) > 0 {
		tables = append(tables, cellTable(r, "Unknowns", func(c study.Cell) (row [][2]string) {
			for _, name := range names {
				row = append(row, [2]string{name, blank})
				if s, ok := c.Unknowns[name]; ok {
					row[len(row)-1][1] = number(6, float64(s.Mean)) + deviationOf(s)
				}
			}
			return row
		}))
	}
	if len(r.Arms) < 2 {
		return tables
	}
	return append(tables, tableOf("Arms", r.Arms, func(t study.Total) [][2]string {
		return [][2]string{
			{"arm", t.Arm}, {"error, geometric mean over the settings", scientific(t.Error)},
			{"seconds in all", fixed(1, t.Seconds)}, {"runs", count(t.Runs)}, {"failed", count(t.Failed)},
		}
	}))
}

// StudyWarnings returns the warnings of the first run of each cell that has any, each once, and then counts any others.
func StudyWarnings(r *study.Results) (lines []string) {
	const most = 10
	told, cells, untold := map[string]bool{}, map[string]bool{}, 0
	for _, run := range r.Runs {
		cell := run.Describe(r.Factors)
		first := !cells[cell]
		for _, warning := range run.Warnings {
			switch cells[cell] = true; {
			case told[warning]:
			case first && len(lines) < most:
				told[warning], lines = true, append(lines, strings.TrimPrefix(fmt.Sprintf("%s, seed %d: %s", cell, run.Seed, warning), ", "))
			default:
				untold++
			}
		}
	}
	if untold > 0 {
		lines = append(lines, fmt.Sprintf("study.json has %d more", untold))
	}
	return lines
}

// detailTables returns those that only the page has room for.
func detailTables(r *study.Results) (tables []Table) {
	if isScored(r) {
		names := namesOf(r, func(c study.Cell) map[string]study.Statistics { return c.RMS })
		tables = append(tables, cellTable(r, "RMS error of each quantity", func(c study.Cell) (row [][2]string) {
			for _, name := range names {
				row = append(row, [2]string{name, named(c.RMS, name)}, [2]string{name + ", averaged model", blank})
				if score, ok := c.Averaged.Errors[name]; ok && r.Seeds > 1 {
					row[len(row)-1][1] = scientific(study.Number(score.RMS))
				}
			}
			return row
		}))
	}
	if hasConflict(r) {
		tables = append(tables, cellTable(r, "Conflict", func(c study.Cell) [][2]string {
			return [][2]string{{"rate", plusMinus(c.ConflictRate)}, {"cost", plusMinus(c.ConflictCost)}, {"median cost", plusMinus(c.ConflictMedianCost)}}
		}))
	}
	return append(tables, tableOf("Runs", r.Runs, func(run study.Run) [][2]string {
		return append(settingCells(r, run.Setting), [][2]string{
			{"seed", count(run.Seed)}, {"error", scientific(run.Error)}, {"residual", scientific(run.Residual)}, {"loss", scientific(run.Loss)},
			{"iterations", count(run.Iterations)}, {"seconds", fixed(1, run.Seconds)}, {"warnings", count(len(run.Warnings))},
			{"why it stopped", stopOf(run)}, {"folder", run.Folder},
		}...)
	}))
}

func stopOf(run study.Run) string {
	if run.Failure != "" {
		return "failed: " + run.Failure
	}
	return run.Stop
}

func hasConflict(r *study.Results) bool {
	return slices.ContainsFunc(r.Runs, func(run study.Run) bool { return run.Conflict != nil })
}

func namesOf(r *study.Results, of func(study.Cell) map[string]study.Statistics) []string {
	all := map[string]study.Statistics{}
	for _, c := range r.Cells {
		maps.Copy(all, of(c))
	}
	return slices.Sorted(maps.Keys(all))
}

func cellTable(r *study.Results, title string, figures func(study.Cell) [][2]string) Table {
	return tableOf(title, r.Cells, func(c study.Cell) [][2]string { return append(settingCells(r, c.Setting), figures(c)...) })
}

func settingCells(r *study.Results, s study.Setting) (row [][2]string) {
	if s.Arm != "" {
		row = append(row, [2]string{"arm", s.Arm})
	}
	for i, name := range r.Factors {
		row = append(row, [2]string{name, s.Levels[i]})
	}
	return row
}

// tableOf gives each item a row of headings and texts, and leaves out the columns that are blank throughout.
func tableOf[T any](title string, items []T, row func(T) [][2]string) Table {
	t, cells := Table{title, make([][]string, len(items)+1)}, make([][][2]string, len(items))
	for i, item := range items {
		cells[i] = row(item)
	}
	for j, first := range cells[0] {
		if slices.ContainsFunc(cells, func(row [][2]string) bool { return row[j][1] != blank }) {
			t.Rows[0] = append(t.Rows[0], first[0])
			for i, row := range cells {
				t.Rows[i+1] = append(t.Rows[i+1], row[j][1])
			}
		}
	}
	return t
}

func named(statistics map[string]study.Statistics, name string) string {
	if s, ok := statistics[name]; ok {
		return plusMinus(s)
	}
	return blank
}

func plusMinus(s study.Statistics) string { return scientific(s.Mean) + deviationOf(s) }

func deviationOf(s study.Statistics) string {
	if !s.Deviation.Known() {
		return ""
	}
	return " ± " + format(s.Deviation, 'e', 1)
}

func scientific(n study.Number) string { return format(n, 'e', 2) }

func fixed(places int, n study.Number) string { return format(n, 'f', places) }

func format(n study.Number, style byte, places int) string {
	if !n.Known() {
		return blank
	}
	return strconv.FormatFloat(float64(n), style, places, 64)
}

func count(n int) string {
	if n == 0 {
		return blank
	}
	return strconv.Itoa(n)
}
