package linalg

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/jetpinn/jetpinn/kernels"
)

const (
	// groupRows is the number of rows eliminated together: one register block of MatMul.
	groupRows = 6
	// depthRows of two panels fit in L1 together. It is a multiple of the lanes.
	depthRows = 64
	// panelsPerWorker is the fewest panels that repay handing work to another core.
	panelsPerWorker = 3
	// pollsBeforeSleep outlasts the usual wait for a block. A longer wait means that
	// the other worker has no core, and spinning would keep it from getting one.
	pollsBeforeSleep = 1 << 17
)

// Cholesky is a factorisation UᵀU of a positive definite matrix, with U upper triangular.
//
// It is left-looking: block q of panel p is that block of the matrix, less the
// product of the rows above it in panels q and p, solved against the diagonal
// block of panel q. That solve is an elimination and uses no inverse, so the whole
// is backward stable. Workers take panels in order, and wait only for the rows
// that they are about to read. The bits do not depend on the number of workers.
type Cholesky[T kernels.Float] struct {
	u        panels[T]
	pool     *kernels.Pool
	factored bool

	// Row i of each table has groupRows elements, one for each row k in i's group.
	multipliers []T // u(k,i)/u(k,k), for k < i
	scales      []T // 1/u(i,i) for k = i, and 0 otherwise

	blocks [][]T // a block of scratch for each worker
	// A solve goes from vector to halfway and back. Both are padded to whole rows.
	vector, halfway []T

	// The factorisation in progress. A solve also claims and waits through these.
	a        *Symmetric[T]
	shift    []float64
	claimed  atomic.Int64
	failed   atomic.Bool
	finished []counter // the number of finished rows in each panel
	sleepers atomic.Int32
	slept    atomic.Bool
	news     *sync.Cond
}

// counter has a cache line to itself.
type counter struct {
	atomic.Int64
	_ [120]byte
}

// NewCholesky returns room for the factor of a matrix of order n.
func NewCholesky[T kernels.Float](n int, pool *kernels.Pool) *Cholesky[T] {
	lanes := kernels.Lanes[T]()
	c := &Cholesky[T]{
		u:           newPanels[T](n),
		pool:        pool,
		multipliers: kernels.Alloc[T](n * groupRows),
		scales:      kernels.Alloc[T](n * groupRows),
		news:        sync.NewCond(new(sync.Mutex)),
	}
	c.vector, c.halfway = kernels.Alloc[T](c.u.count()*lanes), kernels.Alloc[T](c.u.count()*lanes)
	c.finished = make([]counter, c.u.count())
	for range workers(pool, c.u.count()/panelsPerWorker) {
		c.blocks = append(c.blocks, kernels.Alloc[T](lanes*lanes))
	}
	return c
}

// Factor factorises a + diag(shift), and reports whether that is finite and positive
// definite to working precision. It does not change a.
func (c *Cholesky[T]) Factor(a *Symmetric[T], shift []float64) bool {
	checkOrder(a.n, c.u.n)
	checkOrder(len(shift), c.u.n)
	c.a, c.shift = a, shift
	c.claimed.Store(0)
	c.failed.Store(false)
	for p := range c.finished {
		c.finished[p].Store(0)
	}
	run(c.pool, c.u.count()/panelsPerWorker, (*factorTask[T])(c))
	c.a, c.shift = nil, nil
	c.factored = !c.failed.Load()
	return c.factored
}

type factorTask[T kernels.Float] Cholesky[T]

// Do claims panels in order. The earliest unfinished panel therefore always has a
// running worker and nothing to wait for, however the workers are scheduled.
func (t *factorTask[T]) Do(worker int) {
	c := (*Cholesky[T])(t)
	for worker < len(c.blocks) && !c.failed.Load() {
		p := int(c.claimed.Add(1)) - 1
		if p >= c.u.count() {
			return
		}
		for q := 0; q <= p; q++ {
			if !c.factorBlock(c.blocks[worker], q, p) {
				c.failed.Store(true)
				c.wake()
				return
			}
		}
	}
}

// await returns true once panel p has height finished rows, or false if the factorisation fails.
func (c *Cholesky[T]) await(p, height int) bool {
	settled := func() bool { return c.finished[p].Load() >= int64(height) || c.failed.Load() }
	for range pollsBeforeSleep {
		if settled() {
			return !c.failed.Load()
		}
	}
	c.slept.Store(true)
	c.news.L.Lock()
	c.sleepers.Add(1)
	for !settled() {
		c.news.Wait()
	}
	c.sleepers.Add(-1)
	c.news.L.Unlock()
	return !c.failed.Load()
}

// wake makes sleeping workers look again at finished and failed.
func (c *Cholesky[T]) wake() {
	if c.sleepers.Load() > 0 {
		c.news.L.Lock()
		c.news.Broadcast()
		c.news.L.Unlock()
	}
}

// factorBlock computes block q of panel p, working in block.
func (c *Cholesky[T]) factorBlock(block []T, q, p int) bool {
	lanes := kernels.Lanes[T]()
	top, bottom := c.u.columns(q)
	copy(block, c.a.panel(p)[top*lanes:bottom*lanes])
	if q == p {
		for i, shift := range c.shift[top:bottom] {
			block[i*lanes+i] += T(shift)
		}
	}
	left, right := c.u.panel(q), c.u.panel(p)
	for from := 0; from < top; from += depthRows {
		to := min(top, from+depthRows)
		if !c.await(q, to) {
			return false
		}
		c.u.set.MatMul(rows(block, 0, bottom-top), transposed(left[from*lanes:]), rows(right, from, to), nil, kernels.Subtract)
	}
	if q < p && !c.await(q, bottom) || !c.eliminate(block, q, p) {
		return false
	}
	c.finished[p].Store(int64(bottom))
	c.wake()
	return true
}

// transposed views the rows of a panel as the columns of a matrix.
func transposed[T kernels.Float](panel []T) kernels.Matrix[T] {
	return kernels.Matrix[T]{Data: panel, RowStride: 1, ColStride: kernels.Lanes[T]()}
}

// eliminate finishes block q of panel p, from which the blocks above have been
// subtracted. Within a group, rows are eliminated one by one and scaled together.
func (c *Cholesky[T]) eliminate(block []T, q, p int) bool {
	lanes, set := kernels.Lanes[T](), c.u.set
	top, bottom := c.u.columns(q)
	diagonal, result := c.u.panel(q)[top*lanes:], c.u.panel(p)[top*lanes:]
	multipliers, scales := c.multipliers[top*groupRows:], c.scales[top*groupRows:]
	for from := 0; from < bottom-top; from += groupRows {
		to := min(bottom-top, from+groupRows)
		group := rows(block, from, to)
		if from > 0 {
			set.MatMul(group, transposed(diagonal[from:]), rows(result, 0, from), nil, kernels.Subtract)
		}
		for i := from; i < to; i++ {
			weights := multipliers[i*groupRows:]
			for k := from; q == p && k < i; k++ {
				weights[k-from] = block[k*lanes+i] / block[k*lanes+k]
			}
			if i > from {
				set.MatMul(rows(block, i, i+1), rowVector(weights), rows(block, from, i), nil, kernels.Subtract)
			}
			if q == p {
				pivot := float64(block[i*lanes+i])
				if pivot <= 0 || math.IsNaN(pivot) || math.IsInf(pivot, 1) {
					return false
				}
				scales[i*groupRows+i-from] = T(1 / math.Sqrt(pivot))
				clear(block[i*lanes:][:i]) // Rounding's leftovers would decay into subnormals.
			}
		}
		scale := kernels.Matrix[T]{Data: scales[from*groupRows:], RowStride: groupRows, ColStride: 1}
		set.MatMul(rows(result, from, to), scale, group, nil, kernels.Store)
	}
	return true
}
