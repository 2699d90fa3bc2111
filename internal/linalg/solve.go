package linalg

import "github.com/jetpinn/jetpinn/kernels"

// panelsPerSolver is the fewest panels that repay sharing a solve, which does far less with each than Factor does.
const panelsPerSolver = 10

// Solve overwrites x with the solution of UᵀU x = b. The two may be the same slice.
// The latest Factor must have succeeded.
func (c *Cholesky[T]) Solve(x, b []float64) {
	checkOrder(len(x), c.u.n)
	checkOrder(len(b), c.u.n)
	if !c.factored {
		panic("linalg: Solve needs a successful Factor")
	}
	kernels.Convert(c.vector, b)
	clear(c.vector[c.u.n:])
	c.claimed.Store(0)
	c.finished[0].Store(0)
	run(c.pool, c.solvers(), (*solveTask[T])(c))
	for i := range x {
		x[i] = -float64(c.vector[i])
	}
}

func (c *Cholesky[T]) solvers() int { return workers(c.pool, c.u.count()/panelsPerSolver) }

type solveTask[T kernels.Float] Cholesky[T]

// Do claims steps in order: a row of the vector for each panel going forward, and again going back.
// A step takes in the earlier ones as they finish, so only the last of those keeps it waiting. finished[0] counts them.
func (t *solveTask[T]) Do(worker int) {
	c, panels := (*Cholesky[T])(t), t.u.count()
	for worker < c.solvers() {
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

// solveTransposed replaces row p of the vector v with that of U⁻ᵀ v.
func (c *Cholesky[T]) solveTransposed(p int) {
	lanes := kernels.Lanes[T]()
	top, bottom := c.u.columns(p)
	panel, v := c.u.panel(p), c.vector[top:bottom]
	for q := range p {
		c.await(0, q+1)
		c.u.set.MatMul(rows(c.vector, p, p+1), rowVector(c.vector[q*lanes:]), rows(panel, q*lanes, (q+1)*lanes), nil, kernels.Subtract)
	}
	for i := range v {
		solved := v[i] * c.reciprocal(top, i)
		v[i] = solved
		row := panel[(top+i)*lanes:][:len(v)]
		for l := i + 1; l < len(v); l++ {
			v[l] -= solved * row[l]
		}
	}
}

// solveNegated replaces row q of the vector v with that of −U⁻¹ v. The sign suits Dot, which only adds.
func (c *Cholesky[T]) solveNegated(q int) {
	lanes, panels := kernels.Lanes[T](), c.u.count()
	top, bottom := c.u.columns(q)
	diagonal, v := c.u.panel(q)[top*lanes:], c.vector[top:bottom]
	c.await(0, panels)
	for p := panels - 1; p > q; p-- {
		c.await(0, 2*panels-p)
		c.u.set.Dot(v, 1, rows(c.u.panel(p), top, bottom), rows(c.vector, p, p+1))
	}
	for l := len(v) - 1; l >= 0; l-- {
		solved := -v[l] * c.reciprocal(top, l)
		v[l] = solved
		column := diagonal[l:]
		for i := range v[:l] {
			v[i] += solved * column[i*lanes]
		}
	}
}
