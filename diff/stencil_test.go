package diff

import (
	"math"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/kernels"
)

func TestStencilProfiles(t *testing.T) {
	for s, want := range map[Stencil][]float64{
		{Gaussian, 5, 1}:   {math.Exp(-2), math.Exp(-0.5), 1, math.Exp(-0.5), math.Exp(-2)},
		{Gaussian, 3, 0.5}: {math.Exp(-2), 1, math.Exp(-2)},
		{Box, 3, 0}:        {1, 1, 1},
		{LowPass, 7, 0}:    {-2 / (3 * math.Pi), 0, 2 / math.Pi, 1, 2 / math.Pi, 0, -2 / (3 * math.Pi)},
	} {
		offsets, weights := s.Taps(2)
		for tap, offset := range offsets {
			half := s.Points / 2
			if got, want := weights[tap]/weights[len(weights)/2], want[half+int(offset[0])]*want[half+int(offset[1])]; !near(got, want, 1e-15) {
				t.Errorf("%v: the weight at %v is %v of the centre's, want %v", s, offset, got, want)
			}
		}
	}
}

func TestStencilsAreCentredAndSmooth(t *testing.T) {
	for _, kind := range []StencilKind{Gaussian, Box, LowPass} {
		for axes := 1; axes <= 3; axes++ {
			for points := 1; points <= 9; points += 2 {
				offsets, weights := Stencil{kind, points, 1}.Taps(axes)
				distinct, sum := map[[3]float64]bool{}, 0.0
				for tap, offset := range offsets {
					var key [3]float64
					copy(key[:], offset)
					distinct[key], sum = true, sum+weights[tap]
					opposite := len(offsets) - 1 - tap
					if weights[tap] != weights[opposite] || !slices.EqualFunc(offset, offsets[opposite], func(a, b float64) bool { return a == -b }) {
						t.Fatalf("kind %d, %d^%d: taps %d and %d are not opposite", kind, points, axes, tap, opposite)
					}
				}
				centre := weights[len(weights)/2]
				if len(distinct) != int(math.Pow(float64(points), float64(axes))) || !near(sum, 1, 1e-13) || centre > 1 || centre < slices.Max(weights) {
					t.Errorf("kind %d, %d^%d: %d taps that sum to %v, with %v at the centre", kind, points, axes, len(distinct), sum, centre)
				}
			}
		}
	}
}

func TestGroups(t *testing.T) {
	for _, size := range []int{1, 2, 3, 5, 9, 25, 31, 32, 33, 49, 63, 64, 65, 81, 125, 169, 1000} {
		checkGroups[float32](t, size)
		checkGroups[float64](t, size)
	}
}

// checkGroups uses small whole numbers, whose sums are exact.
func checkGroups[T kernels.Float](t *testing.T, size int) {
	const rows = 2
	g, lanes, random := NewGroups(kernels.For[T](), size), kernels.Lanes[T](), seeded(7)
	if used := g.Count * size; g.Count < 1 || g.Count > lanes || used > g.Tiles*lanes || used <= (g.Tiles-1)*lanes {
		t.Fatalf("%d groups of %d are packed in %d tiles of %d lanes", g.Count, size, g.Tiles, lanes)
	}
	values := kernels.Tile[T]{Data: make([]T, rows*lanes), Rows: rows, Channels: 1}
	groupOf := func(tile, i int) (index int, used bool) {
		group := (tile*lanes + i%lanes) / size
		return i/lanes*lanes + group, group < g.Count
	}
	sums, want := make([]T, rows*lanes), make([]T, rows*lanes)
	for tile := range g.Tiles {
		for i := range values.Data {
			values.Data[i] = T(random.IntN(19) - 9)
			if index, used := groupOf(tile, i); used {
				want[index] += values.Data[i]
			}
		}
		g.Sum(sums, values, tile)
	}
	if !slices.Equal(sums, want) {
		t.Fatalf("groups of %d: the sums are %v, want %v", size, sums, want)
	}
	for tile := range g.Tiles {
		g.Spread(values, sums, tile)
		for i, got := range values.Data {
			if index, used := groupOf(tile, i); used && got != sums[index] || !used && got != 0 {
				t.Fatalf("groups of %d: Spread puts %v in element %d of tile %d", size, got, i, tile)
			}
		}
	}
}
