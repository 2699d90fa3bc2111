package linalg

import (
	"math"
	"sync/atomic"

	"github.com/jetpinn/jetpinn/kernels"
)

const (
	// A strip of J stays in L1 while a band of J, which stays in L2, passes by it.
	// Narrow strips also follow the diagonal closely.
	gramStrip     = 8
	gramBandBytes = 384 << 10
	// gramBandUnit is a multiple of the strip and of the kernels' register blocks.
	gramBandUnit = 24
)

// Span is the range of parameters From to To−1.
type Span struct{ From, To int }

func (s Span) intersect(t Span) Span { return Span{max(s.From, t.From), min(s.To, t.To)} }

// Batch is some columns of a matrix J, which has a row for each parameter. The tile's channels and lanes run over
// the columns. Rows outside Spans, which are sorted and disjoint, are not read and count as zero.
type Batch[T kernels.Float] struct {
	kernels.Tile[T]
	Spans []Span
}

// Slice returns the rows in a span.
func (j *Batch[T]) Slice(span Span) kernels.Tile[T] {
	return kernels.Tile[T]{Data: j.Data[span.From*kernels.Lanes[T]():], Rows: span.To - span.From, Channels: j.Channels, Stride: j.Stride}
}

func (j *Batch[T]) check(n int) {
	checkOrder(j.Rows, n)
	end := 0
	for _, span := range j.Spans {
		if span.From < end || span.To < span.From || span.To > n {
			panic("linalg: spans must be sorted, disjoint and within the matrix")
		}
		end = span.To
	}
}

// AddGram adds J·Jᵀ to the upper triangle. That serves At and Cholesky, but not an Operator,
// which also reads what is stored below the diagonal.
func (a *Symmetric[T]) AddGram(j *Batch[T]) {
	j.check(a.n)
	a.addBlock(j, Span{0, a.n}, Span{0, a.n})
}

// addBlock adds the part of J·Jᵀ in the given rows and columns, down to the diagonal.
func (a *Symmetric[T]) addBlock(j *Batch[T], rows, columns Span) {
	if j.Channels == 0 {
		return
	}
	height := max(1, gramBandBytes/(j.Channels*kernels.RowBytes*gramBandUnit)) * gramBandUnit
	for i, span := range j.Spans {
		span = span.intersect(rows)
		for from := span.From; from < span.To; from += height {
			band := span.intersect(Span{from, from + height})
			for _, across := range j.Spans[i:] {
				a.addBand(j, band, across.intersect(columns).intersect(Span{from, a.n}))
			}
		}
	}
}

func (a *Symmetric[T]) addBand(j *Batch[T], band, columns Span) {
	lanes := kernels.Lanes[T]()
	for column := columns.From; column < columns.To; {
		strip := columns.intersect(Span{column, (column/gramStrip + 1) * gramStrip})
		above := band.intersect(Span{0, strip.To})
		dst := a.panel(column / lanes)[band.From*lanes+column%lanes:]
		a.set.Dot(dst, lanes, j.Slice(above), j.Slice(strip))
		column = strip.To
	}
}

// SharedGram lets several workers add to one matrix. They claim square blocks of it, and each adds every
// batch to its block in order, so the bits do not depend on who claims which.
type SharedGram[T kernels.Float] struct {
	a       *Symmetric[T]
	pool    *kernels.Pool
	blocks  [][2]Span // rows and columns
	batches []*Batch[T]
	claimed atomic.Int64
}

// NewSharedGram prepares to add to a.
func NewSharedGram[T kernels.Float](a *Symmetric[T], pool *kernels.Pool) *SharedGram[T] {
	const (
		blocksPerWorker = 8 // so that the last to finish keeps the others waiting little
		unit            = 2 * gramBandUnit
		mostUnits       = 4
	)
	g := &SharedGram[T]{a: a, pool: pool}
	side := unit * min(max(1, int(float64(a.n)/math.Sqrt(2*blocksPerWorker*float64(pool.Workers())))/unit), mostUnits)
	// The diagonal's blocks, which are half the work, come last.
	for offset := (a.n - 1) / side * side; offset >= 0; offset -= side {
		for top := 0; top+offset < a.n; top += side {
			g.blocks = append(g.blocks, [2]Span{{top, min(top+side, a.n)}, {top + offset, min(top+offset+side, a.n)}})
		}
	}
	return g
}

// Add is AddGram for each of the batches. If fresh, the matrix starts from zero.
func (g *SharedGram[T]) Add(batches []*Batch[T], fresh bool) {
	for _, j := range batches {
		j.check(g.a.n)
	}
	if g.batches = batches; fresh {
		g.pool.Run((*zeroTask[T])(g))
	}
	g.claimed.Store(0)
	g.pool.Run((*gramTask[T])(g))
}

type zeroTask[T kernels.Float] SharedGram[T]

func (t *zeroTask[T]) Do(worker int) {
	for p := worker; p < t.a.count(); p += t.pool.Workers() {
		clear(t.a.panel(p))
	}
}

type gramTask[T kernels.Float] SharedGram[T]

func (t *gramTask[T]) Do(int) {
	for i := t.claimed.Add(1) - 1; i < int64(len(t.blocks)); i = t.claimed.Add(1) - 1 {
		for _, j := range t.batches {
			t.a.addBlock(j, t.blocks[i][0], t.blocks[i][1])
		}
	}
}
