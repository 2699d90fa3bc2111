package geom

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// Integrals are iterated. A piece is sliced at Gauss-Legendre nodes along one axis, and each slice in turn,
// down to curves, which are trimmed exactly. A piece that has cuts is first divided into panels wherever an
// outline starts, ends or crosses another, so that the slices change smoothly within each. The chord of a circle
// still grows like a square root from a panel's end; spacing the nodes as a cosine makes that smooth too.

// Quadrature returns nodes and weights for integrals over the region along the axes: all those of space or,
// if there are none, any one. The weights add up to the measure along those axes; isolated points have 1 each.
// The nodes' other coordinates are in the middle of their ranges, and the region must not change with them.
func (r *Region) Quadrature(axes []int) (Points, []float64, error) {
	if r.Listed() {
		return Points{}, nil, errors.New("points given one by one have no length, area or volume")
	}
	pieces, err := r.frozen(axes)
	if err != nil {
		return Points{}, nil, err
	}
	const lowestOrder, curveNodes, curveOrder = 4, 128, 16
	dimension, budget := highestDimension(pieces), 1024
	if dimension > 2 {
		budget = 4096
	}
	g := &integrator{Domain: r.domain, nodes: r.newPoints(0), most: budget}
	// With a node a side there is one for each cell, which tells how many the budget allows.
	if !slices.ContainsFunc(pieces, r.domain.hasUnknownEdges) && g.integrate(pieces, 1) {
		cells := max(len(g.weights), 1)
		order := int(math.Pow(float64(budget/cells), 1/float64(max(dimension, 1))) + 1e-9)
		if dimension <= 1 {
			order = min(order, max(curveNodes/cells, curveOrder))
		}
		for ; order >= lowestOrder || dimension <= 1 && order > 0; order-- {
			if g.integrate(pieces, order) && len(g.weights) > 0 {
				return g.nodes, g.weights, nil
			}
		}
	}
	g.scatter(r, pieces)
	return g.nodes, g.weights, nil
}

// frozen returns the pieces of the highest dimension, with all but some axes held at the middle of their ranges.
func (r *Region) frozen(axes []int) ([]piece, error) {
	const trials = 256
	errMoves := errors.New("it changes with time or an input")
	pieces := slices.DeleteFunc(slices.Clone(r.pieces), func(p piece) bool { return p.dimension() < r.dimension })
	for axis := range r.domain.axes {
		if slices.Contains(axes, axis) {
			continue
		}
		lo, hi := pieces[0].lo[axis], pieces[0].hi[axis]
		if slices.ContainsFunc(r.pieces, func(p piece) bool { return p.lo[axis] != lo || p.hi[axis] != hi }) {
			return nil, errMoves
		}
		points := r.Sample(trials, 0, Random)
		for i := range points.Len() {
			point := points.At(i)
			if point[axis] = between(lo, hi, (float64(i)+0.5)/trials); !r.Contains(point) {
				return nil, errMoves
			}
		}
		for i := range pieces {
			pieces[i].patch = pieces[i].spanning(axis, (lo+hi)/2, (lo+hi)/2)
		}
	}
	return pieces, nil
}

// hasUnknownEdges reports whether a test cuts a piece that is not a curve in space.
func (d *Domain) hasUnknownEdges(p piece) bool {
	return p.dimension() > 0 && d.spaceDimension(&p.patch) != 1 && slices.ContainsFunc(p.cuts, func(k cut) bool { return len(k.edges) == 0 })
}

// An integrator gathers nodes and weights.
type integrator struct {
	*Domain
	nodes   Points
	weights []float64
	most    int

	positions, shares []float64 // the Gauss-Legendre rule on [0, 1]
}

func (g *integrator) add(c *cursor, weight float64) {
	g.weights = append(g.weights, weight)
	g.nodes.resize(len(g.weights))
	g.nodes.set(len(g.weights)-1, c)
}

// integrate starts anew with so many nodes along each side of a cell, and reports whether they are few enough.
func (g *integrator) integrate(pieces []piece, order int) bool {
	g.weights, g.positions, g.shares = nil, make([]float64, order), make([]float64, order)
	quad.Legendre{}.FixedLocations(g.positions, g.shares, 0, 1)
	for _, p := range pieces {
		g.addPiece(p, 1)
	}
	return len(g.weights) <= g.most
}

func (g *integrator) addPiece(p piece, weight float64) {
	switch dimension := p.dimension(); {
	case len(g.weights) > g.most:
	case dimension == 0:
		if c := p.middle(); p.passes(&c) {
			g.add(&c, weight)
		}
	case dimension == 1 && len(p.cuts) > 0 && g.spaceDimension(&p.patch) == 1:
		k := p.cuts[0]
		k.steady, p.cuts = true, p.cuts[1:]
		for _, part := range g.refine(k, p) {
			g.addPiece(part, weight)
		}
	case dimension == 1 && p.form != nil:
		g.addCurve(&p, weight)
	case len(p.free) > 0:
		g.addSlices(p, p.free[0], weight)
	default:
		g.addSlices(p, p.form.axes()[2], weight)
	}
}

// addCurve takes even steps round a closed curve, which is best for a periodic integrand.
func (g *integrator) addCurve(p *piece, weight float64) {
	c, n := p.newCursor(), float64(len(g.positions))
	for i, u := range g.positions {
		share := g.shares[i]
		if p.form.closed() {
			u, share = (float64(i)+0.5)/n, 1/n
		}
		switch f := p.form.(type) {
		case arc: // Its own parameter is smooth only between the steps of its table.
			angle := f.start + u*f.sweep
			c.u[0], share = f.parameter(angle), share*f.sweep*math.Hypot(f.radii[0]*math.Sin(angle), f.radii[1]*math.Cos(angle))
		case segment:
			c.u[0], share = u, share*math.Hypot(f.to[0]-f.from[0], f.to[1]-f.from[1])
		}
		p.move(&c)
		g.add(&c, weight*share)
	}
}

func (g *integrator) addSlices(p piece, axis int, weight float64) {
	var edges []patch
	for _, k := range p.cuts {
		edges = append(edges, k.edges...)
	}
	edges = slices.DeleteFunc(edges, func(edge patch) bool { return !p.touches(&edge, g.unit) })
	ends := g.panelEnds(&p.patch, edges, axis)
	for i, from := range ends[:len(ends)-1] {
		width := ends[i+1] - from
		isRound := slices.ContainsFunc(edges, func(edge patch) bool {
			_, straight := edge.form.(segment)
			return edge.form != nil && !straight && edge.lo[axis] < from+width/2 && from+width/2 < edge.hi[axis]
		})
		for j, u := range g.positions {
			share := g.shares[j]
			if isRound {
				u, share = (1-math.Cos(math.Pi*u))/2, share*math.Pi/2*math.Sin(math.Pi*u)
			}
			if len(g.weights) <= g.most {
				g.addSlice(p, axis, from+u*width, weight*share*width)
			}
		}
	}
}

func (g *integrator) addSlice(p piece, axis int, value, weight float64) {
	var cuts []cut
	for _, k := range p.cuts {
		var edges []patch
		for _, edge := range k.edges {
			edges = append(edges, edge.slice(axis, value, g.unit)...)
		}
		cuts = append(cuts, cut{k.passes, true, edges})
	}
	for _, part := range p.slice(axis, value, g.unit) {
		// A band of a sphere is wider than its height, by as much as its circle is shorter than the equator.
		if s, ok := p.form.(sphere); ok && part.form != nil {
			weight *= s.radius / part.form.(arc).radii[0]
		}
		g.addPiece(piece{patch: part, cuts: cuts}, weight)
	}
}

// panelEnds returns, in order, the ends of a patch along an axis, and where edges start, end or cross in it.
func (g *integrator) panelEnds(p *patch, edges []patch, axis int) []float64 {
	all := append([]patch{*p}, edges...)
	var ends []float64
	var owners []*Shape
	for _, edge := range edges {
		ends = append(ends, edge.lo[axis], edge.hi[axis])
		if edge.form != nil && edge.owner != nil && !slices.Contains(owners, edge.owner) {
			owners = append(owners, edge.owner)
		}
	}
	for _, bent := range all {
		if bent.form == nil {
			continue
		}
		for _, other := range all {
			if s, round := other.form.(sphere); round && bent.form.dimension() == 2 {
				ends = append(ends, s.meeting(bent.form.(sphere), slices.Index(s.axes(), axis))...)
			} else if other.form == nil {
				ends = append(ends, g.crossingEnds(bent, &other, axis)...)
			}
		}
		for _, owner := range owners {
			if bent.form.dimension() > 1 || owner == bent.owner {
				continue
			}
			for _, part := range g.refine(g.within(owner), piece{patch: bent}) {
				if point := slices.Clone(p.lo); part.form != nil && !part.form.closed() {
					for _, u := range []float64{0, 1} {
						part.form.place([]float64{u}, point)
						ends = append(ends, point[axis])
					}
				}
			}
		}
	}
	margin := nudge * g.unit[axis]
	ends = slices.DeleteFunc(ends, func(x float64) bool { return x < p.lo[axis]+margin || x > p.hi[axis]-margin })
	slices.Sort(ends)
	ends = slices.CompactFunc(ends, func(a, b float64) bool { return math.Abs(a-b) < margin })
	return slices.Concat(p.lo[axis:axis+1], ends, p.hi[axis:axis+1])
}

// crossingEnds returns the bounds, along an axis, of where a bent patch crosses the sides of a flat one.
func (g *integrator) crossingEnds(bent patch, flat *patch, axis int) (ends []float64) {
	for _, other := range bent.form.axes() {
		for _, side := range []float64{flat.lo[other], flat.hi[other]} {
			for _, crossing := range bent.slice(other, side, g.unit) {
				if other != axis && crossing.touches(flat, g.unit) {
					ends = append(ends, crossing.lo[axis], crossing.hi[axis])
				}
			}
		}
	}
	return ends
}

// scatter starts anew with low-discrepancy points of equal weight in each piece.
func (g *integrator) scatter(r *Region, pieces []piece) {
	plain, sizes := slices.Repeat([]float64{1}, len(g.axes)), make([]float64, len(pieces))
	for i, p := range pieces {
		sizes[i] = p.kept * p.size(plain)
	}
	s, total := r.NewSampler(LowDiscrepancy), floats.Sum(sizes)
	g.weights = nil
	for i, size := range sizes {
		first, n := len(g.weights), max(1, int(math.Round(float64(g.most)*size/total)))
		s.points.resize(first + n)
		s.fill(&pieces[i], first, n)
		g.weights = append(g.weights, slices.Repeat([]float64{size / float64(n)}, n)...)
	}
	g.nodes = s.points
}
