package solvers

import (
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/internal/loss"
)

// term returns the source as a term of a trial's loss.
func (s *source) term(t *trial) loss.Term {
	term := loss.Term{Leaves: s.leaves, Group: s.filter.size()}
	if s.filter != nil {
		term.Leaves = append(slices.Clone(s.leaves), loss.TapWeight, loss.IsCentre)
	}
	for _, r := range s.relations {
		term.Residuals = append(term.Residuals, diff.Scale(1/r.scale, diff.Substitute(t.placed, r.residual)[0]))
	}
	return term
}

// pointCounts returns how many points each source gets, given those of a place with equations, and the total
// of the conditions. If that is 0, conditions get points somewhat closer together than the equations' are.
func (r *run) pointCounts(interior, boundary int) []int {
	counts, wanted, total := make([]int, len(r.sources)), make([]float64, len(r.sources)), 0.0
	side := math.Pow(float64(interior), 1/float64(len(r.system.Coordinates)))
	for i, s := range r.sources {
		if s.kind == Condition && s.region.Dimension() > 0 {
			wanted[i] = s.region.Share() * math.Pow(side, float64(s.region.Dimension()))
			if s.region.Dimension() == 1 {
				wanted[i] *= knob("edge", 2)
			}
			total += wanted[i]
		}
	}
	whole := kernels.Lanes[float64]() // a tile costs the same, however few of its lanes are used
	for i, s := range r.sources {
		switch {
		case s.kind != Condition:
			counts[i] = interior
		case boundary > 0:
			counts[i] = max(1, int(math.Round(float64(boundary)*wanted[i]/max(total, math.SmallestNonzeroFloat64))))
		default:
			counts[i] = whole * max(1, int(math.Ceil(wanted[i]*min(1, float64(interior)/max(total, 1))/float64(whole))))
		}
	}
	return counts
}

// feed gives an objective the points of every source.
type feed struct {
	objective loss.Objective
	sources   []*source
	counts    []int // for sources with a region
	batches   []int // rows at a time, for the others; 0 for all
	method    geom.Method

	points   []columns // the latest of each source, before any filter
	shuffled []columns // rows that have yet to be used in this pass over them
	stencils columns
}

func (r *run) newFeed(objective loss.Objective, counts []int) *feed {
	n := len(r.sources)
	f := &feed{objective: objective, sources: r.sources, counts: counts, batches: make([]int, n), points: make([]columns, n), shuffled: make([]columns, n)}
	if r.system.Train.Sampling == "random" {
		f.method = geom.Random
	}
	return f
}

func (f *feed) set(i int, points columns) {
	if f.points[i] = points; f.sources[i].filter != nil {
		f.stencils = f.sources[i].filter.surround(f.stencils, points)
		points = f.stencils
	}
	f.objective.SetPoints(i, points)
}

// draw gives each source fresh points, or its next batch of rows.
func (f *feed) draw(seed uint64) {
	for i, s := range f.sources {
		switch batch := f.batches[i]; {
		case s.rows == nil:
			f.set(i, s.sample(f.counts[i], seed+uint64(i), f.method))
		case batch > 0 && batch < s.rows.len():
			if f.shuffled[i].len() < batch {
				f.shuffled[i] = s.rows.pick(newRandom(seed, uint64(i)).Perm(s.rows.len()))
			}
			f.set(i, f.shuffled[i].window(0, batch))
			f.shuffled[i] = f.shuffled[i].window(batch, f.shuffled[i].len())
		case f.points[i] == nil:
			f.set(i, s.rows)
		}
	}
}

// drawValidation gives each source the points that weights are chosen on, which are the same throughout a run.
func (f *feed) drawValidation(seed uint64) {
	for i, s := range f.sources {
		switch {
		case s.heldOut != nil:
			f.set(i, s.heldOut)
		case s.kind == Data:
			f.set(i, s.rows)
		case s.rows != nil:
			f.set(i, s.rows.window(0, min(s.rows.len(), f.counts[i])))
		default:
			f.set(i, s.sample(f.counts[i], seed+uint64(i), geom.LowDiscrepancy))
		}
	}
}

// drawByResidual gives each source with a region fresh points, some of them picked
// among the candidates' fresh points in proportion to the residual there.
func (f *feed) drawByResidual(candidates *feed, weights []float64, seed uint64) {
	random := newRandom(seed, 0)
	for i, s := range f.sources {
		if s.rows != nil || s.region.Dimension() == 0 {
			continue
		}
		picks := int(knob("pick", 0.3) * float64(f.counts[i]))
		if s.kind == Condition {
			picks = int(knob("bpick", 0.3) * float64(f.counts[i]))
		}
		points := s.sample(f.counts[i]-picks, random.Uint64(), f.method)
		if picks > 0 {
			candidates.set(i, s.sample(candidates.counts[i], random.Uint64(), f.method))
			sizes := make([]float64, candidates.points[i].len())
			for j, residuals := range candidates.objective.Residuals(weights, i) {
				for k, residual := range residuals {
					sizes[k] += s.relations[j].weight * residual * residual
				}
			}
			points = columns(nil).join(points).join(candidates.points[i].pick(pickInProportion(sizes, picks, random.Float64())))
		}
		f.set(i, points)
	}
}

// pickInProportion returns n indices, at even steps through the running sum of the sizes from an offset in [0, 1).
func pickInProportion(sizes []float64, n int, offset float64) []int {
	total := 0.0
	for i, size := range sizes {
		if p := knob("power", 1); p != 1 {
			size = math.Pow(size, p)
		}
		if finite(size) {
			total += size
		}
		sizes[i] = total
	}
	indices := make([]int, n)
	for k := range indices {
		index, _ := slices.BinarySearch(sizes, total*(float64(k)+offset)/float64(n))
		indices[k] = min(index, len(sizes)-1)
	}
	return indices
}
