package loss

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/internal/linalg"
	"github.com/jetpinn/jetpinn/kernels"
)

// bufferedRows is how many rows of lanes of the Jacobian are gathered before they are squared.
const bufferedRows = 8

// normalShare is one worker's part of JᵀJ and Jᵀr.
type normalShare[T kernels.Float] struct {
	gram *linalg.Symmetric[T]
	// buffer has a row for each weight, and a last one for r. Its lanes and channels run over residuals.
	buffer        kernels.Tile[T]
	channel, lane int           // where the next residuals go
	spans         []linalg.Span // the rows of the buffer that are set

	perPoint []T // a grouped term's Jacobian before its sums
	mask     []T
}

// NormalBytes returns the memory that Linearize and Factor need for that many float64 weights.
func NormalBytes(size, workers int) int64 {
	return linalg.Bytes[float64](size)*int64(workers+1) + int64(size)*int64(workers)*(bufferedRows+1)*kernels.RowBytes
}

func newNormalShare[T kernels.Float](size int) *normalShare[T] {
	lanes := kernels.Lanes[T]()
	stride := ((size + 1) | 1) * lanes
	return &normalShare[T]{
		gram:     linalg.NewSymmetric[T](size),
		buffer:   kernels.Tile[T]{Data: kernels.Alloc[T](bufferedRows * stride), Rows: size, Stride: stride},
		perPoint: kernels.Alloc[T](size * lanes),
		mask:     kernels.Alloc[T](lanes),
	}
}

// addJacobian buffers the rows of each of a bundle's residuals, which has just gone forward.
func (w *worker[T]) addJacobian(b *bundle[T]) {
	n, lanes, kinds := w.normal, kernels.Lanes[T](), b.residuals.Rows
	if !slices.Equal(n.spans, b.spans) {
		w.flush()
		n.spans = b.spans
	}
	for lane := range n.mask {
		n.mask[lane] = 1
	}
	clear(n.mask[b.used:])
	for kind := range kinds {
		w.set.MatMul(b.seeds, kernels.Matrix[T]{Data: b.points.root[kind:], RowStride: kinds, ColStride: 1}, rowsOf(n.mask, 0, 1), nil, kernels.Store)
		rows := w.reserve(b)
		if b.groups == nil {
			b.plan.Jacobian(b.seeded(0), b.weights, rows, kernels.Store)
		} else {
			w.sumJacobian(b, rows)
		}
		r, root := rows[n.buffer.Rows*lanes:], b.points.root[kind*kinds+kind]
		for lane, residual := range b.residuals.Data[kind*lanes:][:b.used] {
			r[lane] = root * residual
		}
	}
}

func (w *worker[T]) sumJacobian(b *bundle[T], rows []T) {
	for tile := range b.groups.Tiles {
		b.plan.Jacobian(b.seeded(tile), b.weights, w.normal.perPoint, kernels.Store)
		for _, span := range b.spans {
			b.groups.Sum(rows[span.From*kernels.Lanes[T]():], rowsOf(w.normal.perPoint, span.From, span.To-span.From), tile)
		}
	}
}

// reserve returns room in the buffer for one kind of a bundle's residuals. For a grouped term it holds zeros.
func (w *worker[T]) reserve(b *bundle[T]) []T {
	n, lanes := w.normal, kernels.Lanes[T]()
	width, _, _ := b.bundleShape()
	if n.lane+width > lanes {
		n.channel, n.lane = n.channel+1, 0
	}
	if n.channel == bufferedRows {
		w.flush()
	}
	channel := n.buffer.Data[n.channel*n.buffer.Stride:][:n.buffer.Stride]
	if n.lane == 0 && b.groups != nil {
		clear(channel)
	} else if n.lane == 0 {
		clear(channel[n.buffer.Rows*lanes:])
	}
	n.lane += width
	return channel[n.lane-width:]
}

// flush squares what is in the buffer.
func (w *worker[T]) flush() {
	n, lanes := w.normal, kernels.Lanes[T]()
	j := n.buffer
	j.Channels = n.channel + min(n.lane, 1)
	if n.channel, n.lane = 0, 0; j.Channels == 0 {
		return
	}
	n.gram.AddGram(j, n.spans)
	r := kernels.Tile[T]{Data: j.Data[j.Rows*lanes:], Rows: 1, Channels: j.Channels, Stride: j.Stride}
	for _, span := range n.spans {
		w.set.Dot(w.gradient[span.From:], 1, kernels.Tile[T]{Data: j.Data[span.From*lanes:], Rows: span.To - span.From, Channels: j.Channels, Stride: j.Stride}, r)
	}
}

func (o *objective[T]) Linearize(x, jtr, diagonal []float64) float64 {
	if o.cholesky == nil {
		o.cholesky = linalg.NewCholesky[T](len(x), o.pool)
		for _, w := range o.workers {
			w.normal = newNormalShare[T](len(x))
		}
	}
	loss := o.evaluate(linearizing, x)
	o.collect(jtr)
	o.run(addingGrams)
	o.workers[0].normal.gram.Diagonal(diagonal)
	return loss
}

// addGrams adds one worker's slice of every copy of JᵀJ to the first.
func (e *engine[T]) addGrams(worker int) {
	total := e.workers[0].normal.gram.Data()
	from, to := share(len(total), worker, len(e.workers))
	for _, w := range e.workers[1:] {
		addTo(total[from:to], w.normal.gram.Data()[from:to])
	}
}

func addTo[T kernels.Float](dst, src []T) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] += v
	}
}

func (o *objective[T]) Factor(shift []float64) bool {
	n := float64(len(shift))
	o.work += n * n * (n/3 + 100)
	return o.cholesky.Factor(o.workers[0].normal.gram, shift)
}

func (o *objective[T]) Solve(dst, b []float64) { o.cholesky.Solve(dst, b) }

func (o *objective[T]) Project(x, trial, dst []float64) float64 {
	kernels.Convert(o.origin, x)
	loss := o.evaluate(projecting, trial)
	o.collect(dst)
	floats.Scale(0.5, dst)
	return loss
}
