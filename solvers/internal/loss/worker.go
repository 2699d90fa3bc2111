package loss

import (
	"github.com/jetpinn/jetpinn/internal/linalg"
	"github.com/jetpinn/jetpinn/kernels"
)

// liveTiles is the most tiles of a bundle that are kept for the way back. Beyond it they go forward twice.
const liveTiles = 4

// worker is one goroutine's scratch and sums.
type worker[T kernels.Float] struct {
	set     *kernels.Set[T]
	bundles []bundle[T] // one for each term

	stretches []linalg.Span // the bundles of each term that the job still has for it
	term      int           // the first that may have some

	squares  []float64 // the sum of squares of each residual
	products []T
	gradient []T
	jacobian *jacobian[T] // made when first needed
}

// bundle takes one term's points forward and back, a few tiles at a time.
type bundle[T kernels.Float] struct {
	*term[T]
	arenas    [][]T
	sums      []T             // the outer program's arena
	residuals kernels.Tile[T] // zero in the lanes that hold no point
	seeds     kernels.Tile[T] // the adjoint of each residual
	used      int             // lanes

	points  *pointSet[T]
	index   int
	weights []T
}

func newWorker[T kernels.Float](set *kernels.Set[T], terms []*term[T], residuals, size int) *worker[T] {
	w := &worker[T]{set: set, squares: kernels.Alloc[float64](residuals), products: kernels.Alloc[T](residuals * residuals), gradient: kernels.Alloc[T](size)}
	w.stretches = make([]linalg.Span, len(terms), len(terms)+8) // The spare room keeps workers out of each other's cache lines.
	for _, t := range terms {
		b := bundle[T]{term: t, residuals: rowsOf(kernels.Alloc[T](t.residuals*kernels.Lanes[T]()), 0, t.residuals)}
		_, _, tiles := t.bundleShape()
		for range min(tiles, liveTiles) {
			b.arenas = append(b.arenas, t.plan.NewArena())
		}
		b.seeds = t.plan.Seeds(b.arenas[0])
		if t.groups != nil {
			b.sums = kernels.Alloc[T](t.outer.rows * kernels.Lanes[T]())
			b.seeds = rowsOf(b.sums, 2*t.outer.sums+t.residuals, t.residuals)
		}
		w.bundles = append(w.bundles, b)
	}
	return w
}

func rowsOf[T kernels.Float](arena []T, from, rows int) kernels.Tile[T] {
	lanes := kernels.Lanes[T]()
	return kernels.Tile[T]{Data: arena[from*lanes : (from+rows)*lanes], Rows: rows, Channels: 1}
}

// forward evaluates the residuals of the bundle with that index.
func (b *bundle[T]) forward(points *pointSet[T], index int, weights []T) {
	perBundle, _, tiles := b.bundleShape()
	b.points, b.index, b.weights, b.used = points, index, weights, min(perBundle, points.to-points.from-index*perBundle)
	if b.groups == nil {
		copy(b.residuals.Data, b.plan.Values(b.forwardTile(0)).Data)
	} else {
		sums := rowsOf(b.sums, 0, b.outer.sums).Data
		clear(sums)
		for tile := range tiles {
			b.groups.Sum(sums, b.plan.Values(b.forwardTile(tile)), tile)
		}
		b.outer.values.Run(b.sums, 1)
		copy(b.residuals.Data, b.sums[2*len(sums):])
	}
	if lanes := kernels.Lanes[T](); b.used < lanes {
		for row := range b.residuals.Rows {
			clear(b.residuals.Data[row*lanes+b.used : (row+1)*lanes])
		}
	}
}

func (b *bundle[T]) forwardTile(tile int) (arena []T) {
	_, points, _ := b.bundleShape()
	arena, lanes := b.arenas[tile%len(b.arenas)], kernels.Lanes[T]()
	for i, column := range b.points.columns {
		copy(arena[i*lanes:(i+1)*lanes], column[b.index*points+tile*lanes:])
	}
	b.plan.Forward(arena, b.weights)
	return arena
}

// seeded returns the arena of a tile, ready to go backward with the adjoint that follows from b.seeds.
// Tiles are taken in order.
func (b *bundle[T]) seeded(tile int) (arena []T) {
	arena = b.arenas[tile%len(b.arenas)]
	if b.groups == nil {
		return arena
	}
	if tile == 0 {
		b.outer.pullback.Run(b.sums, 1)
	}
	if b.groups.Tiles > len(b.arenas) {
		b.forwardTile(tile)
	}
	b.groups.Spread(b.plan.Seeds(arena), b.sums[b.outer.sums*kernels.Lanes[T]():], tile)
	return arena
}

// seed sets the seeds to the derivative of the loss: 2w/count times the residuals.
func (w *worker[T]) seed(b *bundle[T]) {
	w.set.MatMul(b.seeds, kernels.Matrix[T]{Data: b.points.slope, RowStride: b.seeds.Rows, ColStride: 1}, b.residuals, nil, kernels.Store)
}

func (w *worker[T]) addGradient(b *bundle[T]) {
	_, _, tiles := b.bundleShape()
	for tile := range tiles {
		b.plan.Gradient(b.seeded(tile), b.weights, w.gradient)
	}
}

// addSquares adds to the sums of squares, where the bundle's residuals start at first.
func (w *worker[T]) addSquares(b *bundle[T], first int) {
	n := b.residuals.Rows
	clear(w.products[:n*n])
	w.set.Dot(w.products, n, b.residuals, b.residuals)
	for i := range n {
		w.squares[first+i] += float64(w.products[i*n+i])
	}
}
