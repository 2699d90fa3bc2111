package report

import (
	"html/template"
	"io"
	"slices"

	"github.com/jetpinn/jetpinn/solvers/study"
)

// WriteStudy writes a study's report, which is one page that needs no other file.
func WriteStudy(w io.Writer, r *study.Results) error {
	sections := slices.Concat(trendSections(r), []*section{scatterSection(r), stripSection(r)})
	drawAll(sections, 1)
	return template.Must(template.ParseFS(templates, "study.html", "shared.html")).Execute(w, struct {
		*study.Results
		Legend          string
		Warnings        []string
		Tables, Details []Table
		Sections        []*section
	}{r, StudyLegend(r), StudyWarnings(r), StudyTables(r), detailTables(r), sections})
}
