package solvers

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"

	"github.com/jetpinn/jetpinn/solvers/optim"
)

// variables names what can be saved and put back: pointers, and slices of a fixed length.
// Checkpoints hold these names, so they are part of the format.
type variables = optim.State

// snapshot is the values of some variables.
type snapshot map[string][]byte

func takeSnapshot(of variables) snapshot {
	s := snapshot{}
	for name, variable := range of {
		var value bytes.Buffer
		if err := gob.NewEncoder(&value).Encode(variable); err != nil {
			panic(err) // Only the variable's type can be at fault.
		}
		s[name] = value.Bytes()
	}
	return s
}

// restore sets all the variables and returns true, or none if any value does not fit.
func (s snapshot) restore(into variables) bool {
	var targets, values []reflect.Value
	for name, variable := range into {
		target := reflect.Indirect(reflect.ValueOf(variable))
		value := reflect.New(target.Type())
		if gob.NewDecoder(bytes.NewReader(s[name])).DecodeValue(value) != nil || !target.CanSet() && value.Elem().Len() != target.Len() {
			return false
		}
		targets, values = append(targets, target), append(values, value.Elem())
	}
	for i, target := range targets {
		if target.CanSet() {
			target.Set(values[i])
		} else {
			reflect.Copy(target, values[i])
		}
	}
	return true
}

// outcome is all that a stage changes, and that the recipe may read afterwards.
func (f *fit) outcome() variables {
	v := variables{
		"weights": f.trial.weights, "latest": &f.latest, "damping": &f.damping, "physics": &f.physics, "plenty": f.plenty,
		"best loss": &f.best.loss, "best weights": &f.best.weights, "best mean squares": &f.best.meanSquares, "best training": &f.best.training,
		"random": f.source, "work": &f.clock.work, "time": &f.clock.read, "iterations": &f.iterations, "stages": &f.stages,
	}
	for i, r := range f.relations {
		v[fmt.Sprint("weight ", i)], v[fmt.Sprint("trust ", i)] = &r.weight, &r.trust
	}
	return v
}

// state is all that the next step of a stage depends on.
func (s *session) state() variables {
	v := s.outcome()
	v["iteration"], v["began"], v["wall"], v["pace"] = &s.iteration, &s.began, &s.wall, &s.pace
	v["validated"], v["validate"], v["trained"], v["comparable"] = &s.validated, &s.validate, &s.trained, &s.conflicts.started
	for i, st := range s.training.streams {
		for name, variable := range (variables{"points": &st.points, "count": &st.count, "order": &st.order, "next": &st.next}) {
			v[fmt.Sprint(name, " ", i)] = variable
		}
	}
	for name, variable := range s.optimizer.State() {
		v["optimiser "+name] = variable
	}
	return v
}

// records is what a run has noted for the user. No decision reads it.
func (r *run) records() variables {
	h, c := &r.history, &r.conflicts
	return variables{
		"records": &h.records, "stride": &h.stride, "last": &h.last,
		"equations": &c.equations, "data": &c.data, "total": &c.total, "rose": &c.rose, "costs": &c.costs,
	}
}
