package kernels

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// inBothPrecisions runs the two instances of a generic test.
func inBothPrecisions(t *testing.T, single, double func(*testing.T)) {
	t.Helper()
	t.Run("float32", single)
	t.Run("float64", double)
}

// onEveryISA runs body on each instruction set, and skips visibly those that cannot run here.
func onEveryISA[T Float](t *testing.T, body func(t *testing.T, s *Set[T])) {
	t.Helper()
	for isa := range ISA(len(isaNames)) {
		t.Run(isa.String(), func(t *testing.T) {
			if !slices.Contains(Supported(), isa) {
				t.Skipf("this processor or build has no %v", isa)
			}
			body(t, ForISA[T](isa))
		})
	}
}

func epsilon[T Float]() float64 {
	if sizeOf[T]() == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

func smallestNormal[T Float]() float64 {
	if sizeOf[T]() == 4 {
		return 0x1p-126
	}
	return 0x1p-1022
}

// ulp returns the spacing of T at x.
func ulp[T Float](x float64) float64 {
	_, exponent := math.Frexp(max(math.Abs(x), smallestNormal[T]()))
	return math.Ldexp(epsilon[T](), exponent-1)
}

func samples(full int) int {
	if testing.Short() {
		return full / 4
	}
	return full
}

// guardLength is odd, so that guarded data is unaligned.
const guardLength = 67

// buffer is data between guards. Its elements are small integers, so every sum of products is exact
// in any order and kernels must match their definitions bit for bit.
type buffer[T Float] struct{ whole, data []T }

func newBuffer[T Float](random *rand.Rand, n int) buffer[T] {
	whole := make([]T, n+2*guardLength)
	var bits uint64
	for i := range whole {
		if i%16 == 0 {
			bits = random.Uint64()
		}
		whole[i], bits = T(int(bits&15)-7), bits>>4
	}
	return buffer[T]{whole, whole[guardLength:][:n:n]}
}

func (b buffer[T]) clone() buffer[T] {
	whole := slices.Clone(b.whole)
	return buffer[T]{whole, whole[guardLength:][:len(b.data)]}
}

// newTile leaves a gap between channels, which also serves as a guard.
func newTile[T Float](random *rand.Rand, rows, channels int) (Tile[T], buffer[T]) {
	stride := rows*Lanes[T]() + 5
	b := newBuffer[T](random, max(channels*stride-5, 0))
	return Tile[T]{Data: b.data, Rows: rows, Channels: channels, Stride: stride}, b
}

func (t Tile[T]) over(b buffer[T]) Tile[T] {
	t.Data = b.data
	return t
}

func (b buffer[T]) mustEqual(t *testing.T, want buffer[T], shape ...any) {
	t.Helper()
	for i, x := range b.whole {
		if x != want.whole[i] {
			t.Fatalf("%s: element %d of %d is %v, want %v", fmt.Sprint(shape...), i-guardLength, len(b.data), x, want.whole[i])
		}
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// wholeRows converts xs, repeating them to fill the last row.
func wholeRows[T Float](xs []float64) []T {
	rows := make([]T, (len(xs)+Lanes[T]()-1)/Lanes[T]()*Lanes[T]())
	for i := range rows {
		rows[i] = T(xs[i%len(xs)])
	}
	return rows
}

// agrees reports whether got is within tolerance of want, or is the same infinity or NaN.
func agrees(got, want, tolerance float64) bool {
	if math.IsInf(want, 0) || math.IsNaN(want) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= tolerance
}
