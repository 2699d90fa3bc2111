package solvers

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/jetpinn/jetpinn/internal/geom"
)

// stream draws one source's points, again and again, into the same memory.
type stream struct {
	*source
	// count is the number of points to draw, or of rows in a batch. All rows are taken if it is 0.
	count  int
	points columns

	sampler *geom.Sampler
	poles   []pole // that some points gather about
	point   []float64
	order   []int // of the rows, in this pass over them
	next    int
}

func newStream(s *source, count int, method geom.Method, poles []pole) *stream {
	st := &stream{source: s, count: count, poles: poles}
	if s.region != nil {
		st.sampler = s.region.NewSampler(method)
	}
	return st
}

// sample returns about n points of the source's region, the same each time.
func (s *source) sample(n int, poles []pole) columns {
	st := newStream(s, n, geom.LowDiscrepancy, poles)
	st.drawFromRegion(n, newRandom(0, streamScales))
	return st.points
}

// fixed reports whether every draw would give the same points.
func (s *stream) fixed() bool {
	if s.rows != nil {
		return s.count == 0 || s.count >= s.rows.len()
	}
	return s.region.Dimension() == 0 && s.handed == nil
}

// draw takes fresh points, or the next batch of rows.
func (s *stream) draw(random *rand.Rand) {
	switch {
	case s.rows == nil:
		s.drawWithSpots(s.count, random)
	case s.fixed():
		s.points = s.points.resize(len(s.rows), 0).join(s.rows)
	default:
		if s.order == nil {
			s.order = random.Perm(s.rows.len())
		}
		if s.next+s.count > len(s.order) {
			random.Shuffle(len(s.order), func(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] })
			s.next = 0
		}
		s.points = s.points.resize(len(s.rows), 0).gather(s.rows, s.order[s.next:][:s.count])
		s.next += s.count
	}
}

func (s *stream) drawFromRegion(n int, random *rand.Rand) {
	const gathered = 0.3
	drawn := s.sampler.Sample(n, random.Uint64())
	axes := len(drawn.Coordinates)
	s.point = slices.Grow(s.point[:0], axes)[:axes]
	s.points = s.points.resize(len(s.leaves), drawn.Len())
	for j, column := range s.points[:len(s.leaves)-s.handed.count()] {
		if j < axes {
			copy(column, drawn.Coordinates[j])
		} else if drawn.Normals != nil {
			copy(column, drawn.Normals[j-axes])
		}
	}
	s.retime.apply(s.points)
	s.handed.fill(s.points)
	for i := 0; i < s.points.len() && s.poles != nil && s.movable(); i++ {
		if random.Float64() < gathered {
			s.poles[random.IntN(len(s.poles))].draw(s.points.row(s.point, i), random.Float64())
			s.move(i)
		}
	}
}

// drawWithSpots is drawFromRegion with a tenth of the points at the source's spots, or near them.
func (s *stream) drawWithSpots(n int, random *rand.Rand) {
	s.drawFromRegion(n, random)
	for i := 0; i < s.points.len() && s.spots != nil && s.movable(); i += 10 {
		s.approach(i, s.spots, random.IntN(s.spots.len()), math.Pow(thinnest, random.Float64()))
	}
}

// movable reports whether a point is no more than its coordinates, so that it can be put anywhere in the region.
func (s *stream) movable() bool {
	return len(s.leaves) == len(s.point) && s.softens() && !s.region.Listed()
}

// move puts point i at s.point, if that is in the region and its window.
func (s *stream) move(i int) {
	if s.region.Contains(s.point) && s.retime.covers(s.point) {
		for axis, x := range s.point {
			s.points[axis][i] = x
		}
	}
}

// approach moves point i towards point j of others, to that share of its distance.
func (s *stream) approach(i int, others columns, j int, share float64) {
	for axis := range s.point {
		s.point[axis] = others[axis][j] + share*(s.points[axis][i]-others[axis][j])
	}
	s.move(i)
}

// pickInProportion appends n indices, at even steps through the running sum of the sizes from an offset in [0, 1).
// It overwrites the sizes.
func pickInProportion(indices []int, sizes []float64, n int, offset float64) []int {
	total := 0.0
	for i, size := range sizes {
		if finite(size) {
			total += size
		}
		sizes[i] = total
	}
	for k := range n {
		index, _ := slices.BinarySearch(sizes, total*(float64(k)+offset)/float64(n))
		indices = append(indices, min(index, len(sizes)-1))
	}
	return indices
}
