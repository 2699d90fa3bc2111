package solvers

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// Scaling makes a problem free of units. A field is offset + scale·N, where N is a network's output
// of size about 1, and its derivative along x is taken to be of size scale over half the range of x.
//
// An offset is the mean of the values that conditions and data give the field. Its scale is the spread of its
// data or else, over all relations, the largest change in it that is needed to balance what drives that relation.
// A relation's scale is how far its residual moves when every field moves by its scale.

// fieldScale places a field's values.
type fieldScale struct{ offset, scale float64 }

type scaler struct {
	system   *problem.System
	fields   map[string]fieldScale
	poles    []pole
	probes   []probe
	unknowns map[diff.Expr]diff.Expr // their values
	// sizes, if not nil, are the spreads that the fields and their derivatives have been found to have.
	sizes map[diff.Expr]float64
}

// probe is a relation on a few points, with a random number at each point for every derivative that it holds.
type probe struct {
	*relation
	source   *source
	residual diff.Expr // unfiltered
	points   columns
	jets     []diff.Expr
	noise    columns
}

func (f *fit) newScaler(fields map[string]fieldScale) *scaler {
	system := f.system
	s := &scaler{system: system, poles: f.poles, fields: fields, unknowns: map[diff.Expr]diff.Expr{}}
	for _, unknown := range system.Unknowns {
		s.unknowns[diff.Variable(unknown.Name)] = diff.Const(unknown.Start)
	}
	random := newRandom(0, streamScales)
	for _, source := range f.sources {
		s.addProbes(source, random)
	}
	return s
}

// scaleProblem sets the scale of each relation, and returns those of the fields.
func (f *fit) scaleProblem() map[string]fieldScale {
	s := f.newScaler(map[string]fieldScale{})
	for _, field := range f.system.Fields {
		s.fields[field.Name] = s.fromValues(field.Name)
	}
	s.balanceFields()
	for _, p := range s.probes {
		p.scale = cmp.Or(p.spread, s.sensitivity(p, ""), 1)
	}
	s.followSigmas()
	return s.fields
}

func (s *scaler) addProbes(source *source, random *rand.Rand) {
	const count = 256
	var points columns
	if source.kind == Data {
		points = source.rows.window(0, min(16*count, source.rows.len()))
	} else {
		points = source.sample(count, s.poles)
	}
	for _, r := range source.relations {
		p := probe{relation: r, source: source, residual: pointwise(source, r.residual), points: points}
		if points.len() < count {
			p.points = nil
			for range count / points.len() {
				p.points = p.points.join(points)
			}
		}
		p.jets = diff.Find(diff.KindField, p.residual)
		p.residual = s.softened(p)
		for range p.jets {
			noise := make([]float64, p.points.len())
			for i := range noise {
				noise[i] = math.Sqrt(3) * (2*random.Float64() - 1)
			}
			p.noise = append(p.noise, noise)
		}
		s.probes = append(s.probes, p)
	}
}

// softened returns a probe's residual as the loss weighs it near the poles, in terms of derivatives that are weighed likewise.
func (s *scaler) softened(p probe) diff.Expr {
	if s.poles == nil || !p.source.softens() {
		return p.residual
	}
	return diff.Mul(softening(s.system, s.poles, diff.Order(p.residual)), diff.Rewrite(func(e diff.Expr) (diff.Expr, bool) {
		if e.Kind() != diff.KindField {
			return e, false
		}
		return diff.Div(e, softening(s.system, s.poles, len(e.Along()))), true
	}, p.residual)[0])
}

// pointwise returns a residual with each integral or filtered part as it would be if it were the same everywhere.
func pointwise(s *source, residual diff.Expr) diff.Expr {
	measure := 1.0
	if g, ok := s.group.(*integral); ok {
		measure = floats.Sum(g.Weights)
	}
	return diff.Rewrite(func(e diff.Expr) (diff.Expr, bool) {
		if e.Kind() != diff.KindBar {
			return e, false
		}
		return diff.Scale(measure, diff.Unfiltered(e)[0]), true
	}, residual)[0]
}

// unit returns the size of a derivative of a field whose scale is 1.
func (s *scaler) unit(jet diff.Expr) float64 {
	size := 1.0
	for _, name := range jet.Along() {
		c := s.system.Coordinates[slices.IndexFunc(s.system.Coordinates, func(c problem.Coordinate) bool { return c.Name == name })]
		size /= lengthOf(c)
	}
	return size
}

// size returns how far a field, or a derivative of one, is taken to vary.
func (s *scaler) size(jet diff.Expr) float64 {
	if s.sizes == nil {
		return s.fields[jet.Name()].scale * s.unit(jet)
	}
	return max(s.sizes[jet], s.sizes[diff.Field(jet.Name())]*s.unit(jet))
}

// lengthOf returns the distance along a coordinate over which the networks' inputs change by about 1.
func lengthOf(c problem.Coordinate) float64 {
	if c.Periodic {
		return (c.Max - c.Min) / (2 * math.Pi)
	}
	return (c.Max - c.Min) / 2
}

// evaluate returns expressions at a probe's points. Fields vary at random by their scales, except that still stays at its offset.
func (s *scaler) evaluate(p probe, still string, exprs ...diff.Expr) columns {
	values := map[diff.Expr]diff.Expr{}
	leaves := slices.Clone(p.source.leaves)
	for i, jet := range p.jets {
		offset, size := s.fields[jet.Name()].offset, s.size(jet)
		if jet.Name() == still {
			size = 0
		}
		if len(jet.Along()) > 0 {
			offset = 0
		}
		leaves = append(leaves, diff.Hidden("noise", i))
		values[jet] = diff.Add(diff.Const(offset), diff.Scale(size, diff.Hidden("noise", i)))
	}
	maps.Copy(values, s.unknowns)
	return diff.Tabulate(leaves, slices.Concat(p.points, p.noise), p.points.len(), diff.Substitute(values, exprs...)...)
}

// fromValues places a field by the relations that simply give its value. The scale is 0 unless data do.
func (s *scaler) fromValues(name string) fieldScale {
	field := diff.Field(name)
	var offsets, spreads []float64
	for _, p := range s.probes {
		slope := diff.Partial(p.residual, field)
		others := slices.ContainsFunc(p.jets, func(jet diff.Expr) bool { return jet.Name() != name })
		if p.source.kind == Equation || p.source.group != nil || others || slope.Has(diff.KindField) {
			continue
		}
		// The least-squares constant, and the misfit that it leaves.
		at := s.evaluate(p, name, diff.Mul(slope, p.residual), slope, p.residual)
		product, _ := meanAndSpread(at[0])
		gain := rms(at[1])
		if gain == 0 {
			continue
		}
		offset := -product / (gain * gain)
		offsets = append(offsets, offset)
		if p.spread > 0 {
			spreads = append(spreads, p.spread/gain)
		}
	}
	offset, between := meanAndSpread(offsets)
	if spreads == nil {
		return fieldScale{offset, 0}
	}
	return fieldScale{offset, math.Hypot(rms(spreads), between)}
}

// balanceFields finds the scales that data have not given. Each round reaches the fields that the last one's drive.
func (s *scaler) balanceFields() {
	// A scale this far below what other fields ask for came from rounding, as in sin(pi*x) at x = 1.
	const negligible = 1e-10
	for range len(s.fields) + 1 {
		found := map[string]float64{}
		for name, field := range s.fields {
			if needed := s.balance(name); field.scale < negligible*needed {
				found[name] = needed
			}
		}
		if len(found) == 0 {
			break
		}
		for name, scale := range found {
			s.fields[name] = fieldScale{s.fields[name].offset, scale}
		}
	}
	for name, field := range s.fields {
		if field.scale <= negligible*math.Abs(field.offset) {
			s.fields[name] = fieldScale{field.offset, cmp.Or(math.Abs(field.offset), 1)}
		}
	}
}

// balance returns the largest change in a field that any relation needs, given the scales known so far.
func (s *scaler) balance(name string) (needed float64) {
	for _, p := range s.probes {
		if gain := s.sensitivity(p, name); gain > 0 {
			needed = max(needed, s.change(p, name, gain))
		} else if s.fields[name].scale == 0 && slices.Equal(p.jets, []diff.Expr{diff.Field(name)}) {
			// The slope vanishes at the offset, as in integral(u^2) = 1, so come down from far above.
			needed = max(needed, s.change(p, name, 1e-30))
		}
	}
	return needed
}

// change returns the change in a field that balances a relation. Terms that are nonlinear in it can make that far less than the gain says.
func (s *scaler) change(p probe, name string, gain float64) float64 {
	was, drive := s.fields[name], s.evaluate(p, name, p.residual)[0]
	defer func() { s.fields[name] = was }()
	size := rms(drive) / gain
	for range 20 {
		s.fields[name] = fieldScale{was.offset, size}
		moved := s.evaluate(p, "", p.residual)[0]
		floats.Sub(moved, drive)
		excess := rms(moved) / rms(drive)
		if excess <= 4 || !finite(excess) {
			break
		}
		size /= min(math.Sqrt(excess), 1e3)
	}
	return size
}

// sensitivity returns how far a residual moves when the field named moves by 1 or, with no name, when all move by their scales.
func (s *scaler) sensitivity(p probe, name string) (size float64) {
	var slopes []diff.Expr
	for _, jet := range p.jets {
		slope := diff.Partial(p.residual, jet)
		if name == "" {
			slopes = append(slopes, diff.Scale(s.size(jet), slope))
		} else if jet.Name() == name {
			slopes = append(slopes, diff.Scale(s.unit(jet), slope))
		}
	}
	for _, unknown := range s.system.Unknowns {
		if leaf := diff.Variable(unknown.Name); len(p.jets) == 0 && name == "" {
			slopes = append(slopes, diff.Mul(leaf, diff.Partial(p.residual, leaf)))
		}
	}
	if slopes == nil {
		return 0
	}
	for _, values := range s.evaluate(p, name, slopes...) {
		size = math.Hypot(size, rms(values))
	}
	return size
}

// followSigmas makes the observations whose noise is stated count in proportion to rows/σ² among themselves.
func (s *scaler) followSigmas() {
	precise := func(p probe) float64 { return p.sigma / math.Sqrt(float64(p.source.rows.len())) }
	var logRatios []float64
	for _, p := range s.probes {
		if p.sigma > 0 {
			logRatios = append(logRatios, math.Log(p.scale/precise(p)))
		}
	}
	mean, _ := meanAndSpread(logRatios)
	for _, p := range s.probes {
		if p.sigma > 0 {
			p.scale = precise(p) * math.Exp(mean)
		}
	}
}
