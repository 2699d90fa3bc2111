package loss

import (
	"runtime/pprof"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/internal/linalg"
	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/kernels"
)

// normal is JᵀJ and its factor.
//
// While the matrix is small, each worker adds its batches of the Jacobian to a copy of its own, and the copies are summed.
// A large one is shared: in each round, every worker fills a batch, and then all add those batches to different blocks.
type normal[T kernels.Float] struct {
	grams    []*linalg.Symmetric[T] // the first has the sum
	shared   *linalg.SharedGram[T]  // nil if there are copies
	batches  []*linalg.Batch[T]     // each worker's
	cholesky *linalg.Cholesky[T]
}

// copiedBytes is the most memory that the workers' copies of JᵀJ take together.
var copiedBytes int64 = 4 << 20

func gramCopies[T kernels.Float](size, workers int) int {
	if linalg.Bytes[T](size)*int64(workers) > copiedBytes {
		return 1
	}
	return workers
}

// NormalBytes returns the memory that Linearize and Factor need for that many float64 weights.
func NormalBytes(size, workers int) int64 {
	return linalg.Bytes[float64](size)*int64(gramCopies[float64](size, workers)+1) + int64(size)*int64(workers)*(batchChannels+1)*kernels.RowBytes
}

func (e *engine[T]) newNormal(size int) *normal[T] {
	n := &normal[T]{cholesky: linalg.NewCholesky[T](size, e.pool)}
	for range gramCopies[T](size, len(e.workers)) {
		n.grams = append(n.grams, linalg.NewSymmetric[T](size))
	}
	if len(n.grams) < len(e.workers) {
		n.shared = linalg.NewSharedGram(n.grams[0], e.pool)
	}
	for _, w := range e.workers {
		w.jacobian = newJacobian[T](size)
		n.batches = append(n.batches, &w.jacobian.Batch)
	}
	return n
}

func (o *objective[T]) Linearize(x, jtr, diagonal []float64) float64 {
	defer o.pool.Label(o.pool.Label(phase.Gram))
	if o.normal == nil {
		o.normal = o.newNormal(len(x))
	}
	o.begin(linearizing, x)
	if o.pool.Run(o); o.normal.shared != nil {
		o.addRounds()
	} else if len(o.workers) > 1 {
		o.run(addingGrams)
	}
	o.collect(jtr)
	sumOverRanks(o.engine, o.normal.grams[0].Data())
	o.normal.grams[0].Diagonal(diagonal)
	return o.total(jtr)
}

// addRounds adds the batches that the workers have filled, and has them fill more, until they have no points left.
func (o *objective[T]) addRounds() {
	for first := true; ; first = false {
		o.normal.shared.Add(o.normal.batches, first)
		more := false
		for _, w := range o.workers {
			more = more || w.seek()
		}
		if !more {
			return
		}
		o.pool.Run(o)
	}
}

// linearize is one worker's part of a round, or of all the work if it has a copy of JᵀJ.
func (o *objective[T]) linearize(worker int) {
	w := o.workers[worker]
	if o.normal.shared != nil {
		o.fillBatch(w)
		return
	}
	gram := o.normal.grams[worker]
	for gram.Zero(); w.seek(); {
		o.fillBatch(w)
		pprof.SetGoroutineLabels(o.terms[w.jacobian.term].labels[addingGrams])
		gram.AddGram(&w.jacobian.Batch)
	}
}

// addGrams adds one worker's slice of every copy of JᵀJ to the first.
func (e *engine[T]) addGrams(worker int) {
	total, lanes := e.normal.grams[0].Data(), kernels.Lanes[T]()
	from, to := share(len(total)/lanes, worker, len(e.workers))
	for _, gram := range e.normal.grams[1:] {
		e.workers[worker].set.AddRows(total[from*lanes:to*lanes], gram.Data()[from*lanes:to*lanes])
	}
}

func (o *objective[T]) Factor(shift []float64) bool {
	defer o.pool.Label(o.pool.Label(phase.Factor))
	n := float64(len(shift))
	o.work, o.flops = o.work+n*n*(n/3+100), o.flops+n*n*n/3
	return o.normal.cholesky.Factor(o.normal.grams[0], shift)
}

func (o *objective[T]) Solve(dst, b []float64) {
	defer o.pool.Label(o.pool.Label(phase.Solve))
	o.normal.cholesky.Solve(dst, b)
}

func (o *objective[T]) Project(x, trial, dst []float64) float64 {
	defer o.pool.Label(o.pool.Label(phase.Correction))
	kernels.Convert(o.origin, x)
	o.evaluate(projecting, trial)
	o.collect(dst)
	loss := o.total(dst)
	floats.Scale(0.5, dst)
	return loss
}
