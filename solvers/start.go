package solvers

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// ErrStart is wrapped by the error for an Options.Start that does not fit the problem.
var ErrStart = errors.New("cannot start from that model")

// checkStart checks that the model, if there is one, has the system's coordinates, fields and kinds of network.
func checkStart(system *problem.System, model *nn.Model) error {
	if model == nil {
		return nil
	}
	own := newModel(system)
	if !slices.Equal(model.Coordinates(), own.Coordinates()) || !slices.Equal(model.Fields, own.Fields) {
		return fmt.Errorf("%w: it gives %s from %s, and the problem %s from %s", ErrStart, strings.Join(model.Fields, ", "),
			strings.Join(model.Coordinates(), ", "), strings.Join(own.Fields, ", "), strings.Join(own.Coordinates(), ", "))
	}
	if n := system.Train.Windows; n > len(model.Members[0]) {
		return fmt.Errorf("%w: it has %d window(s) of time, which are kept, and train.windows is %d", ErrStart, len(model.Members[0]), n)
	}
	for _, window := range slices.Concat(model.Members...) {
		alike := func(network nn.Network, settings problem.Network) bool {
			return reflect.DeepEqual(network.Layers, buildNetwork("", nil, settings).Layers)
		}
		if !slices.EqualFunc(window.Networks, networkSettings(system, chosenWidth(system, window.Networks)), alike) {
			return fmt.Errorf("%w: its networks are not those that the problem describes; give it the [network] that the model was trained with", ErrStart)
		}
		for _, network := range window.Networks {
			if axis := aperiodicAxis(system, network.Inputs); axis != "" {
				return fmt.Errorf("%w: it does not have the problem's period in %s", ErrStart, axis)
			}
		}
	}
	return nil
}

// chosenWidth returns the width that the solver gave those of a model's networks whose widths the problem leaves open.
func chosenWidth(system *problem.System, networks []nn.Network) int {
	for i, network := range networks {
		if i < len(system.Networks) && system.Networks[i].Hidden == nil && len(network.Layers) > 0 {
			return max(1, network.Layers[0].Width)
		}
	}
	return ladder[0]
}

// aperiodicAxis returns a periodic coordinate along which the inputs do not repeat, or "".
func aperiodicAxis(system *problem.System, inputs []diff.Expr) string {
	for _, c := range system.Coordinates {
		for _, input := range inputs {
			if c.Periodic && math.Abs(evalWithin(system, input, "")-evalWithin(system, input, c.Name)) > 1e-9 {
				return c.Name
			}
		}
	}
	return ""
}

// startWindow returns the part of the model to start from that covers the fit's first time.
func (f *fit) startWindow() *nn.Window {
	windows, i := f.start.Members[0], 0
	for i+1 < len(windows) && windows[i+1].From <= f.span.from {
		i++
	}
	return &windows[i]
}

// startWindows returns a fit for each of the model's windows that lies in the problem's range of time.
func (r *run) startWindows() (fits []*fit, err error) {
	time := r.whole.Coordinates[timeAxis(r.whole)]
	edges := []float64{time.Min}
	for _, window := range r.start.Members[0][1:] {
		if time.Min < window.From && window.From < time.Max {
			edges = append(edges, window.From)
		}
	}
	var before *fit
	for i, to := range append(edges[1:], time.Max) {
		if before, err = r.newFit(&window{span{edges[i], to}, before}); err != nil {
			return nil, err
		}
		fits = append(fits, before)
	}
	return fits, nil
}

// startFrame is frame with the inputs and scaling of the model to start from, and its values of the unknowns.
func (f *fit) startFrame() (inputs [][]diff.Expr, placed map[diff.Expr]diff.Expr, extras []string) {
	window, placed := f.startWindow(), map[diff.Expr]diff.Expr{}
	for _, network := range window.Networks {
		inputs = append(inputs, network.Inputs)
	}
	fitted := map[diff.Expr]diff.Expr{} // the parameters behind the model's unknowns
	for i, name := range window.Parameters {
		if slices.Contains(f.start.Unknowns, name) {
			fitted[diff.Variable(name)] = diff.Const(window.Weights[window.Offset(len(window.Networks))+i])
		} else {
			extras = append(extras, name)
		}
	}
	for _, field := range f.system.Fields {
		leaf := diff.Field(field.Name)
		placed[leaf] = diff.Substitute(fitted, cmp.Or(window.Inner[leaf], window.Outputs[leaf]))[0]
	}
	for _, unknown := range f.system.Unknowns {
		if value, ok := memberOf(f.start, 0).Unknown(unknown.Name); ok {
			unknown.Start = min(max(value, unknown.Min), unknown.Max)
		}
		placed[diff.Variable(unknown.Name)] = bounded(unknown)
	}
	return inputs, placed, extras
}

// adopt gives the fit the networks of the model to start from.
func (f *fit) adopt() {
	window := f.startWindow()
	width, size := chosenWidth(f.system, window.Networks), window.Offset(len(window.Networks))
	f.trial = f.newTrial(networkSettings(f.system, width), firstSlope)
	copy(f.trial.weights, window.Weights[:size])
	for i, name := range f.trial.Parameters[len(f.system.Unknowns):] {
		f.trial.weights[size+len(f.system.Unknowns)+i] = window.Weights[size+slices.Index(window.Parameters, name)]
	}
	for f.rung+1 < len(ladder) && ladder[f.rung+1] <= width {
		f.rung++
	}
}

// startPoles returns the corners that the model to start from has polar inputs about, which the loss must allow for again.
func (f *fit) startPoles() []pole {
	at := func(e diff.Expr) float64 { return evalWithin(f.whole, e, "") }
	return slices.DeleteFunc(f.corners(), func(p pole) bool {
		want := at(p.features(f.whole)[0])
		return !slices.ContainsFunc(f.startWindow().Networks[0].Inputs, func(input diff.Expr) bool { return math.Abs(at(input)-want) < 1e-7 })
	})
}

// evalWithin returns an input's value at a point with no symmetry, which is a whole range further along the coordinate moved, if any.
func evalWithin(system *problem.System, input diff.Expr, moved string) float64 {
	return diff.Eval(input, func(leaf diff.Expr) float64 {
		for axis, c := range system.Coordinates {
			x := c.Min + (c.Max-c.Min)/math.Sqrt(float64(7+4*axis))
			if c.Name == moved {
				x += c.Max - c.Min
			}
			if c.Name == leaf.Name() {
				return x
			}
		}
		return 1
	})
}
