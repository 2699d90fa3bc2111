package kernels

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestMatMul(t *testing.T) { inBothPrecisions(t, testMatMul[float32], testMatMul[float64]) }

func testMatMul[T Float](t *testing.T) {
	onEveryISA(t, func(t *testing.T, s *Set[T]) {
		random := seeded()
		for _, rows := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 20} {
			for _, depth := range []int{0, 1, 2, 7} {
				for variant, mode := range []Mode{Store, Store, Add, Subtract} {
					channels := 1 + random.IntN(3)
					dst, got := newTile[T](random, rows, channels)
					src, _ := newTile[T](random, depth, channels)
					w := Matrix[T]{newBuffer[T](random, (rows+1)*(depth+1)).data, depth + 1, 1}
					if random.IntN(2) == 0 {
						w.RowStride, w.ColStride = 1, rows+1
					}
					var bias []T
					if variant == 0 {
						bias = newBuffer[T](random, rows).data
					}
					want := got.clone()
					portableMatMul(dst.over(want), w, src, bias, mode)
					s.MatMul(dst, w, src, bias, mode)
					got.mustEqual(t, want, rows, depth, channels, variant)
				}
			}
		}
	})
}

func TestAddRows(t *testing.T) {
	onEveryISA(t, func(t *testing.T, s *Set[float32]) {
		for rows := range 3 {
			random := seeded()
			got, src := newBuffer[float32](random, rows*Lanes[float32]()), newBuffer[float32](random, rows*Lanes[float32]())
			want := got.clone()
			for i, x := range src.data {
				want.data[i] += x
			}
			s.AddRows(got.data, src.data)
			got.mustEqual(t, want, rows, " rows")
		}
	})
}

func TestDotAndOuter(t *testing.T) {
	inBothPrecisions(t, testDotAndOuter[float32], testDotAndOuter[float64])
}

func testDotAndOuter[T Float](t *testing.T) {
	onEveryISA(t, func(t *testing.T, s *Set[T]) {
		random := seeded()
		for aRows := range 14 {
			for bRows := range 10 {
				channels := []int{1, 2, 3, 4, 5, 6, 7, 13, 0, 1, 2}[(aRows*10+bRows)%11]
				a, _ := newTile[T](random, aRows, channels)
				b, _ := newTile[T](random, bRows, channels)
				got := newBuffer[T](random, max(aRows*(bRows+1)-1, 0))
				want := got.clone()
				portableDot(want.data, bRows+1, a, b)
				s.Dot(got.data, bRows+1, a, b)
				got.mustEqual(t, want, "Dot ", aRows, bRows, channels)

				if aRows > 4 {
					continue // Outer has no blocks of rows.
				}
				for _, mode := range []Mode{Store, Add} {
					got = newBuffer[T](random, aRows*bRows*Lanes[T]())
					want = got.clone()
					portableOuter(want.data, a, b, mode)
					s.Outer(got.data, a, b, mode)
					got.mustEqual(t, want, "Outer ", aRows, bRows, channels, mode)
				}
			}
		}
	})
}

func TestProductsAgreeWithGonum(t *testing.T) {
	const m, n, lanes = 33, 19, RowBytes / 8
	onEveryISA(t, func(t *testing.T, s *Set[float64]) {
		random := seeded()
		a, _ := newTile[float64](random, m, 1)
		b, _ := newTile[float64](random, n, 1)
		var gram, product mat.Dense
		gram.Mul(mat.NewDense(m, lanes, a.Data), mat.NewDense(n, lanes, b.Data).T())
		product.Mul(&gram, mat.NewDense(n, lanes, b.Data))

		dots, rows, sums := make([]float64, m*n), make([]float64, m*n*lanes), make([]float64, m*n)
		s.Dot(dots, n, a, b)
		s.Outer(rows, a, b, Store)
		for i, x := range rows {
			sums[i/lanes] += x
		}
		s.MatMul(a, Matrix[float64]{dots, n, 1}, b, nil, Store)
		if !slices.Equal(dots, gram.RawMatrix().Data) || !slices.Equal(sums, dots) {
			t.Error("Dot, or Outer summed over lanes, is not a·bᵀ")
		}
		if !slices.Equal(a.Data, product.RawMatrix().Data) {
			t.Error("MatMul is not w·b")
		}
	})
}
