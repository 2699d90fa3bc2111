package geom

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

func newRandom(seed, stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, stream)) //nolint:gosec // Samples must be repeatable.
}

// newSequence returns a function that writes successive points of the unit cube. If the number of points is
// known, giving it as length (and otherwise 0) makes them more even.
func newSequence(dimension, length int, random *rand.Rand, method Method) func(u []float64) {
	const plastic = 1.324717957244746 // the real root of x³ = x + 1
	switch {
	case method == Random:
		return func(u []float64) {
			for i := range u {
				u[i] = random.Float64()
			}
		}
	case dimension > 2:
		return sobol(dimension, random)
	case length > 0:
		return kronecker([2]float64{1 / float64(length), 1 / math.Phi}, random)
	case dimension == 2:
		return kronecker([2]float64{1 / plastic, 1 / (plastic * plastic)}, random)
	}
	return kronecker([2]float64{1 / math.Phi}, random)
}

// kronecker steps around the unit torus from a random start. In one and two dimensions this keeps points
// further apart than digital sequences do.
func kronecker(step [2]float64, random *rand.Rand) func(u []float64) {
	at := [2]float64{random.Float64(), random.Float64()}
	return func(u []float64) {
		for i := range u {
			x := at[i] + step[i]
			x -= math.Floor(x)
			at[i], u[i] = x, x
		}
	}
}

// sobol returns Sobol's sequence in Gray-code order, with a random linear scramble and digital shift
// (Matoušek, J. Complexity 14, 1998).
func sobol(dimension int, random *rand.Rand) func(u []float64) {
	directions, state := make([][32]uint32, dimension), make([]uint32, dimension)
	for i := range directions {
		state[i] = random.Uint32()
		for bit := range 32 { // Each bit changes itself and, at random, the less significant ones.
			column := uint32(1)<<bit | random.Uint32()&(1<<bit-1)
			for k, direction := range &sobolDirections[i] {
				directions[i][k] ^= column * (direction >> bit & 1)
			}
		}
	}
	index := uint32(0)
	return func(u []float64) {
		index++
		k := bits.TrailingZeros32(index) & 31
		for i := range u {
			u[i] = (float64(state[i]) + 0.5) / (1 << 32)
			state[i] ^= directions[i][k]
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
