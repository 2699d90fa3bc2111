package nn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
)

// Expansion is some expressions of a model as one window computes them, with numbers in place of its parameters.
type Expansion struct {
	// From is as in Window.
	From float64
	// Networks have inputs in terms of the coordinates alone. Weights holds each network's in turn.
	Networks []Network
	Weights  []float64
	// Exprs are in terms of the coordinates, the networks' outputs and the derivatives of those.
	Exprs []diff.Expr
}

// Expand returns, for each window of each member, what it takes to compute expressions from Parse.
// It refuses those that cannot be predicted, or that would grow past the limits. The results share the model's weights.
func (m *Model) Expand(exprs ...diff.Expr) ([][]Expansion, error) {
	if slices.ContainsFunc(exprs, func(e diff.Expr) bool { return e.Has(diff.KindNormal) }) {
		return nil, errors.New("a prediction has no normal, so it cannot hold dn(), nx, ny or nz")
	}
	exprs = diff.Unfiltered(exprs...)
	members, effort := make([][]Expansion, len(m.Members)), newEffort()
	for i, member := range m.Members {
		for j := range member {
			x, err := member[j].expand(exprs, effort)
			if err != nil {
				return nil, err
			}
			members[i] = append(members[i], x)
		}
	}
	return members, nil
}

// expand charges for each step before it takes it, since a few bytes of a file can ask for a huge derivative.
func (w *Window) expand(exprs []diff.Expr, effort *budget) (x Expansion, err error) {
	for _, leaf := range diff.Find(diff.KindField, exprs...) {
		if value, ok := w.Outputs[diff.Field(leaf.Name())]; ok {
			if err := effort.differentiate([]diff.Expr{value}, leaf.Along()); err != nil {
				return x, err
			}
		}
	}
	graph, exprs := frozen(w, diff.Substitute(w.Outputs, exprs...))
	if diff.Order(exprs...) > diff.MaxOrder {
		return x, fmt.Errorf("this needs derivatives of a network beyond order %d", diff.MaxOrder)
	}
	leaves := diff.Find(diff.KindField, exprs...)
	if err := effort.compile(exprs, len(leaves)); err != nil {
		return x, err
	}
	for _, network := range graph.Networks {
		if err := effort.carry(&network, leaves); err != nil {
			return x, err
		}
	}
	return Expansion{w.From, graph.Networks, w.Weights, exprs}, nil
}

// frozen returns a window's networks and the expressions with numbers in place of the parameters.
func frozen(window *Window, exprs []diff.Expr) (*Graph, []diff.Expr) {
	values, offset := map[diff.Expr]diff.Expr{}, window.Offset(len(window.Networks))
	for i, name := range window.Parameters {
		values[diff.Variable(name)] = diff.Const(window.Weights[offset+i])
	}
	networks := slices.Clone(window.Networks)
	for i := range networks {
		networks[i].Inputs = diff.Substitute(values, networks[i].Inputs...)
	}
	return &Graph{Networks: networks}, diff.Substitute(values, exprs...)
}
