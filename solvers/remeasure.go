package solvers

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
)

// roughEnoughToMeasure is the root of a loss at which the fields have their shape.
const roughEnoughToMeasure = 0.02

// remeasure sets the scales of equations and conditions afresh, from the sizes that a rough solution shows the fields and
// their derivatives to have. The first scales know nothing of wavelengths or layers, and can be far out.
func (f *fit) remeasure() error {
	const least = 1.0 / 30 // a field that is nearly constant has no size to go by
	f.measured = true
	s, err := f.measure(least)
	if err != nil {
		return err
	}
	for _, p := range s.probes {
		if size := s.sensitivity(p, ""); p.kind != Data && size > 0 && finite(size) {
			p.scale = size
		}
	}
	if f.best.loss <= roughEnoughToMeasure*roughEnoughToMeasure && f.reshape(s) {
		f.trial, f.damping = f.newTrial(f.trial.settings, firstSlope), 0
	}
	return nil
}

// reshape takes over the fields' measured scales and wavelengths, if the networks were made for very different ones.
// They must then start again, but get much further.
func (f *fit) reshape(s *scaler) bool {
	const oversize = 20
	stretch, scales, differs := slices.Clone(f.stretch), maps.Clone(f.scales), false
	for name, was := range f.scales {
		size := s.sizes[diff.Field(name)]
		if size == 0 {
			continue
		}
		scales[name], differs = fieldScale{s.fields[name].offset, size}, differs || size < was.scale/oversize
		for axis, c := range f.system.Coordinates {
			stretch[axis] = max(stretch[axis], 1.5*s.sizes[diff.Field(name, c.Name)]*lengthOf(c)/size/firstSlope)
			differs = differs || stretch[axis] > 2
		}
	}
	if differs {
		f.stretch, f.scales = stretch, scales
	}
	return differs
}

// trueSizes returns, for each relation that has a part free of fields, the size of that part or of the rest, as the fields are.
// The size of the others is +Inf, since a field that is rightly zero has none. They are a check on the scales.
func (f *fit) trueSizes() ([]float64, error) {
	sizes := slices.Repeat([]float64{math.Inf(1)}, len(f.relations))
	if f.scales == nil {
		return sizes, nil
	}
	s, err := f.measure(0)
	if err != nil {
		return nil, err
	}
	for i, p := range s.probes {
		given := diff.Add(slices.DeleteFunc(diff.Summands(p.residual), func(e diff.Expr) bool { return e.Has(diff.KindField) })...)
		if drive := rms(s.evaluate(p, "", given)[0]); drive > 0 && p.kind != Data && p.source.handed == nil {
			sizes[i] = max(drive, s.sensitivity(p, ""))
		}
	}
	return sizes, nil
}

// measure returns a scaler that goes by the sizes that the fields have now, or by a share of their scales if that is more.
func (f *fit) measure(least float64) (*scaler, error) {
	s, model := f.newScaler(maps.Clone(f.scales)), newModel(f.whole, f)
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
		for _, c := range f.system.Coordinates {
			jets = append(jets, diff.Field(field.Name, c.Name))
		}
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
		softened := make([]diff.Expr, len(jets))
		for i, jet := range jets {
			softened[i] = diff.Mul(softening(f.whole, f.poles, len(jet.Along())), jet)
		}
		values, err := predict(model, points, softened)
		if err != nil {
			return nil, err
		}
		for i, jet := range jets {
			mean, spread := meanAndSpread(values[i])
			if s.sizes[jet] = typicalSize(values[i]); jet == leaf {
				s.fields[field.Name], s.sizes[jet] = fieldScale{mean, spread}, max(spread, least*f.scales[field.Name].scale)
			}
		}
	}
	return s, nil
}

// typicalSize is the mean of the absolute values. Unlike their root mean square, a thin layer does not decide it.
func typicalSize(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }
