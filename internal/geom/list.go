package geom

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// A List gives points one by one. They have values on Axes only, and range over the other axes.
type List struct {
	Axes []int
	Points
}

// A listing is what a region keeps of a List: rows in order along its first axis, each moved to a point of the region.
type listing struct {
	List
	ranges patch // its free axes are those that the rows range over
	admits func(point []float64) bool
}

// searchSteps is how many positions are tried for a row on the axes that it ranges over.
const searchSteps = 256

// newListing returns a listing with no rows yet, or false if the clause's bounds leave no room for any.
func (d *Domain) newListing(axes []int, clause Clause) (*listing, bool) {
	bounds := slices.DeleteFunc(slices.Clone(clause.Bounds), func(b Bound) bool { return slices.Contains(axes, b.Axis) })
	narrowed := d.narrow([]piece{{patch: d.everything()}}, bounds)
	if len(narrowed) == 0 {
		return nil, false
	}
	l := &listing{List: List{Axes: axes}, ranges: narrowed[0].patch}
	l.ranges.free = slices.DeleteFunc(slices.Clone(l.ranges.free), func(axis int) bool { return slices.Contains(axes, axis) })
	l.admits = func(point []float64) bool {
		return d.Contains(point) &&
			!slices.ContainsFunc(clause.Bounds, func(b Bound) bool { return !b.admits(point[b.Axis], d.unit[b.Axis]) }) &&
			!slices.ContainsFunc(clause.Inside, func(s *Shape) bool { return !d.holds(s, point, rounding) }) &&
			!slices.ContainsFunc(clause.Tests, func(test func([]float64) bool) bool { return !test(point) })
	}
	return l, true
}

// search moves a cursor to a point that is admitted and agrees with a row on the listed axes, if it finds one.
func (l *listing) search(row []float64, c *cursor, positions *sequence) bool {
	for _, axis := range l.Axes {
		c.point[axis] = row[axis]
	}
	for range searchSteps {
		positions.next(c.u)
		l.ranges.move(c)
		if found := l.admits(c.point); found || len(c.u) == 0 {
			return found
		}
	}
	return false
}

func (l *listing) searcher() (c *cursor, search func(row []float64) bool) {
	c = new(l.ranges.newCursor())
	positions := &sequence{random: rand.New(rand.NewPCG(0, 0))} //nolint:gosec // Regions must be repeatable.
	positions.start(len(c.u), 0)
	return c, func(row []float64) bool { return l.search(row, c, positions) }
}

// Meets returns a test of whether the domain has a point with a row's values on the axes.
// The test is not safe for concurrent use.
func (d *Domain) Meets(axes []int) func(row []float64) bool {
	l, _ := d.newListing(axes, Clause{})
	_, search := l.searcher()
	return search
}

// PlaceListed returns the rows of a list that meet a clause's Bounds, Inside and Tests, or [ErrEmpty].
// The list must have at least one axis.
//
// Its measure is the number of rows, times the ranges that they span. Up to 64 rows count as isolated points;
// more stand for a surface in their axes, or a line in one, so that a solver draws some of them at a time.
func (d *Domain) PlaceListed(list List, clause Clause) (*Region, error) {
	const few = 64
	l, ok := d.newListing(list.Axes, clause)
	if !ok {
		return nil, ErrEmpty
	}
	order, along := make([]int, list.Len()), list.Coordinates[list.Axes[0]]
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(along[i], along[j]) })
	l.Points = Points{Coordinates: make([][]float64, len(d.axes)), Normals: slices.Clone(list.Normals)}
	clear(l.Normals)
	c, search := l.searcher()
	for _, i := range order {
		if search(list.At(i)) {
			list.getNormal(i, c)
			l.resize(l.Len() + 1)
			l.set(l.Len()-1, c)
		}
	}
	if l.Len() == 0 {
		return nil, ErrEmpty
	}
	rows := float64(l.Len())
	r := &Region{domain: d, list: l, dimension: len(l.ranges.free), measure: rows, share: min(rows, float64(2*len(l.Axes)))}
	if l.Len() > few {
		r.dimension += max(1, len(l.Axes)-1)
	}
	for _, axis := range l.ranges.free {
		width := l.ranges.hi[axis] - l.ranges.lo[axis]
		r.measure, r.share = r.measure*width, r.share*width/(d.axes[axis].Max-d.axes[axis].Min)
	}
	return r, nil
}

// getNormal copies the normal of the i-th point, if it has one, to a cursor.
func (p Points) getNormal(i int, c *cursor) {
	for axis, values := range p.Normals {
		c.normal[axis] = values[i]
	}
}

func (l *listing) contains(point, unit []float64) bool {
	first := l.Axes[0]
	along, margin := l.Coordinates[first], rounding*unit[first]
	for i := sort.SearchFloat64s(along, point[first]-margin); i < len(along) && along[i] <= point[first]+margin; i++ {
		if !slices.ContainsFunc(l.Axes, func(axis int) bool { return !(math.Abs(l.Coordinates[axis][i]-point[axis]) <= rounding*unit[axis]) }) {
			return l.admits(point)
		}
	}
	return false
}

// sampleList takes one row from each of n even runs of rows. Rows that range over an axis may come several times.
func (s *Sampler) sampleList(l *listing, n int) {
	rows, c := l.Len(), &s.cursor
	if s.region.dimension == 0 || len(l.ranges.free) == 0 && n > rows {
		n = rows
	}
	s.points.resize(n)
	l.ranges.start(c)
	s.sequence.start(len(c.u), 0)
	var row [MaxAxes]float64
	offset := s.sequence.random.IntN(rows)
	for i := range n {
		from, to := i*rows/n, (i+1)*rows/n
		chosen := (offset + from + s.sequence.random.IntN(max(1, to-from))) % rows
		for axis, values := range l.Coordinates {
			row[axis] = values[chosen]
		}
		if !l.search(row[:], c, &s.sequence) {
			copy(c.point, row[:])
		}
		l.getNormal(chosen, c)
		s.points.set(i, c)
	}
}
