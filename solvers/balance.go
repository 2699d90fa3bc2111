package solvers

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
)

// With noisy data, no fixed weight suits the equations: too low, and the fields bend to fit the noise; too high,
// and they settle on whatever satisfies the equations most easily. So the weight of equations and conditions
// rises, a step at a time, for as long as their part of the loss is a very small share of the data's.

// weigh sets the weight of each relation.
func (f *fit) weigh() {
	for _, r := range f.relations {
		r.weight = r.given
		switch {
		case f.scales == nil || f.system.Train.Balance == "equal":
		case r.kind == Equation:
			r.weight *= f.physics * knob("ew", 1)
		case r.kind == Condition:
			r.weight *= f.physics * knob("bw", 30)
		default:
			r.weight *= knob("dw", 30)
		}
	}
}

// split returns the data's part of the loss, and the rest.
func (f *fit) split(meanSquares []float64) (data, physics float64) {
	for i, r := range f.relations {
		if r.kind == Data {
			data += r.weight * meanSquares[i]
		} else {
			physics += r.weight * meanSquares[i]
		}
	}
	return data, physics
}

// balance moves the weight of the physics, by at most a factor, and reports whether it did.
func (f *fit) balance(meanSquares []float64, factor float64) bool {
	data, physics := f.split(meanSquares)
	if f.scales == nil || cmp.Or(f.system.Train.Balance, "auto") != "auto" || data == 0 || physics == 0 {
		return false
	}
	was, wanted := f.physics, knob("kappa", 0.02)*data/physics
	f.physics = min(max(f.physics*min(max(wanted, 1/factor), factor), 1), knob("most", 1e4))
	if f.physics > was/1.2 && f.physics < was*1.2 {
		f.physics = was
		return false
	}
	f.weigh()
	return true
}

// remeasure sets the scales of equations and conditions afresh, from the sizes that a rough solution shows the fields and
// their derivatives to have. The first scales know nothing of wavelengths or layers, and can be far out.
func (f *fit) remeasure() error {
	const most = 30 // a field that is nearly constant has no size to go by
	f.measured = true
	s, model := newScaler(f.system, f.sources, maps.Clone(f.scales)), newModel(f.whole, f)
	raw := &model.Members[0][0].Graph
	raw.Outputs = maps.Clone(f.trial.placed)
	for _, name := range model.Unknowns {
		value, _ := model.Unknown(name)
		s.unknowns[diff.Variable(name)] = diff.Const(value)
	}
	s.sizes = map[diff.Expr]float64{}
	for _, field := range f.system.Fields {
		leaf := diff.Field(field.Name)
		jets, points := []diff.Expr{leaf}, columns(nil)
		for _, p := range s.probes {
			own := slices.DeleteFunc(slices.Clone(p.jets), func(jet diff.Expr) bool { return jet.Name() != field.Name })
			if jets = append(jets, own...); len(own) > 0 && (p.kind == Equation || points == nil) {
				points = points.join(p.points[:len(f.system.Coordinates)])
			}
		}
		if points == nil {
			continue
		}
		jets = diff.Find(diff.KindField, jets...)
		values, err := predict(model, points, jets)
		if err != nil {
			return err
		}
		for i, jet := range jets {
			mean, spread := meanAndSpread(values[i])
			if s.sizes[jet] = typicalSize(values[i]); jet == leaf {
				s.fields[field.Name], s.sizes[jet] = fieldScale{mean, spread}, max(spread, f.scales[field.Name].scale/most)
			}
		}
	}
	for _, p := range s.probes {
		if size := s.sensitivity(p, ""); p.kind != Data && size > 0 && finite(size) {
			trace("  rescale %s %.2g -> %.2g", p.name, p.scale, size)
			p.scale = size
		}
	}
	return nil
}

// typicalSize is the mean of the absolute values. Unlike their root mean square, a thin layer does not decide it.
func typicalSize(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }
