package solvers

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// roughEnoughToMeasure is the root of a loss at which the fields have their shape.
const roughEnoughToMeasure = 0.02

// remeasure sets the scales of equations and conditions afresh, from the sizes that a rough solution shows the fields and
// their derivatives to have. The first scales know nothing of wavelengths or layers, and can be far out.
func (f *fit) remeasure() error {
	// A rough solution cannot show a field to be much smaller than this, beside the size assumed. A closer one may.
	const step, mostMeasures = 1.0 / 30, 3
	f.measures, f.attempts.trial = f.measures+1, nil
	least := math.Pow(step, float64(f.measures))
	if f.unshaped != nil {
		least /= step
	}
	s, err := f.measure(least)
	if err != nil {
		return err
	}
	for _, p := range s.probes {
		if size := s.sensitivity(p, ""); p.kind != Data && size > 0 && finite(size) {
			p.scale = size
		}
	}
	smaller := func(field problem.Field) bool {
		return s.sizes[diff.Field(field.Name)] == least*f.scales[field.Name].scale
	}
	f.measured = f.measures >= mostMeasures || len(f.system.Data) > 0 || !slices.ContainsFunc(f.system.Fields, smaller)
	if f.measures == 1 && f.start == nil && f.best.loss <= square(roughEnoughToMeasure) {
		f.reshape(s)
	}
	return nil
}

// shape is networks with what they were made for.
type shape struct {
	trial   *trial
	scales  map[string]fieldScale
	stretch []float64
	rung    int
}

// unreshape goes back to the networks from before reshape, if the new ones are stuck short of a rough solution, and reports whether it did.
func (f *fit) unreshape() bool {
	old := f.unshaped
	if old == nil || f.rung > old.rung || f.best.loss < square(5*roughEnoughToMeasure) || len(f.system.Data) > 0 {
		return false
	}
	f.trial, f.scales, f.stretch, f.damping, f.unshaped = old.trial, old.scales, old.stretch, 0, nil
	return true
}

// reshape takes over the fields' measured scales and wavelengths, if the networks were made for very different ones.
// They must then start again, but get much further.
func (f *fit) reshape(s *scaler) {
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
		f.unshaped, f.stretch, f.scales = &shape{f.trial, f.scales, f.stretch, f.rung}, stretch, scales
		f.trial, f.damping = f.newTrial(f.trial.settings, firstSlope), 0
	}
}

// trueSizes returns the size of each relation's terms as the fields are, which is a check on the scales, and whether any has a
// drive. One that has none may hold only fields that are rightly zero, so it is allowed a share of its scale.
func (f *fit) trueSizes() (sizes []float64, driven bool, err error) {
	sizes = slices.Repeat([]float64{math.Inf(1)}, len(f.relations))
	s, err := f.measure(0)
	if err != nil {
		return nil, false, err
	}
	for i, p := range s.probes {
		given := rms(s.evaluate(p, "", drive(p.residual))[0])
		if driven = driven || given > 0; given == 0 || p.source.handed != nil {
			given = p.scale / 100
		}
		if p.kind != Data && f.scales != nil {
			sizes[i] = max(given, s.sensitivity(p, ""))
		}
	}
	return sizes, driven, nil
}

// measure returns a scaler that goes by the sizes that the fields have now, or by a share of their scales if that is more.
func (f *fit) measure(least float64) (*scaler, error) {
	s, model := f.newScaler(map[string]fieldScale{}), newModel(f.whole, f)
	maps.Copy(s.fields, f.scales)
	raw := &model.Members[0][0].Graph
	raw.Outputs = maps.Clone(f.trial.placed)
	for _, name := range model.Unknowns {
		value, _ := model.Unknown(name)
		s.unknowns[diff.Variable(name)] = diff.Const(value)
	}
	s.sizes = map[diff.Expr]float64{}
	for _, field := range f.system.Fields {
		leaf := diff.Field(field.Name)
		jets, points, edges := []diff.Expr{leaf}, columns(nil), columns(nil)
		for _, c := range f.system.Coordinates {
			jets = append(jets, diff.Field(field.Name, c.Name))
		}
		for _, p := range s.probes {
			own := slices.DeleteFunc(slices.Clone(p.jets), func(jet diff.Expr) bool { return jet.Name() != field.Name })
			if jets = append(jets, own...); len(own) > 0 && (p.kind == Equation || points == nil) {
				points = points.join(p.points[:len(f.system.Coordinates)])
			} else if len(own) > 0 && p.kind == Condition {
				edges = edges.join(p.points[:len(f.system.Coordinates)])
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
		values, err := predict(model, slices.Clone(points).join(edges), softened)
		if err != nil {
			return nil, err
		}
		for i, jet := range jets {
			inside := values[i][:points.len()]
			if s.sizes[jet] = typicalSize(inside); jet == leaf {
				// The range, edges included, counts for a field that lives in a thin layer.
				mean, spread := meanAndSpread(inside)
				spread = max(spread, (slices.Max(values[i])-slices.Min(values[i]))/10)
				s.fields[field.Name], s.sizes[jet] = fieldScale{mean, spread}, max(spread, least*f.scales[field.Name].scale)
			}
		}
	}
	return s, nil
}

// typicalSize is the mean of the absolute values. Unlike their root mean square, a thin layer does not decide it.
func typicalSize(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }
