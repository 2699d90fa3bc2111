package geom

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// A sequence gives successive points of the unit cube. It allocates nothing.
type sequence struct {
	random *rand.Rand
	method Method

	// In one and two dimensions, steps around the unit torus keep points further apart than Sobol's are.
	step, at [2]float64
	sobol    sobol
}

// start begins anew. If the number of points is known, giving it as length (and otherwise 0) makes them more even.
func (s *sequence) start(dimension, length int) {
	const plastic = 1.324717957244746 // the real root of x³ = x + 1
	switch {
	case s.method == Random:
		return
	case dimension > 2:
		s.sobol.start(dimension, s.random)
		return
	case length > 0:
		s.step = [2]float64{1 / float64(length), 1 / math.Phi}
	case dimension == 2:
		s.step = [2]float64{1 / plastic, 1 / (plastic * plastic)}
	default:
		s.step = [2]float64{1 / math.Phi}
	}
	s.at = [2]float64{s.random.Float64(), s.random.Float64()}
}

func (s *sequence) next(u []float64) {
	switch {
	case s.method == Random:
		for i := range u {
			u[i] = s.random.Float64()
		}
	case len(u) > 2:
		s.sobol.next(u, s.random)
	default:
		for i := range u {
			x := s.at[i] + s.step[i]
			x -= math.Floor(x)
			s.at[i], u[i] = x, x
		}
	}
}

// sobol is Sobol's sequence in Gray-code order, with a random linear scramble and digital shift
// (Matoušek, J. Complexity 14, 1998). The first 2^k points use only k directions, and those have only
// k leading bits, so the scramble is drawn as it comes to be needed.
type sobol struct {
	columns, directions [32][MaxAxes]uint32
	state               [MaxAxes]uint32
	index               uint32
	scrambled           int // directions that are ready
}

func (s *sobol) start(dimension int, random *rand.Rand) {
	s.index, s.scrambled = 0, 0
	for i := range dimension {
		s.state[i] = random.Uint32()
	}
}

func (s *sobol) next(u []float64, random *rand.Rand) {
	s.index++
	k := bits.TrailingZeros32(s.index) & 31
	if k == s.scrambled {
		s.scramble(len(u), random)
	}
	for i := range u {
		u[i] = (float64(s.state[i]) + 0.5) / (1 << 32)
		s.state[i] ^= s.directions[k][i]
	}
}

// scramble readies the next direction. Each bit changes itself and, at random, the less significant ones.
func (s *sobol) scramble(dimension int, random *rand.Rand) {
	k := s.scrambled
	s.scrambled++
	for i := range dimension {
		bit := uint32(1) << (31 - k)
		s.columns[k][i], s.directions[k][i] = bit|random.Uint32()&(bit-1), 0
		for j := range k + 1 {
			s.directions[k][i] ^= s.columns[j][i] * (sobolDirections[i][k] >> (31 - j) & 1)
		}
	}
}

// sobolDirections grows from the primitive polynomials and starting values of Joe and Kuo
// (SIAM J. Sci. Comput. 30, 2008).
var sobolDirections = func() (directions [MaxAxes][32]uint32) {
	seeds := [MaxAxes - 1]struct {
		polynomial uint32
		start      []uint32
	}{
		{3, []uint32{1}}, {7, []uint32{1, 3}}, {11, []uint32{1, 3, 1}}, {13, []uint32{1, 1, 1}},
		{19, []uint32{1, 1, 3, 3}}, {25, []uint32{1, 3, 5, 13}}, {37, []uint32{1, 1, 5, 5, 17}},
		{41, []uint32{1, 1, 5, 5, 5}}, {47, []uint32{1, 1, 7, 11, 19}}, {55, []uint32{1, 1, 5, 1, 1}},
		{59, []uint32{1, 1, 1, 3, 11}}, {61, []uint32{1, 3, 5, 5, 31}}, {67, []uint32{1, 3, 3, 9, 7, 49}},
		{91, []uint32{1, 1, 1, 15, 21, 21}}, {97, []uint32{1, 3, 1, 13, 27, 49}},
	}
	for k := range 32 {
		directions[0][k] = 1 << (31 - k)
	}
	for i, seed := range seeds {
		v, degree := &directions[i+1], len(seed.start)
		for k := range 32 {
			if k < degree {
				v[k] = seed.start[k] << (31 - k)
				continue
			}
			v[k] = v[k-degree] >> degree
			for j := 1; j <= degree; j++ {
				v[k] ^= v[k-j] * (seed.polynomial >> (degree - j) & 1)
			}
		}
	}
	return directions
}()
