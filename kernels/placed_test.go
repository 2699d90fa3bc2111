package kernels

import (
	"fmt"
	"strings"
	"testing"
)

func TestPlacedProducts(t *testing.T) {
	inBothPrecisions(t, testPlacedProducts[float32], testPlacedProducts[float64])
}

func testPlacedProducts[T Float](t *testing.T) {
	a, b := Place{Row: 1, Rows: 7, Channels: 2, Pitch: 8}, Place{Row: 17, Rows: 3, Channels: 2, Pitch: 5}
	const rows, products = 25, 7 * 3
	onEveryISA(t, func(t *testing.T, s *Set[T]) {
		for name, c := range map[string]struct {
			length        int // of the weights or results
			placed, plain func(arena, other []T)
		}{
			"Dense": {products + 7, s.NewDense(a, b).Run, func(arena, w []T) {
				portableMatMul(TileAt(arena, a), Matrix[T]{w, 3, 1}, TileAt(arena, b), w[products:], Store)
			}},
			"Transposed": {products, s.NewTransposed(b, a, Add).Run, func(arena, w []T) {
				portableMatMul(TileAt(arena, b), Matrix[T]{w, 1, 3}, TileAt(arena, a), nil, Add)
			}},
			"Dot": {products, func(arena, dst []T) { s.NewPair(a, b).Dot(dst, arena) }, func(arena, dst []T) {
				portableDot(dst, 3, TileAt(arena, a), TileAt(arena, b))
			}},
			"Outer": {products * Lanes[T](), func(arena, dst []T) { s.NewPair(a, b).Outer(dst, arena, Store) }, func(arena, dst []T) {
				portableOuter(dst, TileAt(arena, a), TileAt(arena, b), Store)
			}},
		} {
			random := seeded()
			arena, other := newBuffer[T](random, rows*Lanes[T]()), newBuffer[T](random, c.length)
			wantArena, wantOther := arena.clone(), other.clone()
			c.placed(arena.data, other.data)
			c.plain(wantArena.data, wantOther.data)
			arena.mustEqual(t, wantArena, name)
			other.mustEqual(t, wantOther, name)
			for _, short := range [][2][]T{{arena.data[1:], other.data}, {arena.data, other.data[1:]}} {
				func() {
					defer func() {
						if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "kernels:") {
							t.Errorf("%s of a short operand ends in %s", name, got)
						}
					}()
					c.placed(short[0], short[1])
				}()
			}
		}
	})
}
