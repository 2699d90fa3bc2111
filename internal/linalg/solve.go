package linalg

import "github.com/jetpinn/jetpinn/kernels"

const (
	// panelsPerSolver is the fewest panels that repay sharing a solve, which does far less with each than Factor does.
	panelsPerSolver = 10
	// scalarRows of a diagonal block are solved at a time in Go, and the kernels do the rest of the block.
	scalarRows = 8
)

// Solve overwrites x with the solution of UᵀU x = b. The two may be the same slice.
// The latest Factor must have succeeded.
func (c *Cholesky[T]) Solve(x, b []float64) {
	checkOrder(len(x), c.u.n)
	checkOrder(len(b), c.u.n)
	if !c.factored {
		panic("linalg: Solve needs a successful Factor")
	}
	kernels.Convert(c.vector, b)
	c.claimed.Store(0)
	c.slept.Store(false)
	c.finished[0].Store(0)
	run(c.pool, c.u.count()/panelsPerSolver, (*solveTask[T])(c))
	for i := range x {
		x[i] = -float64(c.vector[i])
	}
}

func (c *Cholesky[T]) solvers() int { return workers(c.pool, c.u.count()/panelsPerSolver) }

type solveTask[T kernels.Float] Cholesky[T]

// Do claims steps in order: a row of the vector for each panel going forward, and again going back.
// A step takes in the earlier ones as they finish, so only the last of those keeps it waiting. finished[0] counts them.
// Steps are so short that a worker sleeps only if another has no core, and then worker 0 is quicker alone.
func (t *solveTask[T]) Do(worker int) {
	c, panels := (*Cholesky[T])(t), t.u.count()
	for worker == 0 || worker < c.solvers() && !c.slept.Load() {
		switch step := int(c.claimed.Add(1)) - 1; {
		case step < panels:
			c.solveTransposed(step)
		case step < 2*panels:
			c.solveNegated(2*panels - 1 - step)
		default:
			return
		}
		c.finished[0].Add(1)
		c.wake()
	}
}

// reciprocal returns 1/u(top+i, top+i), where top starts a panel.
func (c *Cholesky[T]) reciprocal(top, i int) T { return c.scales[(top+i)*groupRows+i%groupRows] }

// solveTransposed sets row p of halfway to that of U⁻ᵀ vector, and spoils that row of vector.
func (c *Cholesky[T]) solveTransposed(p int) {
	lanes := kernels.Lanes[T]()
	top, bottom := c.u.columns(p)
	panel := c.u.panel(p)
	subtract := func(from, to int) {
		c.u.set.MatMul(rows(c.vector, p, p+1), rowVector(c.halfway[from:]), rows(panel, from, to), nil, kernels.Subtract)
	}
	for q := range p {
		c.await(0, q+1)
		subtract(q*lanes, (q+1)*lanes)
	}
	for from := top; from < bottom; from += scalarRows {
		to := min(from+scalarRows, bottom)
		solved := c.halfway[from:to]
		for l, rest := range c.vector[from:to] {
			for i, y := range solved[:l] {
				rest -= y * panel[(from+i)*lanes+from-top+l]
			}
			solved[l] = rest * c.reciprocal(top, from-top+l)
		}
		if to < bottom {
			subtract(from, to)
		}
	}
}

// solveNegated sets row q of vector to that of −U⁻¹ halfway, and spoils that row of halfway. The sign suits Dot, which only adds.
func (c *Cholesky[T]) solveNegated(q int) {
	lanes, panels := kernels.Lanes[T](), c.u.count()
	top, bottom := c.u.columns(q)
	add := func(p, from, to int) {
		c.u.set.Dot(c.halfway[from:], 1, rows(c.u.panel(p), from, to), rows(c.vector, p, p+1))
	}
	c.await(0, panels)
	for p := panels - 1; p > q; p-- {
		c.await(0, 2*panels-p)
		add(p, top, bottom)
	}
	clear(c.vector[top:][:lanes])
	for to := bottom; to > top; to -= scalarRows {
		from := max(top, to-scalarRows)
		if to < bottom {
			add(q, from, to)
		}
		solved, corner := c.vector[from:to], c.u.panel(q)[from*lanes+from-top:]
		for i := len(solved) - 1; i >= 0; i-- {
			rest := c.halfway[from+i]
			for l := len(solved) - 1; l > i; l-- {
				rest += solved[l] * corner[i*lanes+l]
			}
			solved[i] = -rest * c.reciprocal(top, from-top+i)
		}
	}
}
