package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/solvers/study"
)

//go:embed study.html
var studyText string

// WriteStudy writes a study's report, which is one page that needs no other file.
func WriteStudy(w io.Writer, r *study.Results) error {
	sections := slices.Concat(trendSections(r), []*section{scatterSection(r), stripSection(r)})
	drawAll(sections, 1)
	_, style, _ := strings.Cut(pageText, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	return template.Must(template.New("study").Parse(studyText)).Execute(w, struct {
		*study.Results
		Style           template.CSS
		Legend          string
		Tables, Details []Table
		Sections        []*section
	}{r, template.CSS(style), StudyLegend(r), StudyTables(r), detailTables(r), sections}) //nolint:gosec // The style is that of a run's page.
}
