package nn

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
)

// Model is a trained solution, in the user's names and units.
type Model struct {
	Title string
	// Axes are the coordinates, in the order that points list them.
	Axes             []diff.Axis
	Fields, Unknowns []string
	// Definitions are the problem's constants and named expressions, which predictions may use.
	Definitions map[string]string
	// Domain is a small problem file that states where the model was trained. If empty, that is the box of the Axes.
	Domain string
	// Members are averaged. Each is a list of windows, in order of time.
	Members [][]Window
}

// Window is a member's solution over a stretch of time.
type Window struct {
	// From is the time at which the window takes over from the one before. It is not read for the first.
	From float64
	Graph
	Weights []float64
}

// TimeName is the coordinate that windows divide.
const TimeName = "t"

// Coordinates returns the names of the axes.
func (m *Model) Coordinates() []string {
	names := make([]string, len(m.Axes))
	for i, axis := range m.Axes {
		names[i] = axis.Name
	}
	return names
}

// Parse reads expressions of the model's coordinates, fields, unknowns and constants. With none, it returns each field.
func (m *Model) Parse(expressions ...string) ([]diff.Expr, error) {
	if len(expressions) == 0 {
		expressions = m.Fields
	}
	scope, exprs := m.scope(m.Fields, m.Unknowns, m.Definitions), make([]diff.Expr, len(expressions))
	for i, text := range expressions {
		var err error
		if exprs[i], err = scope.Parse(text); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

// scope returns a scope over the model's axes. It has no ranges, as a prediction may be differentiated anywhere.
func (m *Model) scope(fields, variables []string, definitions map[string]string) *diff.Scope {
	s := &diff.Scope{Fields: fields, Variables: variables, Definitions: definitions}
	for _, axis := range m.Axes {
		s.Axes = append(s.Axes, diff.Axis{Name: axis.Name, Space: axis.Space})
	}
	return s
}

// leaves returns the keys that every window's Outputs must have.
func (m *Model) leaves() []diff.Expr {
	var leaves []diff.Expr
	for _, name := range m.Fields {
		leaves = append(leaves, diff.Field(name))
	}
	for _, name := range m.Unknowns {
		leaves = append(leaves, diff.Variable(name))
	}
	return leaves
}

// Unknown returns the fitted value of the named unknown, averaged over members, or false if there is none of that name.
func (m *Model) Unknown(name string) (float64, bool) {
	if !slices.Contains(m.Unknowns, name) {
		return 0, false
	}
	sum := 0.0
	for _, member := range m.Members {
		w := &member[len(member)-1]
		parameters := w.Weights[w.Offset(len(w.Networks)):]
		sum += diff.Eval(w.Outputs[diff.Variable(name)], func(leaf diff.Expr) float64 {
			return parameters[slices.Index(w.Parameters, leaf.Name())]
		})
	}
	return sum / float64(len(m.Members)), true
}

// validate checks all but the weights.
func (m *Model) validate() error {
	if len(m.Axes) == 0 || len(m.Fields) == 0 || len(m.Members) == 0 {
		return errors.New("it needs coordinates, fields and members")
	}
	if err := distinctNames(m.Coordinates(), m.Fields, m.Unknowns, slices.Collect(maps.Keys(m.Definitions))); err != nil {
		return err
	}
	for _, member := range m.Members {
		if len(member) == 0 || len(member) > 1 && !slices.Contains(m.Coordinates(), TimeName) {
			return errors.New("a member needs one window, or several and time")
		}
		from := math.Inf(-1)
		for i := range member {
			if i > 0 {
				if member[i].From <= from {
					return errors.New("its windows are out of order")
				}
				from = member[i].From
			}
			if err := m.validateGraph(&member[i].Graph); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Model) validateGraph(g *Graph) error {
	var outputs []string
	for _, network := range g.Networks {
		if err := network.validate(); err != nil {
			return fmt.Errorf("network %.60q: %w", network.Name, err)
		}
		outputs = append(outputs, network.Outputs()...)
	}
	for _, leaf := range m.leaves() {
		forbidden := diff.KindNormal | diff.KindBar
		if leaf.Kind() == diff.KindVariable {
			forbidden |= diff.KindField | diff.KindCoordinate
		}
		if e, ok := g.Outputs[leaf]; !ok || e.Has(forbidden) {
			return fmt.Errorf("it has no usable expression for %s", leaf)
		}
	}
	return distinctNames(m.Coordinates(), outputs, g.Parameters)
}

func distinctNames(lists ...[]string) error {
	names := slices.Sorted(slices.Values(slices.Concat(lists...)))
	for i, name := range names {
		if !diff.IsName(name) || i > 0 && name == names[i-1] {
			return fmt.Errorf("the name %.60q is repeated or is not an identifier", name)
		}
	}
	return nil
}
