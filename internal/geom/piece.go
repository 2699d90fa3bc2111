package geom

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A piece is the part of a patch that passes some tests.
type piece struct {
	patch
	// cuts take away parts that have a size. Sampling and membership both apply them.
	cuts []cut
	// rules decide at the edges too, as a strict inequality does. Only membership applies them.
	rules []rule
	// kept is the fraction of the patch that passes the cuts.
	kept float64
	// clause is the index of the alternative of a place that gave the piece.
	clause int
}

// A rule tests a point. It may use the scratch cursor.
type rule func(point []float64, scratch *cursor) bool

// A cut keeps the points of a patch that pass a test.
type cut struct {
	passes func(c *cursor) bool
	steady bool    // the test reads the space axes alone
	edges  []patch // where its answer is likely to change
}

func (p *piece) passes(c *cursor) bool {
	for i := range p.cuts {
		if !p.cuts[i].passes(c) {
			return false
		}
	}
	return true
}

// admits reports whether a point, at which the cursor stands, belongs to the piece. It may move the cursor.
func (p *piece) admits(point []float64, c *cursor) bool {
	for _, rule := range p.rules {
		if !rule(point, c.scratch()) {
			return false
		}
	}
	if p.passes(c) {
		return true
	}
	// On an edge of the patch, a neighbouring side confuses the cuts.
	for i, u := range c.u {
		c.u[i] = min(max(u, inset), 1-inset)
	}
	p.move(c)
	return p.passes(c)
}

func (p *piece) contains(point, unit []float64, slack float64, scratch *cursor) bool {
	return p.find(point, unit, slack, scratch) && p.admits(point, scratch)
}

// with returns the piece with one more rule.
func (p piece) with(r rule) piece {
	p.rules = append(slices.Clip(p.rules), r)
	return p
}

// refine applies a cut to pieces. Points are tested and curves are trimmed at once; others keep the cut.
func (d *Domain) refine(k cut, pieces ...piece) []piece {
	var refined []piece
	for _, p := range pieces {
		switch dimension := d.spaceDimension(&p.patch); {
		case !k.steady || dimension > 1:
			p.cuts = append(slices.Clip(p.cuts), k)
			refined = append(refined, p)
		case dimension == 1:
			refined = append(refined, d.trim(p, k)...)
		default:
			if c := p.middle(); k.passes(&c) {
				refined = append(refined, p)
			}
		}
	}
	return refined
}

func (p *patch) middle() cursor {
	c := p.newCursor()
	for i := range c.u {
		c.u[i] = 0.5
	}
	p.move(&c)
	return c
}

func (d *Domain) spaceDimension(p *patch) int {
	dimension := p.dimension()
	for _, axis := range p.free {
		if !d.axes[axis].Space {
			dimension--
		}
	}
	return dimension
}

// trim returns the stretches of a curve in space that pass a steady cut.
func (d *Domain) trim(p piece, k cut) []piece {
	c := p.middle()
	parameter := len(c.u) - 1
	path, curved := p.form.(curve)
	if !curved {
		parameter = slices.IndexFunc(p.free, func(axis int) bool { return d.axes[axis].Space })
		axis := p.free[parameter]
		other := d.space[(slices.Index(d.space, axis)+1)%len(d.space)]
		path = segment{[2]int{axis, other}, [2]float64{p.lo[axis], p.lo[other]}, [2]float64{p.hi[axis], p.hi[other]}}
		if other == axis { // The second axis of the plane then repeats the first, and lines must not count it.
			path = segment{[2]int{axis, -1}, [2]float64{p.lo[axis]}, [2]float64{p.hi[axis]}}
		}
	}
	stretches := passingStretches(d.breaks(&p.patch, path, k.edges), func(u float64) bool {
		c.u[parameter] = u
		p.move(&c)
		return k.passes(&c)
	})
	if n := len(stretches); path.closed() && n > 1 && stretches[0][0] == 0 && stretches[n-1][1] == 1 {
		stretches[0][0], stretches = stretches[n-1][0]-1, stretches[:n-1]
	}
	parts := make([]piece, len(stretches))
	for i, stretch := range stretches {
		parts[i] = p
		if part := path.part(stretch[0], stretch[1]); curved {
			parts[i].patch = p.along(part)
		} else {
			lo, hi := part.bounds(0)
			parts[i].patch = p.spanning(p.free[parameter], lo, hi)
		}
	}
	return parts
}

// breaks returns sorted parameters from 0 to 1, between which a cut seldom changes its answer twice:
// an even grid, and the crossings with the bounds and lines of the edges.
func (d *Domain) breaks(p *patch, path curve, edges []patch) []float64 {
	extent := 0.0
	for _, axis := range d.space {
		extent = max(extent, (p.hi[axis]-p.lo[axis])/d.unit[axis])
	}
	steps := 512
	if _, straight := path.(segment); straight {
		steps = 8 + int(512*min(extent, 1))
	}
	var breaks []float64
	for i := range steps {
		breaks = append(breaks, float64(i)/float64(steps))
	}
	for i := range edges {
		edge := &edges[i]
		if !p.touches(edge, d.unit) {
			continue
		}
		for _, axis := range d.space {
			breaks = append(breaks, path.crossings(axisLine(axis, edge.lo[axis]))...)
			breaks = append(breaks, path.crossings(axisLine(axis, edge.hi[axis]))...)
		}
		if s, ok := edge.form.(segment); ok {
			breaks = append(breaks, path.crossings(s.line())...)
		}
	}
	breaks = slices.DeleteFunc(breaks, func(u float64) bool { return u != 0 && !(u > nudge && u < 1-nudge) })
	slices.Sort(breaks)
	return append(slices.CompactFunc(breaks, func(a, b float64) bool { return math.Abs(a-b) < nudge }), 1)
}

// passingStretches tests the middle between each two breaks, and bisects where the answer changes.
func passingStretches(breaks []float64, passes func(u float64) bool) (stretches [][2]float64) {
	passing, previous := false, 0.0
	for i, start := range breaks[:len(breaks)-1] {
		middle := (start + breaks[i+1]) / 2
		if passes(middle) != passing {
			lo, hi := previous, middle
			for i > 0 && hi-lo > 1e-15 {
				if u := (lo + hi) / 2; passes(u) == passing {
					lo = u
				} else {
					hi = u
				}
			}
			// The break is exact, where bisection is only as good as the test's tolerance.
			if i > 0 && math.Abs(hi-start) > inset {
				start = hi
			}
			if passing = !passing; passing {
				stretches = append(stretches, [2]float64{start, 1})
			} else {
				stretches[len(stretches)-1][1] = start
			}
		}
		previous = middle
	}
	return slices.DeleteFunc(stretches, func(s [2]float64) bool { return s[1]-s[0] < inset })
}

// estimate sets kept from trial points. A piece too thin to be sampled by rejection keeps nothing.
func (p *piece) estimate() {
	const batch, mostTrials, enoughHits, fewestHits = 8192, 1 << 17, 512, 4
	c := p.newCursor()
	if len(p.cuts) == 0 || len(c.u) == 0 {
		if p.move(&c); p.passes(&c) {
			p.kept = 1
		}
		return
	}
	trial := sequence{random: rand.New(rand.NewPCG(0, 0))} //nolint:gosec // Estimates must be repeatable.
	trial.start(len(c.u), 0)
	hits, trials := 0, 0
	for ; trials < mostTrials && hits < enoughHits; trials += batch {
		for range batch {
			trial.next(c.u)
			if p.move(&c); p.passes(&c) {
				hits++
			}
		}
	}
	if hits >= fewestHits {
		p.kept = float64(hits) / float64(trials)
	}
}
