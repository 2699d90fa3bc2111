package loss

import (
	"runtime/pprof"
	"slices"

	"github.com/jetpinn/jetpinn/internal/linalg"
	"github.com/jetpinn/jetpinn/kernels"
)

// batchChannels is how many rows of lanes of the Jacobian are gathered before they are squared.
const batchChannels = 8

// jacobian is a worker's batch of the Jacobian.
type jacobian[T kernels.Float] struct {
	// Batch has a row for each weight, and past those a row for r. Its lanes and channels run over residuals.
	linalg.Batch[T]
	lane int // the first free one of the last channel
	term int // of the latest residuals

	// The place in the current term, which may be left over for the next batch: each run goes through all the worker's bundles.
	run, bundle int // the bundle counts from the start of the worker's stretch
	kind        int // the next of the bundle's residuals

	perPoint []T // a grouped term's Jacobian before its sums
	mask     []T
}

func newJacobian[T kernels.Float](size int) *jacobian[T] {
	lanes := kernels.Lanes[T]()
	stride := ((size + 1) | 1) * lanes
	return &jacobian[T]{
		Batch:    linalg.Batch[T]{Tile: kernels.Tile[T]{Data: kernels.Alloc[T](batchChannels * stride), Rows: size, Stride: stride}},
		perPoint: kernels.Alloc[T](size * lanes),
		mask:     kernels.Alloc[T](lanes),
	}
}

// fillBatch takes a worker on through its bundles until its batch has no room for the next, and adds the batch's part of Jᵀr.
func (o *objective[T]) fillBatch(w *worker[T]) {
	j := w.jacobian
	j.Channels, j.lane = 0, kernels.Lanes[T]()
	for w.seek() && j.admits(o.terms[w.term]) {
		b, left := &w.bundles[w.term], &w.stretches[w.term]
		pprof.SetGoroutineLabels(b.labels[linearizing])
		if j.kind == b.runs[j.run].from {
			b.forward(&o.points[w.term], left.From+j.bundle, o.weights)
			j.maskTo(b.used)
		}
		if j.kind == 0 {
			w.addSquares(b, o.first[w.term])
		}
		w.addJacobian(b)
		j.term = w.term
		j.advance(b.runs, left)
	}
	for _, span := range j.Spans {
		w.set.Dot(w.gradient[span.From:], 1, j.Slice(span), j.Slice(linalg.Span{From: j.Rows, To: j.Rows + 1}))
	}
}

// advance moves on to the next residual. After the last, it empties the stretch.
func (j *jacobian[T]) advance(runs []run, stretch *linalg.Span) {
	if j.kind++; j.kind < runs[j.run].to {
		return
	}
	if j.bundle++; stretch.From+j.bundle == stretch.To {
		if j.bundle, j.run = 0, (j.run+1)%len(runs); j.run == 0 {
			stretch.From = stretch.To
		}
	}
	j.kind = runs[j.run].from
}

// admits reports whether one kind of a bundle of the term's residuals can join the batch.
func (j *jacobian[T]) admits(t *term[T]) bool {
	width, _, _ := t.bundleShape()
	return j.Channels == 0 || slices.Equal(j.Spans, t.runs[j.run].spans) && (j.Channels < batchChannels || j.lane+width <= kernels.Lanes[T]())
}

// maskTo sets the mask to 1 in that many lanes, and to 0 in the rest.
func (j *jacobian[T]) maskTo(used int) {
	if used == len(j.mask) && j.mask[used-1] == 1 {
		return
	}
	for lane := range used {
		j.mask[lane] = 1
	}
	clear(j.mask[used:])
}

// addJacobian puts the next kind of a bundle's residuals in the batch.
func (w *worker[T]) addJacobian(b *bundle[T]) {
	j, kinds := w.jacobian, b.residuals.Rows
	w.set.MatMul(b.seeds, kernels.Matrix[T]{Data: b.points.root[j.kind:], RowStride: kinds, ColStride: 1}, rowsOf(j.mask, 0, 1), nil, kernels.Store)
	rows := j.reserve(b.term)
	if b.groups == nil {
		b.plan.Jacobian(b.seeded(0), b.weights, rows, kernels.Store)
	} else {
		w.sumJacobian(b, rows)
	}
	r, root := rows[j.Rows*kernels.Lanes[T]():][:b.used], b.points.root[j.kind*kinds+j.kind]
	for lane, residual := range b.residuals.Data[j.kind*kernels.Lanes[T]():][:len(r)] {
		r[lane] = root * residual
	}
}

func (w *worker[T]) sumJacobian(b *bundle[T], rows []T) {
	for tile := range b.groups.Tiles {
		b.plan.Jacobian(b.seeded(tile), b.weights, w.jacobian.perPoint, kernels.Store)
		for _, span := range w.jacobian.Spans {
			b.groups.Sum(rows[span.From*kernels.Lanes[T]():], rowsOf(w.jacobian.perPoint, span.From, span.To-span.From), tile)
		}
	}
}

// reserve returns room for one kind of a bundle's residuals. For a grouped term it holds zeros.
func (j *jacobian[T]) reserve(t *term[T]) []T {
	lanes := kernels.Lanes[T]()
	width, _, _ := t.bundleShape()
	if j.lane+width > lanes {
		channel := j.Data[j.Channels*j.Stride:][:j.Stride]
		if t.groups == nil {
			channel = channel[j.Rows*lanes:]
		}
		clear(channel)
		j.Channels, j.lane = j.Channels+1, 0
	}
	j.Spans, j.lane = t.runs[j.run].spans, j.lane+width
	return j.Data[(j.Channels-1)*j.Stride+j.lane-width:]
}
