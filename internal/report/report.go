package report

import (
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/jetpinn/jetpinn/solvers"
)

const (
	// mostSubjects limits the fields, equations or observed quantities that a section draws.
	mostSubjects = 18
	mostPerJob   = 2
	pageColumns  = 3
)

// A section is a run of figures under one heading.
type section struct {
	ID, Title, Note string
	Figures         []*figure
	// Omitted counts the subjects beyond mostSubjects.
	Omitted int

	jobs []job
}

// A job makes the figures of one subject. A section shows every first figure before any second one.
type job func() []*figure

// A figure is a chart with its words. One that cannot be drawn has no panels, and its caption says why.
type figure struct {
	Title, Caption string
	Misfits        []misfit
	SVG            template.HTML
	// Span is the number of the page's columns that it takes.
	Span int

	name  string // of its file, before that is made safe
	chart chart
}

// Write writes dir/report.html, and each figure under dir/plots, drawing on up to threads goroutines.
func Write(dir string, result *solvers.Result, threads int) error {
	plots := filepath.Join(dir, "plots")
	if err := os.MkdirAll(plots, 0o777); err != nil {
		return err
	}
	sections := plan(result)
	drawAll(sections, threads)
	taken := map[string]bool{}
	for _, s := range sections {
		for _, f := range s.Figures {
			if f.SVG == "" {
				continue
			}
			if err := os.WriteFile(filepath.Join(plots, fileName(f.name, taken)), []byte(f.SVG), 0o666); err != nil {
				return err
			}
		}
	}
	return writePage(filepath.Join(dir, "report.html"), result, sections)
}

func plan(r *solvers.Result) []*section {
	return []*section{
		fieldSection(r), spreadSection(r), dataSection(r), testSection(r), errorSection(r), residualSection(r),
		lossSection(r), conflictSection(r),
	}
}

// drawAll runs the sections' jobs and renders their figures.
func drawAll(sections []*section, threads int) {
	var group sync.WaitGroup
	slots := make(chan struct{}, max(threads, 1))
	made := make([][mostSubjects][]*figure, len(sections))
	for i, s := range sections {
		s.Omitted = max(len(s.jobs)-mostSubjects, 0)
		for j, job := range s.jobs[:len(s.jobs)-s.Omitted] {
			slots <- struct{}{}
			group.Go(func() {
				made[i][j] = job()
				for _, f := range made[i][j] {
					f.render()
				}
				<-slots
			})
		}
	}
	group.Wait()
	for i, s := range sections {
		for rank := range mostPerJob {
			for _, figures := range made[i] {
				if rank < len(figures) {
					s.Figures = append(s.Figures, figures[rank])
				}
			}
		}
	}
}

// Span returns the number of the page's columns that the section takes, so that small ones share a row.
func (s *section) Span() (columns int) {
	for _, f := range s.Figures {
		columns += f.Span
	}
	return min(columns, pageColumns)
}

// render replaces the chart, whose grids are large, by its drawing.
func (f *figure) render() {
	f.Span = f.chart.span()
	if len(f.chart.panels) > 0 {
		f.SVG = template.HTML(f.chart.svg()) // The canvas escapes all text.
	}
	f.chart = chart{}
}

// undrawn stands in for a figure that cannot be made.
func undrawn(title string, cause error) []*figure {
	return []*figure{{Title: title, Caption: "Not drawn: " + cause.Error() + "."}}
}

// fileName returns a name that is safe on any file system and is not yet taken, even if case is ignored.
func fileName(name string, taken map[string]bool) string {
	const longest = 60
	stem := strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_'
	}), "-")
	stem = stem[:min(len(stem), longest)]
	file := stem + ".svg"
	for n := 2; taken[strings.ToLower(file)]; n++ {
		file = fmt.Sprintf("%s-%d.svg", stem, n)
	}
	taken[strings.ToLower(file)] = true
	return file
}
