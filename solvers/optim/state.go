package optim

import "fmt"

// State names an optimiser's own variables: each is a pointer, or a slice of a fixed length. Copying their values
// between two steps into a new optimiser, made with the same arguments, makes that one go on with the same bits.
type State map[string]any

// State returns λ, and the diagonal that it is measured against.
func (lm *LevenbergMarquardt) State() State {
	return State{"damping": &lm.damping, "diagonal": lm.diagonal}
}

// State returns the moments.
func (a *Adam) State() State { return State{"steps": &a.steps, "moments": a.arena} }

// State returns H, and the last point with its gradient.
func (q *QuasiNewton) State() State {
	h, state := &q.inverse, q.descent.state()
	state["scale"], state["matrix"], state["rank"] = &h.scale, h.matrix.Data(), &h.rank
	for k := range h.pending {
		state[fmt.Sprint("pending weight ", k)], state[fmt.Sprint("pending vector ", k)] = &h.pending[k].Weight, h.pending[k].Vector
	}
	return state
}

// State returns the steps remembered, and the last point with its gradient.
func (l *LBFGS) State() State {
	state := l.descent.state()
	state["used"] = &l.history.used
	for k := range l.history.pairs {
		p := &l.history.pairs[k]
		state[fmt.Sprint("s ", k)], state[fmt.Sprint("y ", k)], state[fmt.Sprint("ys ", k)] = p.s, p.y, &p.ys
	}
	return state
}

func (d *descent) state() State {
	return State{
		"restarts": &d.restarts, "decrease": &d.decrease, "current": &d.current,
		"x": d.here.x, "gradient": d.here.gradient, "loss": &d.here.loss, "direction": d.direction,
	}
}

// State returns each block's factors, bases and moments.
func (s *SOAP) State() State {
	state := s.adam.State()
	state["updates"] = &s.task.updates
	for _, share := range s.task.shares {
		for _, l := range share {
			for name, variable := range (State{
				"norm": &l.norm, "scale": &l.scale, "mean": l.mean.data, "squares": l.squares.data,
				"left factor": l.left.factor.data, "left vectors": l.left.vectors.data,
				"right factor": l.right.factor.data, "right vectors": l.right.vectors.data,
			}) {
				state[fmt.Sprint(name, " at ", l.block.Offset)] = variable
			}
		}
	}
	return state
}
