package cli

import (
	"bytes"
	"fmt"
	"strings"
	"text/tabwriter"
)

// page is text made of tables, with a blank line between them.
type page struct{ bytes.Buffer }

// table adds rows whose cells are separated by tabs.
func (p *page) table(rows ...string) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	// Writing to a buffer cannot fail.
	aligned := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(aligned, strings.Join(rows, "\n"))
	_ = aligned.Flush()
}

// section adds a table with a row for each item, or nothing if there are none.
func section[T any](p *page, heading string, items []T, row func(T) string) {
	if len(items) == 0 {
		return
	}
	rows := []string{heading}
	for _, item := range items {
		rows = append(rows, "  "+row(item))
	}
	p.table(rows...)
}

// brief fits a user's text into a cell.
func brief(text string) string { return shortened(oneLine(text), 48) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func shortened(text string, width int) string {
	if letters := []rune(text); len(letters) > width {
		return string(letters[:width-3]) + "..."
	}
	return text
}
