package solvers

import (
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// span is a stretch of time.
type span struct{ from, to float64 }

// window is a span, with the fit that it starts from, if it is not the first.
type window struct {
	span
	before *fit
}

func timeAxis(system *problem.System) int {
	return slices.IndexFunc(system.Coordinates, problem.Coordinate.IsTime)
}

// timing says whether all of a source's points are at the start of time, and whether its place is the same at all times.
func (s *source) timing(system *problem.System) (initial, lasting bool) {
	axis := timeAxis(system)
	time, points := system.Coordinates[axis], s.region.Sample(64, 0, 0)
	initial, lasting = true, true
	for i := range points.Len() {
		point := points.At(i)
		initial = initial && point[axis] == time.Min
		for _, point[axis] = range []float64{time.Min, time.Max, time.Min + (time.Max-time.Min)*(float64(i)+0.5)/float64(points.Len())} {
			lasting = lasting && s.region.Contains(point)
		}
	}
	return initial, lasting
}

// evolves reports whether the problem is one of initial values, which can be solved a window at a time.
func (f *fit) evolves() bool {
	system, axis := f.system, timeAxis(f.system)
	if axis < 0 || system.Coordinates[axis].Periodic || len(system.Data)+len(system.Unknowns) > 0 || f.scales == nil || system.Train.Windows == 1 || system.Train.CornerWeight > 0 {
		return false
	}
	for _, field := range system.Fields {
		if slices.Contains(diff.Find(diff.KindCoordinate, field.Output), diff.Coordinate(system.Coordinates[axis].Name)) {
			return false
		}
	}
	starts := false
	for _, s := range f.sources {
		initial, lasting := s.timing(system)
		integral, integrates := s.group.(*integral)
		if !lasting && (!initial || s.group != nil || len(s.leaves) > len(system.Coordinates)) || integrates && slices.Contains(integral.Axes, axis) {
			return false
		}
		starts = starts || initial
	}
	return starts
}

// restrict moves the fit's sources into a window.
func (f *fit) restrict(w *window) error {
	axis, system := timeAxis(f.whole), *f.whole
	time := system.Coordinates[axis]
	system.Coordinates = slices.Clone(system.Coordinates)
	system.Coordinates[axis].Min, system.Coordinates[axis].Max = w.from, w.to
	f.system, f.span = &system, w.span
	for _, s := range f.sources {
		if initial, _ := s.timing(f.whole); initial && w.before != nil {
			s.handOver(f.whole)
		}
		s.retime = &retiming{axis, span{time.Min, time.Max}, w.span}
	}
	return f.startFrom(w.before)
}

// retiming maps all of time onto a window.
type retiming struct {
	axis        int
	whole, part span
}

func (r *retiming) apply(points columns) {
	if r == nil {
		return
	}
	for i, t := range points[r.axis] {
		points[r.axis][i] = r.part.from + (t-r.whole.from)/(r.whole.to-r.whole.from)*(r.part.to-r.part.from)
	}
}

func (r *retiming) covers(point []float64) bool {
	return r == nil || r.part.from <= point[r.axis] && point[r.axis] <= r.part.to
}

// handover gives an initial condition the values that the window before ended with.
type handover struct {
	wanted          []diff.Expr
	predictor       *nn.Predictor[float64]
	points, results []float64
}

// handOver makes each relation say that what it gave at the start is continuous.
func (s *source) handOver(system *problem.System) {
	s.handed = &handover{}
	for i, r := range s.relations {
		var parts []diff.Expr
		for _, part := range diff.Summands(r.stated) {
			if part.Has(diff.KindField) {
				parts = append(parts, part)
			}
		}
		wanted, leaf := diff.Add(parts...), diff.Hidden("handed", i)
		s.handed.wanted, s.leaves = append(s.handed.wanted, wanted), append(s.leaves, leaf)
		r.residual = diff.Sub(onNetworks(system, wanted), leaf)
	}
}

// startFrom makes the fit start from another's present state.
func (f *fit) startFrom(before *fit) (err error) {
	for _, s := range f.sources {
		if s.handed != nil && err == nil {
			s.handed.predictor, err = nn.CompilePredictor[float64](newModel(f.whole, before), s.handed.wanted...)
		}
	}
	return err
}

func (h *handover) count() int {
	if h == nil {
		return 0
	}
	return len(h.wanted)
}

// fill sets the last columns from the first.
func (h *handover) fill(points columns) {
	if h == nil {
		return
	}
	n, axes := points.len(), h.predictor.Inputs()
	h.points, h.results = slices.Grow(h.points[:0], n*axes)[:n*axes], slices.Grow(h.results[:0], n*h.count())[:n*h.count()]
	for i := range n {
		points.row(h.points[i*axes:][:axes], i)
	}
	h.predictor.Predict(h.results, h.points)
	for j, column := range points[len(points)-h.count():] {
		for i := range column {
			column[i] = h.results[i*h.count()+j]
		}
	}
}
