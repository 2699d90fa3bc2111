package cli

import (
	"fmt"
	"strings"

	"github.com/jetpinn/jetpinn/internal/report"
	"github.com/jetpinn/jetpinn/solvers/study"
)

func progressLine(done study.Progress, runs int) string {
	r := done.Run
	parts := []string{fmt.Sprintf("run %d of %d", done.Number, runs), strings.TrimPrefix(fmt.Sprintf("%s, seed %d", oneLine(done.Cell), r.Seed), ", ")}
	if r.Failure != "" {
		parts = append(parts, "failed: "+oneLine(r.Failure))
	} else {
		parts = append(parts, fmt.Sprintf("%.1f s  loss %.2e", r.Seconds, r.Loss))
	}
	if r.Error.Known() {
		parts = append(parts, fmt.Sprintf("error %.2e", r.Error))
	}
	if done.Reused {
		parts = append(parts, "(finished earlier)")
	}
	return strings.Join(parts, "  ")
}

// studySummary gives a person the tables of the report's first screen.
func studySummary(r *study.Results, dir string) []byte {
	var page page
	page.table(oneLine(r.Title), report.StudyLegend(r))
	for _, t := range report.StudyTables(r) {
		rows := make([]string, len(t.Rows))
		for i, row := range t.Rows {
			for _, cell := range row {
				rows[i] += "\t" + brief(cell)
			}
			rows[i] = rows[i][1:]
		}
		page.table(rows...)
	}
	var failures []string
	for _, run := range r.Runs {
		if run.Failure != "" {
			failures = append(failures, fmt.Sprintf("%s\tseed %d\t%s", oneLine(run.Describe(r.Factors)), run.Seed, oneLine(run.Failure)))
		}
	}
	section(&page, "Failed, and left out of the figures", failures, func(row string) string { return row })
	section(&page, "Warnings", report.StudyWarnings(r), oneLine)
	page.table(fmt.Sprintf("Results are in %s: runs.csv, summary.csv, study.json, %s", dir, reportFile))
	return page.Bytes()
}
