package main

import "github.com/jetpinn/jetpinn/cases"

type casesCommand struct{}

func (casesCommand) Run(p *process) error {
	list, err := cases.List()
	if err != nil {
		return err
	}
	var rows []string
	for _, c := range list {
		rows = append(rows, c.Name+"\t"+c.Title)
	}
	var page page
	page.table(rows...)
	if _, err := page.WriteTo(p.stdout); err != nil {
		return err
	}
	p.note("\nTrain one with \"jetpinn run NAME\", or copy it out to edit with \"jetpinn init NAME DIR\".")
	return nil
}
