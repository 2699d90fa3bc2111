package cli

import (
	"strings"

	"github.com/jetpinn/jetpinn/cases"
)

const descriptionWidth = 76

type casesCommand struct{}

func (casesCommand) Run(p *process) error {
	list, err := cases.List()
	if err != nil {
		return err
	}
	studies, err := cases.ListStudies()
	if err != nil {
		return err
	}
	var page page
	page.table(listing(list)...)
	page.table("Studies")
	page.table(listing(studies)...)
	if _, err := page.WriteTo(p.stdout); err != nil {
		return err
	}
	p.note("\nTrain a case with \"jetpinn run NAME\" and a study with \"jetpinn study NAME\", or copy either out to edit with \"jetpinn init NAME DIR\".")
	return nil
}

func listing(list []cases.Case) (rows []string) {
	for _, c := range list {
		rows = append(rows, c.Name+"\t"+c.Title)
		for _, line := range wrap(c.Description, descriptionWidth) {
			rows = append(rows, "\t  "+line)
		}
	}
	return rows
}

// wrap breaks text, between words, into lines of about the width given.
func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
