package loss

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime/pprof"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/optim"
)

// Objective is Σ weight·mean(residual²) as a function of a graph's weights. Residuals are numbered through the terms in order.
type Objective interface {
	optim.LeastSquares
	// SetPoints gives a term its points, as a column for each of its leaves. A term without points counts as zero.
	SetPoints(term int, leaves [][]float64)
	// SetWeights sets the weight of every residual. They start at 1.
	SetWeights(weights []float64)
	// MeanSquares returns each residual's unweighted mean square at the latest evaluation. The slice is reused.
	MeanSquares() []float64
	// Residuals returns the values of each of a term's residuals at its points. The slices are reused.
	Residuals(x []float64, term int) [][]float64
	// Flops counts the operations that this objective and its siblings have done in dense layers, JᵀJ and its factors.
	// A pass back through the layers counts as two passes forward.
	Flops() float64
	// TakeWork estimates the work that this objective and its siblings have done since it was last called, in float64 operations.
	// It depends on neither the machine nor the numbers of workers and ranks.
	TakeWork() float64
	// Sibling returns an objective with the same terms, and points and weights of its own.
	// The two share their scratch, JᵀJ included.
	Sibling() Objective
}

// New compiles the terms, to be evaluated in precision T on the pools of all the ranks.
// Every rank must then make the same calls, with the same points and weights.
func New[T kernels.Float](graph *nn.Graph, coordinates []diff.Expr, terms []Term, pool *kernels.Pool, ranks cluster.Cluster) Objective {
	set, size := kernels.For[T](), graph.Size()
	e := &engine[T]{pool: pool, ranks: ranks, weights: kernels.Alloc[T](size), origin: kernels.Alloc[T](size)}
	for i, spec := range terms {
		spec.Name = cmp.Or(spec.Name, fmt.Sprint("term ", i+1))
		e.terms, e.first = append(e.terms, compile(set, graph, coordinates, spec)), append(e.first, e.residuals)
		e.residuals += len(spec.Residuals)
	}
	for range pool.Workers() {
		e.workers = append(e.workers, newWorker(set, e.terms, e.residuals, size))
	}
	return e.Sibling()
}

// engine is what siblings share.
type engine[T kernels.Float] struct {
	terms     []*term[T]
	first     []int // the number of each term's first residual
	residuals int

	pool        *kernels.Pool
	ranks       cluster.Cluster
	workers     []*worker[T]
	normal      *normal[T] // made when first needed
	staging     staging
	message     []float64 // scratch for sums over ranks
	work, flops float64

	weights []T
	origin  []T // where projecting takes the Jacobian
}

type objective[T kernels.Float] struct {
	*engine[T]
	points      []pointSet[T]
	importance  []float64 // each residual's weight
	meanSquares []float64

	job      job
	gradient []float64   // where collecting puts the sum
	listed   [][]float64 // where listing puts the residuals
	list     []float64   // the memory of listed
	only     int         // the term that listing covers
}

// job is what the workers do next.
type job int

const (
	evaluating job = iota
	differentiating
	linearizing
	projecting
	listing
	addingGrams
	collecting
)

// phases labels the jobs that a term has a part in.
var phases = [...]context.Context{
	evaluating: phase.Evaluate, differentiating: phase.Gradient, linearizing: phase.Jacobian,
	projecting: phase.Correction, listing: phase.Evaluate, addingGrams: phase.Gram,
}

func (e *engine[T]) Sibling() Objective {
	o := &objective[T]{engine: e, importance: make([]float64, e.residuals), meanSquares: make([]float64, e.residuals)}
	for i := range o.importance {
		o.importance[i] = 1
	}
	for _, t := range e.terms {
		n := t.residuals
		o.points = append(o.points, pointSet[T]{columns: make([][]T, t.inputs), slope: make([]T, n*n), root: make([]T, n*n)})
	}
	return o
}

func (o *objective[T]) SetPoints(term int, leaves [][]float64) {
	defer o.pool.Label(o.pool.Label(o.terms[term].sampling))
	part := (o.ranks.Rank() + term) % o.ranks.Size() // so that terms of a bundle or two fall to different ranks
	o.points[term].fill(o.terms[term], leaves, part, o.ranks.Size(), &o.staging)
	o.weigh(term)
}

func (o *objective[T]) SetWeights(weights []float64) {
	copy(o.importance, weights)
	for term := range o.terms {
		o.weigh(term)
	}
}

func (o *objective[T]) weigh(term int) {
	points, n := &o.points[term], o.terms[term].residuals
	for i := range n {
		each := o.importance[o.first[term]+i] / float64(max(1, points.count))
		points.slope[i*n+i], points.root[i*n+i] = T(2*each), T(math.Sqrt(each))
	}
}

func (o *objective[T]) MeanSquares() []float64 { return o.meanSquares }

func (e *engine[T]) TakeWork() (work float64) {
	work, e.work = e.work, 0
	return work * float64(kernels.Lanes[float64]()) / float64(kernels.Lanes[T]())
}

func (e *engine[T]) Flops() float64 { return e.flops }

func (o *objective[T]) Loss(x []float64) float64 {
	o.evaluate(evaluating, x)
	return o.total(nil)
}

func (o *objective[T]) Gradient(x, gradient []float64) float64 {
	defer o.pool.Label(o.pool.Label(phase.Gradient))
	o.evaluate(differentiating, x)
	o.collect(gradient)
	return o.total(gradient)
}

func (o *objective[T]) Residuals(x []float64, term int) [][]float64 {
	kinds, count := o.terms[term].residuals, o.points[term].count
	o.listed, o.only = slices.Grow(o.listed[:0], kinds)[:kinds], term
	o.list = slices.Grow(o.list[:0], kinds*count)[:kinds*count]
	for i := range o.listed {
		o.listed[i] = o.list[i*count:][:count:count]
	}
	clear(o.list) // Other ranks' points count as zero in the sum.
	o.evaluate(listing, x)
	sumOverRanks(o.engine, o.list)
	return o.listed
}

func (o *objective[T]) evaluate(j job, x []float64) {
	o.begin(j, x)
	o.pool.Run(o)
}

// total gathers the workers' sums of squares, and returns the loss. It sums them, and the vector, over the ranks.
func (o *objective[T]) total(vector []float64) (loss float64) {
	clear(o.meanSquares)
	for _, w := range o.workers {
		kernels.Accumulate(o.meanSquares, w.squares)
	}
	o.sumBothOverRanks(vector, o.meanSquares)
	for term, t := range o.terms {
		for i := o.first[term]; i < o.first[term]+t.residuals; i++ {
			o.meanSquares[i] /= float64(max(1, o.points[term].count))
			loss += o.importance[i] * o.meanSquares[i]
		}
	}
	return loss
}

// collect moves the workers' gradients, summed, to gradient.
func (o *objective[T]) collect(gradient []float64) {
	const worthSharing = 8192
	if o.gradient = gradient; len(gradient)*len(o.workers) >= worthSharing {
		o.run(collecting)
	} else {
		o.collectRange(0, len(gradient))
	}
}

func (o *objective[T]) collectRange(from, to int) {
	clear(o.gradient[from:to])
	for _, w := range o.workers {
		kernels.Accumulate(o.gradient[from:to], w.gradient[from:to])
	}
}

func (o *objective[T]) run(j job) {
	o.job = j
	o.pool.Run(o)
}

// share returns the part of n items that falls to a worker.
func share(n, worker, workers int) (from, to int) {
	return n * worker / workers, n * (worker + 1) / workers
}

// Do carries out one worker's part of the current job.
func (o *objective[T]) Do(worker int) {
	switch o.job {
	case collecting:
		o.collectRange(share(len(o.gradient), worker, len(o.workers)))
	case addingGrams:
		o.addGrams(worker)
	case linearizing:
		o.linearize(worker)
	default:
		o.sweep(o.workers[worker])
	}
}

func (o *objective[T]) sweep(w *worker[T]) {
	for term, stretch := range w.stretches {
		pprof.SetGoroutineLabels(o.terms[term].labels[o.job])
		for index := stretch.From; index < stretch.To; index++ {
			o.visit(w, term, index)
		}
	}
}

func (o *objective[T]) visit(w *worker[T], term, index int) {
	b, points := &w.bundles[term], &o.points[term]
	b.forward(points, index, o.weights)
	if o.job == listing {
		perBundle, _, _ := b.bundleShape()
		for i, column := range o.listed {
			kernels.Convert(column[points.from+index*perBundle:], b.residuals.Data[i*kernels.Lanes[T]():][:b.used])
		}
		return
	}
	w.addSquares(b, o.first[term])
	switch o.job {
	case differentiating:
		w.seed(b)
		w.addGradient(b)
	case projecting:
		w.seed(b)
		b.forward(points, index, o.origin)
		w.addGradient(b)
	}
}
