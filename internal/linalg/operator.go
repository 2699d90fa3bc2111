package linalg

import (
	"math"

	"github.com/jetpinn/jetpinn/kernels"
)

const (
	// sweepRows of a panel stay in L1 while they are updated and multiplied.
	sweepRows = 96
	// sweepRowsPerWorker is the fewest rows of panels that repay handing work to another core.
	sweepRowsPerWorker = 1024
)

// RankOne is the matrix Weight · Vector Vectorᵀ.
type RankOne struct {
	Weight float64
	Vector []float64
}

// Operator updates a symmetric matrix and multiplies by it in a single pass over
// its memory. Each worker keeps the same panels, so they stay in its cache.
// The same number of workers gives the same bits.
type Operator[T kernels.Float] struct {
	a      *Symmetric[T]
	pool   *kernels.Pool
	owners []int // the worker of each panel

	// Vectors are padded to whole rows.
	x        []T
	products [][]T // each worker's share of a·x

	// The update is Σ left[k] right[k]ᵀ over k < rank. The two differ only in sign,
	// so that both halves of a diagonal block are rounded alike.
	left  []T // [term][element]
	right []T // [panel][term][lane]
	rank  int
}

// NewOperator returns an operator on a, for updates of at most maxRank terms.
func NewOperator[T kernels.Float](a *Symmetric[T], maxRank int, pool *kernels.Pool) *Operator[T] {
	padded := a.count() * kernels.Lanes[T]()
	o := &Operator[T]{
		a:      a,
		pool:   pool,
		owners: make([]int, a.count()),
		x:      kernels.Alloc[T](padded),
		left:   kernels.Alloc[T](maxRank * padded),
		right:  kernels.Alloc[T](maxRank * padded),
	}
	used := workers(pool, sweepers[T](a.n))
	for range used {
		o.products = append(o.products, kernels.Alloc[T](padded))
	}
	// Dealing the panels back and forth, tallest first, evens out the work.
	for i := range o.owners {
		turn := i % (2 * used)
		o.owners[len(o.owners)-1-i] = min(turn, 2*used-1-turn)
	}
	return o
}

// UpdateMulVec adds the terms to the matrix, and then overwrites dst with a·x. dst and x may be the same slice.
func (o *Operator[T]) UpdateMulVec(terms []RankOne, dst, x []float64) {
	checkOrder(len(dst), o.a.n)
	checkOrder(len(x), o.a.n)
	o.pack(terms)
	kernels.Convert(o.x, x)
	run(o.pool, sweepers[T](o.a.n), (*sweepTask[T])(o))
	clear(dst)
	for _, product := range o.products {
		kernels.Accumulate(dst, product[:len(dst)])
		clear(product[len(dst):])
	}
}

func (o *Operator[T]) pack(terms []RankOne) {
	lanes := kernels.Lanes[T]()
	o.rank = len(terms)
	if o.rank*len(o.x) > len(o.left) {
		panic("linalg: more terms than the operator has room for")
	}
	for k, term := range terms {
		checkOrder(len(term.Vector), o.a.n)
		scale, sign := math.Sqrt(math.Abs(term.Weight)), T(math.Copysign(1, term.Weight))
		for p := range o.owners {
			from, to := o.a.columns(p)
			left, right := o.left[k*len(o.x)+from:][:to-from], o.right[(p*o.rank+k)*lanes:][:lanes]
			for l, v := range term.Vector[from:to] {
				left[l] = T(scale * v)
				right[l] = sign * left[l]
			}
			clear(right[to-from:])
		}
	}
}

type sweepTask[T kernels.Float] Operator[T]

func (t *sweepTask[T]) Do(worker int) {
	for p, owner := range t.owners {
		if owner == worker {
			(*Operator[T])(t).sweep(p, t.products[worker])
		}
	}
}

// sweep updates panel p, and adds its part of a·x, and its mirror image's, to product.
func (o *Operator[T]) sweep(p int, product []T) {
	set, panel := o.a.set, o.a.panel(p)
	top, bottom := o.a.columns(p)
	for from := 0; from < bottom; from += sweepRows {
		to := min(bottom, from+sweepRows)
		part := rows(panel, from, to)
		if o.rank > 0 {
			left := kernels.Matrix[T]{Data: o.left[from:], RowStride: 1, ColStride: len(o.x)}
			set.MatMul(part, left, rows(o.right, p*o.rank, (p+1)*o.rank), nil, kernels.Add)
		}
		set.MatMul(rows(product, p, p+1), rowVector(o.x[from:to]), part, nil, kernels.Add)
		if from < top {
			set.Dot(product[from:], 1, rows(panel, from, min(to, top)), rows(o.x, p, p+1))
		}
	}
}

// sweepers returns the most workers that a matrix of order n can feed.
func sweepers[T kernels.Float](n int) int { return int(storedRows[T](n) / sweepRowsPerWorker) }
