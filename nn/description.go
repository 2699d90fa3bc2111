package nn

import (
	"encoding/json"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
)

// storedModel is a model's description in its file: all but the weights, with expressions as text.
type storedModel struct {
	Title       string            `json:"title,omitempty"`
	Axes        []diff.Axis       `json:"coordinates"`
	Fields      []string          `json:"fields"`
	Unknowns    []string          `json:"unknowns,omitempty"`
	Definitions map[string]string `json:"definitions,omitempty"`
	Domain      string            `json:"domain,omitempty"`
	Members     [][]storedWindow  `json:"members"`
}

type storedWindow struct {
	From       float64           `json:"from"`
	Networks   []storedNetwork   `json:"networks"`
	Parameters []string          `json:"parameters,omitempty"`
	Outputs    map[string]string `json:"outputs"`
	Inner      map[string]string `json:"inner,omitempty"`
}

type storedNetwork struct {
	Name   string   `json:"name"`
	Inputs []string `json:"inputs"`
	Layers []Layer  `json:"layers"`
}

func (m *Model) store() storedModel {
	stored := storedModel{m.Title, m.Axes, m.Fields, m.Unknowns, m.Definitions, m.Domain, make([][]storedWindow, len(m.Members))}
	for i, member := range m.Members {
		for j, window := range member {
			w := storedWindow{Parameters: window.Parameters, Outputs: spellAll(window.Outputs), Inner: spellAll(window.Inner)}
			if j > 0 { // the first may be −Inf, which JSON cannot hold
				w.From = window.From
			}
			for _, network := range window.Networks {
				n := storedNetwork{Name: network.Name, Layers: network.Layers}
				for _, input := range network.Inputs {
					n.Inputs = append(n.Inputs, spell(input))
				}
				w.Networks = append(w.Networks, n)
			}
			stored.Members[i] = append(stored.Members[i], w)
		}
	}
	return stored
}

func spellAll(byLeaf map[diff.Expr]diff.Expr) map[string]string {
	texts := map[string]string{}
	for leaf, value := range byLeaf {
		texts[leaf.Name()] = spell(value)
	}
	return texts
}

// spell writes each derivative as d(u, x), because u_x could be a name of its own.
func spell(e diff.Expr) string {
	return diff.Rewrite(func(part diff.Expr) (diff.Expr, bool) {
		if part.Along() == nil {
			return part, false
		}
		return diff.Variable("d(" + part.Name() + ", " + strings.Join(part.Along(), ", ") + ")"), true
	}, e)[0].String()
}

// readDescription returns a model that lacks only its weights.
func readDescription(description string) (*Model, error) {
	if err := checkItems([]byte(description)); err != nil {
		return nil, err
	}
	var stored storedModel
	if err := json.Unmarshal([]byte(description), &stored); err != nil {
		return nil, err
	}
	m, err := stored.restore()
	if err != nil {
		return nil, err
	}
	return m, m.validate()
}

func (s storedModel) restore() (*Model, error) {
	if err := s.checkSizes(); err != nil {
		return nil, err
	}
	m := &Model{s.Title, s.Axes, s.Fields, s.Unknowns, s.Definitions, s.Domain, make([][]Window, len(s.Members))}
	for i, member := range s.Members {
		for _, stored := range member {
			window, err := stored.restore(m)
			if err != nil {
				return nil, err
			}
			m.Members[i] = append(m.Members[i], window)
		}
	}
	return m, nil
}

func (s storedWindow) restore(m *Model) (w Window, err error) {
	w = Window{From: s.From, Graph: Graph{Parameters: s.Parameters, Outputs: map[diff.Expr]diff.Expr{}}}
	var outputs []string
	for _, stored := range s.Networks {
		network, scope := Network{stored.Name, make([]diff.Expr, len(stored.Inputs)), stored.Layers}, m.scope(nil, s.Parameters, nil)
		for i, text := range stored.Inputs {
			if network.Inputs[i], err = scope.Parse(text); err != nil {
				return w, err
			}
		}
		w.Networks, outputs = append(w.Networks, network), append(outputs, network.Outputs()...)
	}
	scope := m.scope(outputs, s.Parameters, nil)
	for _, leaf := range m.leaves() {
		if w.Outputs[leaf], err = scope.Parse(s.Outputs[leaf.Name()]); err != nil {
			return w, err
		}
	}
	for name, text := range s.Inner {
		if w.Inner == nil {
			w.Inner = map[diff.Expr]diff.Expr{}
		}
		if w.Inner[diff.Field(name)], err = scope.Parse(text); err != nil {
			return w, err
		}
	}
	return w, nil
}
