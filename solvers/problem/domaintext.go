package problem

import (
	"bytes"

	"github.com/pelletier/go-toml/v2"

	"github.com/jetpinn/jetpinn/diff"
)

// DomainText returns the least problem file that has the same domain, for a model to carry.
// It is empty if the domain is the box of the coordinates' ranges. The system must be the problem's own.
func (p *Problem) DomainText(system *System) (string, error) {
	if p.Domain.Shape == "" && len(p.Domain.Periodic) == 0 {
		return "", nil
	}
	scope, numbers := &diff.Scope{Definitions: system.Definitions}, map[string]float64{}
	for name := range system.Definitions {
		if value, err := constant(scope, excerptOf(name)); err == nil {
			numbers[name] = value
		}
	}
	// A map would lose the order of the coordinates, so their tables are written a key at a time.
	var text bytes.Buffer
	encoder := toml.NewEncoder(&text)
	var err error
	write := func(name string, value any) {
		if err == nil {
			err = encoder.Encode(map[string]any{name: value})
		}
	}
	write("fields", p.Fields[:1])
	write("equations", []string{p.Fields[0] + " = 0"})
	write("constants", numbers)
	write("shapes", p.Shapes)
	text.WriteString("[inputs]\n")
	for _, r := range p.Inputs {
		write(r.Name, []Value{r.Min, r.Max})
	}
	text.WriteString("[domain]\n")
	for _, r := range p.Domain.Coordinates {
		write(r.Name, []Value{r.Min, r.Max})
	}
	write("periodic", p.Domain.Periodic)
	if p.Domain.Shape != "" {
		write("shape", p.Domain.Shape)
	}
	return text.String(), err
}
