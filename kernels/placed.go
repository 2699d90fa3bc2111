package kernels

import (
	"unsafe"

	"github.com/jetpinn/jetpinn/asm"
)

// A small layer's arithmetic takes less time than describing and checking its operands.
// The types here do that once, for operands at fixed places. They never change, and are safe for concurrent use.

// Place is where a tile lies in any arena: its first row, and the rows from one channel to the next.
type Place struct{ Row, Rows, Channels, Pitch int }

// TileAt returns the tile at a place.
func TileAt[T Float](arena []T, at Place) Tile[T] {
	return Tile[T]{Data: arena[at.Row*Lanes[T]():], Rows: at.Rows, Channels: at.Channels, Stride: at.Pitch * Lanes[T]()}
}

// rowsFor returns the rows that an arena needs to hold a and b, which has at least a's channels.
func rowsFor(a, b Place) (rows int64) {
	for _, at := range []Place{a, b} {
		require(uint(at.Row|at.Rows|at.Channels|at.Pitch) <= maxExtent && at.Rows > 0 && 0 < a.Channels && a.Channels <= at.Channels,
			"kernels: a place is wrong")
		rows = max(rows, int64(at.Row)+int64(a.Channels-1)*int64(at.Pitch)+int64(at.Rows))
	}
	return rows
}

// Dense is MatMul between two places.
type Dense[T Float] struct {
	set           *Set[T]
	dst, src      Place
	args          asm.MatMulArgs
	biased        bool
	rows, weights int64 // that it needs
}

// NewDense prepares dst = W·src + b. Its weights are a row of W for each row of dst, and then b.
func (s *Set[T]) NewDense(dst, src Place) *Dense[T] {
	d := s.newDense(dst, src, src.Rows, 1, Store)
	d.biased, d.weights = true, d.weights+int64(dst.Rows)
	return d
}

// NewTransposed prepares dst (=, +=, -=) Wᵀ·src. Its weights are a row of W for each row of src.
func (s *Set[T]) NewTransposed(dst, src Place, mode Mode) *Dense[T] {
	require(uint(mode) <= uint(Subtract), "kernels: the mode is wrong")
	return s.newDense(dst, src, 1, dst.Rows, mode)
}

func (s *Set[T]) newDense(dst, src Place, rowStride, colStride int, mode Mode) *Dense[T] {
	return &Dense[T]{set: s, dst: dst, src: src, rows: rowsFor(dst, src), weights: int64(dst.Rows) * int64(src.Rows), args: asm.MatMulArgs{
		Rows: dst.Rows, Channels: dst.Channels, Depth: src.Rows, Mode: int(mode),
		DstStride: dst.Pitch * RowBytes, SrcStride: src.Pitch * RowBytes, RowStride: rowStride * sizeOf[T](), ColStride: colStride * sizeOf[T](),
	}}
}

// Run multiplies.
func (d *Dense[T]) Run(arena, weights []T) {
	require(int64(len(arena)/Lanes[T]()) >= d.rows && int64(len(weights)) >= d.weights, "kernels: the arena or the weights are too short")
	var bias []T
	if d.biased {
		bias = weights[d.dst.Rows*d.src.Rows:]
	}
	if d.set.native == nil {
		w := Matrix[T]{Data: weights, RowStride: d.args.RowStride / sizeOf[T](), ColStride: d.args.ColStride / sizeOf[T]()}
		portableMatMul(TileAt(arena, d.dst), w, TileAt(arena, d.src), bias, Mode(d.args.Mode))
		return
	}
	args := d.args
	args.Dst, args.Src, args.Weights, args.Bias = rowAt(arena, d.dst.Row), rowAt(arena, d.src.Row), start(weights), start(bias)
	d.set.native.MatMul(&args)
}

// Pair is Dot or Outer between two places.
type Pair[T Float] struct {
	set           *Set[T]
	a, b          Place
	args          asm.PairArgs
	rows, results int64 // that it needs
}

// NewPair prepares the products of each row at a with each row at b, over a's channels.
func (s *Set[T]) NewPair(a, b Place) *Pair[T] {
	return &Pair[T]{set: s, a: a, b: b, rows: rowsFor(a, b), results: int64(a.Rows) * int64(b.Rows), args: asm.PairArgs{
		ARows: a.Rows, BRows: b.Rows, Channels: a.Channels, AStride: a.Pitch * RowBytes, BStride: b.Pitch * RowBytes, DstStride: b.Rows * sizeOf[T](),
	}}
}

// Dot is Set.Dot, with no gaps between the rows of dst.
func (p *Pair[T]) Dot(dst, arena []T) {
	require(int64(len(arena)/Lanes[T]()) >= p.rows && int64(len(dst)) >= p.results, "kernels: the arena or dst is too short")
	if p.set.native == nil {
		portableDot(dst, p.b.Rows, TileAt(arena, p.a), TileAt(arena, p.b))
		return
	}
	args := p.args
	args.Dst, args.A, args.B = start(dst), rowAt(arena, p.a.Row), rowAt(arena, p.b.Row)
	p.set.native.Dot(&args)
}

// Outer is Set.Outer.
func (p *Pair[T]) Outer(dst, arena []T, mode Mode) {
	p.set.Outer(dst, TileAt(arena, p.a), TileAt(arena, p.b), mode)
}

func rowAt[T Float](arena []T, row int) unsafe.Pointer { return unsafe.Add(start(arena), row*RowBytes) }
