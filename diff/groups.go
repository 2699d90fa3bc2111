package diff

import "github.com/jetpinn/jetpinn/kernels"

// Groups sums over groups of consecutive points, such as a filter's stencils, and takes the adjoint.
//
// Groups are packed densely into bundles of a few tiles: five stencils of 25 fill 125 of two tiles' 128 lanes.
// A tile's part in the sums is its product with a band of ones, which has a row for each group that it touches.
// So the sum is the Dot kernel, and its adjoint MatMul.
type Groups[T kernels.Float] struct {
	Size  int // points in a group
	Count int // groups in a bundle; at most the lanes of a row
	Tiles int // tiles in a bundle

	set   *kernels.Set[T]
	bands []band[T]
}

type band[T kernels.Float] struct {
	first int // the group of its first row
	ones  kernels.Tile[T]
}

// NewGroups prepares sums over groups of that size.
func NewGroups[T kernels.Float](set *kernels.Set[T], size int) *Groups[T] {
	const wellFilled = 0.93 // a larger bundle keeps more tiles alive, and falls out of the cache
	lanes := kernels.Lanes[T]()
	g := &Groups[T]{Size: size, set: set}
	for g.Count < lanes && float64(g.Count*size) <= wellFilled*float64(g.Tiles*lanes) {
		g.Tiles++
		g.Count = min(lanes, g.Tiles*lanes/size)
		if g.Count > 0 && g.Tiles >= 4 {
			break
		}
	}
	g.Tiles = (g.Count*size + lanes - 1) / lanes // the last one tried may have added no group
	for tile := range g.Tiles {
		from, to := tile*lanes, min((tile+1)*lanes, g.Count*size)
		first, rows := from/size, (to-1)/size-from/size+1
		ones := kernels.Alloc[T](rows * lanes)
		for point := from; point < to; point++ {
			ones[(point/size-first)*lanes+point-from] = 1
		}
		g.bands = append(g.bands, band[T]{first, kernels.Tile[T]{Data: ones, Rows: rows, Channels: 1}})
	}
	return g
}

// Sum adds one tile's share to the sums: lane k of row i of sums gains the values of row i that belong to group k.
func (g *Groups[T]) Sum(sums []T, values kernels.Tile[T], tile int) {
	b := g.bands[tile]
	g.set.Dot(sums[b.first:], kernels.Lanes[T](), values, b.ones)
}

// Spread is the adjoint of Sum: each lane of row i of values is set to its group's lane in row i of sums.
func (g *Groups[T]) Spread(values kernels.Tile[T], sums []T, tile int) {
	b := g.bands[tile]
	g.set.MatMul(values, kernels.Matrix[T]{Data: sums[b.first:], RowStride: kernels.Lanes[T](), ColStride: 1}, b.ones, nil, kernels.Store)
}
