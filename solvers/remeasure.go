package solvers

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
)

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
