package geom

import (
	"math"
	"math/rand/v2"
)

// A Method is a way to spread points.
type Method int

const (
	// LowDiscrepancy spreads points far more evenly than chance does. The seed shifts the pattern.
	LowDiscrepancy Method = iota
	// Random draws the points of each piece independently.
	Random
)

// Sample returns n points spread uniformly over the region, except that a small outline or a short side
// gets more than its share: up to 2√n points. The points come piece by piece, not shuffled, and depend on
// the arguments alone. A region of dimension 0 returns each of its points once, whatever n is, and
// one of listed points that range over no axis returns no row twice, and so perhaps fewer than n.
func (r *Region) Sample(n int, seed uint64, method Method) Points {
	return r.NewSampler(method).Sample(n, seed)
}

// A Sampler draws from one region again and again. It allocates only for a sample larger than any before,
// and is not safe for concurrent use.
type Sampler struct {
	region   *Region
	source   rand.PCG
	sequence sequence
	cursor   cursor
	points   Points

	byGroup, byPiece []int // how many points each gets
}

// NewSampler returns a sampler of the region.
func (r *Region) NewSampler(method Method) *Sampler {
	s := &Sampler{region: r, points: r.newPoints(0), byGroup: make([]int, len(r.groups)), byPiece: make([]int, len(r.pieces))}
	s.sequence.random, s.sequence.method = rand.New(&s.source), method //nolint:gosec // Samples must be repeatable.
	return s
}

// Sample returns what [Region.Sample] does. The points are valid until the next call.
func (s *Sampler) Sample(n int, seed uint64) Points {
	r := s.region
	s.source.Seed(seed, uint64(n))
	if r.Listed() {
		s.sampleList(r.list, n)
		return s.points
	}
	if r.dimension == 0 {
		s.points.resize(len(r.pieces))
		for i := range r.pieces {
			r.pieces[i].start(&s.cursor)
			r.pieces[i].move(&s.cursor)
			s.points.set(i, &s.cursor)
		}
		return s.points
	}
	s.points.resize(n)
	filled := 0
	for i, total := range apportion(s.byGroup, n, r.claims, s.sequence.random) {
		g := &r.groups[i]
		for j, count := range apportion(s.byPiece, total, g.weights, s.sequence.random) {
			s.fill(&g.pieces[j], filled, count)
			filled += count
		}
	}
	return s.points
}

// fill writes n points of a piece, from the index first on.
func (s *Sampler) fill(p *piece, first, n int) {
	c, length := &s.cursor, n
	if len(p.cuts) > 0 {
		length = 0
	}
	p.start(c)
	s.sequence.start(len(c.u), length)
	for i := first; i < first+n; {
		s.sequence.next(c.u)
		if p.move(c); p.passes(c) {
			s.points.set(i, c)
			i++
		}
	}
}

// apportion divides n in proportion to the weights, above a floor. It rounds at random, so that over many
// small samples every part gets its due. It returns the start of counts.
func apportion(counts []int, n int, weights []float64, random *rand.Rand) []int {
	total := float64(n)
	floor := min(total/float64(2*len(weights)), 2*math.Sqrt(total))
	// Raising one part to the floor lowers the others, which may bring more of them down to it.
	rate := math.Inf(1)
	for {
		left, weight := total, 0.0
		for _, w := range weights {
			if w*rate > floor {
				weight += w
			} else {
				left -= floor
			}
		}
		if weight == 0 {
			rate, floor = 0, total/float64(len(weights))
		}
		if weight == 0 || left/weight >= rate {
			break
		}
		rate = left / weight
	}
	counts, given, due := counts[:len(weights)], 0, random.Float64()
	for i, w := range weights {
		due += max(w*rate, floor)
		counts[i] = min(int(due), n) - given
		given += counts[i]
	}
	counts[len(counts)-1] += n - given
	return counts
}
