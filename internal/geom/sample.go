package geom

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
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
// the arguments alone. A region of dimension 0 returns each of its points once, whatever n is.
func (r *Region) Sample(n int, seed uint64, method Method) Points {
	if r.dimension == 0 {
		return r.isolatedPoints()
	}
	points, random := r.newPoints(n), newRandom(seed, uint64(n))
	weights := make([]float64, len(r.groups))
	for i, g := range r.groups {
		weights[i] = floats.Sum(g.weights)
	}
	filled := 0
	for i, total := range apportion(n, weights, random) {
		g := r.groups[i]
		for j, count := range apportion(total, g.weights, random) {
			g.pieces[j].sample(points, filled, count, random, method)
			filled += count
		}
	}
	return points
}

func (r *Region) isolatedPoints() Points {
	points := r.newPoints(len(r.pieces))
	for i := range r.pieces {
		c := r.pieces[i].middle()
		points.set(i, &c)
	}
	return points
}

// sample writes n points, from the index first on.
func (p *piece) sample(points Points, first, n int, random *rand.Rand, method Method) {
	c, length := p.newCursor(), n
	if len(p.cuts) > 0 {
		length = 0
	}
	next := newSequence(len(c.u), length, random, method)
	for i := first; i < first+n; {
		next(c.u)
		if p.move(&c); p.passes(&c) {
			points.set(i, &c)
			i++
		}
	}
}

// apportion divides n in proportion to the weights, above a floor. It rounds at random, so that over many
// small samples every part gets its due.
func apportion(n int, weights []float64, random *rand.Rand) []int {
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
	counts, given, due := make([]int, len(weights)), 0, random.Float64()
	for i, w := range weights {
		due += max(w*rate, floor)
		counts[i] = min(int(due), n) - given
		given += counts[i]
	}
	counts[len(counts)-1] += n - given
	return counts
}
