package solvers

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/internal/loss"
)

// pointCounts returns how many points each source gets, given those of a place with equations, and the total
// of the conditions. If that is 0, conditions get points somewhat closer together than the equations' are.
// Sources with rows get 0, which means all.
func (f *fit) pointCounts(interior, boundary int) []int {
	counts, wanted, total := make([]int, len(f.sources)), make([]float64, len(f.sources)), 0.0
	side := math.Pow(float64(interior), 1/float64(len(f.system.Coordinates)))
	for i, s := range f.sources {
		if s.kind == Condition && s.freedom() > 0 {
			wanted[i] = min(s.region.Share(), float64(2*len(f.system.Coordinates))) * math.Pow(side, float64(s.freedom()))
			if s.freedom() == 1 && s.group == nil {
				wanted[i] *= 2
			}
			total += wanted[i]
		}
	}
	whole := kernels.Lanes[float64]() // a tile costs the same, however few of its lanes are used
	for i, s := range f.sources {
		switch {
		case s.rows != nil:
		case s.kind == Equation:
			counts[i] = interior
		case s.freedom() == 0:
			counts[i] = 1
		case boundary > 0:
			counts[i] = max(1, int(math.Round(float64(boundary)*wanted[i]/total)))
		default:
			counts[i] = whole * max(1, int(math.Ceil(wanted[i]*min(1, float64(interior)/total)/float64(whole))))
		}
	}
	return counts
}

// feed gives an objective the points of every source.
type feed struct {
	objective loss.Objective
	streams   []*stream

	// Scratch.
	groups         columns
	sizes, volumes []float64
	picked         []int
}

func (f *fit) newFeed(objective loss.Objective, counts []int, method geom.Method) *feed {
	fd := &feed{objective: objective}
	for i, s := range f.sources {
		fd.streams = append(fd.streams, newStream(s, counts[i], method, f.poles))
	}
	return fd
}

// testFeed returns a feed of points that were not trained on, as far as there are any. The stream fixes them.
func (f *fit) testFeed(objective loss.Objective, interior int, stream uint64) *feed {
	fd, random := f.newFeed(objective, f.pointCounts(interior, 0), geom.LowDiscrepancy), newRandom(f.system.Train.Seed, stream)
	for i, s := range fd.streams {
		if s.kind == Equation {
			s.count = max(interior/s.groupSize(), min(interior, 512))
		}
		if s.heldOut != nil {
			s.points = s.heldOut
		} else {
			s.draw(random)
		}
		fd.load(i)
	}
	return fd
}

// load hands a stream's points to the objective.
func (f *feed) load(i int) {
	points := f.streams[i].points
	if group := f.streams[i].group; group != nil {
		f.groups = group.surround(f.groups, points)
		points = f.groups
	}
	f.objective.SetPoints(i, points)
}

// size returns the number of points at which the networks are evaluated.
func (f *feed) size() (points int) {
	for _, s := range f.streams {
		points += s.points.len() * s.groupSize()
	}
	return points
}

// draw gives each source fresh points, or its next batch of rows.
func (f *feed) draw(random *rand.Rand) {
	for i, s := range f.streams {
		if s.points == nil || !s.fixed() {
			s.draw(random)
			f.load(i)
		}
	}
}

// measure returns the weighted sum of squares of a stream's residuals at each of its points. The slice is reused.
func (f *feed) measure(i int, weights []float64) []float64 {
	s := f.streams[i]
	f.sizes = slices.Grow(f.sizes[:0], s.points.len())[:s.points.len()]
	clear(f.sizes)
	for j, residuals := range f.objective.Residuals(weights, i) {
		for k, residual := range residuals {
			f.sizes[k] += s.relations[j].weight * residual * residual
		}
	}
	return f.sizes
}

// drawByResidual gives each source with a region fresh points, some of them picked
// among the candidates' fresh points in proportion to the squared residual there.
func (f *feed) drawByResidual(candidates *feed, weights []float64, random *rand.Rand) {
	const picked, choice = 0.3, 4 // beside the number of points
	for i, s := range f.streams {
		if s.rows != nil || s.freedom() == 0 {
			if s.points == nil {
				s.draw(random)
				f.load(i)
			}
			continue
		}
		picks, pool := int(picked*float64(s.count)), candidates.streams[i]
		pool.drawFromRegion(choice*s.count, random)
		f.volumes = f.searchLayers(f.volumes[:0], pool, random)
		candidates.load(i)
		sizes := candidates.measure(i, weights)
		floats.Mul(sizes, f.volumes)
		f.picked = pickInProportion(f.picked[:0], sizes, picks, random.Float64())
		s.drawWithSpots(s.count-picks, random)
		s.points = s.points.gather(pool.points, f.picked)
		f.load(i)
	}
}

// searchLayers moves some of an equation's candidates very close to the conditions' points, where a thin layer would
// hide between evenly spread ones. It appends the volume that each candidate stands for, beside an unmoved one's.
func (f *feed) searchLayers(volumes []float64, pool *stream, random *rand.Rand) []float64 {
	const share = 0.3
	for i := range pool.points.len() {
		volume, other := 1.0, f.streams[random.IntN(len(f.streams))]
		if pool.kind == Equation && other.kind == Condition && pool.movable() && other.points.len() > 0 && random.Float64() < share {
			volume = math.Pow(10*thinnest, random.Float64())
			pool.approach(i, other.points, random.IntN(other.points.len()), volume)
		}
		volumes = append(volumes, volume)
	}
	return volumes
}
