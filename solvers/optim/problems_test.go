package optim

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// function adapts the form of gonum's test functions.
type function struct {
	loss     func(x []float64) float64
	gradient func(gradient, x []float64)
}

func adapt(f interface {
	Func(x []float64) float64
	Grad(gradient, x []float64)
},
) *function {
	return &function{f.Func, f.Grad}
}

func (f *function) Loss(x []float64) float64 { return f.loss(x) }

func (f *function) Gradient(x, gradient []float64) float64 {
	f.gradient(gradient, x)
	return f.loss(x)
}

// bowl is Σ (i+1) (xᵢ − centre)². It is a least-squares problem that allocates nothing.
type bowl struct{ centre, shift float64 }

func (b *bowl) Loss(x []float64) (loss float64) {
	for i, v := range x {
		loss += float64(i+1) * (v - b.centre) * (v - b.centre)
	}
	return loss
}

func (b *bowl) Gradient(x, gradient []float64) float64 {
	for i, v := range x {
		gradient[i] = 2 * float64(i+1) * (v - b.centre)
	}
	return b.Loss(x)
}

func (b *bowl) Linearize(x, jtr, diagonal []float64) float64 {
	for i, v := range x {
		diagonal[i], jtr[i] = float64(i+1), float64(i+1)*(v-b.centre)
	}
	return b.Loss(x)
}

func (b *bowl) Factor(shift []float64) bool {
	b.shift = shift[0]
	return true
}

func (b *bowl) Solve(dst, rhs []float64) {
	for i, v := range rhs {
		dst[i] = v / (float64(i+1) + b.shift)
	}
}

func (b *bowl) Project(_, trial, dst []float64) float64 {
	loss := b.Gradient(trial, dst) // J is constant
	floats.Scale(0.5, dst)
	return loss
}

// residuals is a least-squares problem solved with finite differences and gonum.
type residuals struct {
	count int
	at    func(r, x []float64)

	jacobian *mat.Dense
	factor   mat.Cholesky
}

func (p *residuals) values(x []float64) []float64 {
	r := make([]float64, p.count)
	p.at(r, x)
	return r
}

func (p *residuals) pullBack(dst, r []float64) {
	mat.NewVecDense(len(dst), dst).MulVec(p.jacobian.T(), mat.NewVecDense(p.count, r))
}

func (p *residuals) Loss(x []float64) float64 { return floats.Dot(p.values(x), p.values(x)) }

func (p *residuals) Gradient(x, gradient []float64) float64 {
	fd.Gradient(gradient, p.Loss, x, &fd.Settings{Formula: fd.Central})
	return p.Loss(x)
}

func (p *residuals) Linearize(x, jtr, diagonal []float64) float64 {
	p.jacobian = mat.NewDense(p.count, len(x), nil)
	fd.Jacobian(p.jacobian, p.at, x, &fd.JacobianSettings{Formula: fd.Central})
	p.pullBack(jtr, p.values(x))
	for i := range diagonal {
		diagonal[i] = mat.Dot(p.jacobian.ColView(i), p.jacobian.ColView(i))
	}
	return p.Loss(x)
}

func (p *residuals) Factor(shift []float64) bool {
	var m mat.SymDense
	m.SymOuterK(1, p.jacobian.T())
	m.AddSym(&m, mat.NewDiagDense(len(shift), shift))
	return p.factor.Factorize(&m)
}

func (p *residuals) Solve(dst, b []float64) {
	// The only error is a warning of a large condition number.
	_ = p.factor.SolveVecTo(mat.NewVecDense(len(dst), dst), mat.NewVecDense(len(b), slices.Clone(b)))
}

func (p *residuals) Project(_, trial, dst []float64) float64 {
	p.pullBack(dst, p.values(trial))
	return p.Loss(trial)
}

// descend steps until the optimiser stalls, checking what every step promises.
func descend(t *testing.T, o Optimizer, f Objective, x []float64, limit int) (loss float64, steps int) {
	t.Helper()
	last := math.Inf(1)
	for steps = range limit {
		before := slices.Clone(x)
		loss, err := o.Step(x)
		switch {
		case loss != f.Loss(x):
			t.Fatalf("step %d returned %g, but the loss is %g", steps, loss, f.Loss(x))
		case errors.Is(err, ErrStalled) && slices.Equal(x, before):
			return loss, steps
		case err != nil || loss >= last:
			t.Fatalf("step %d went from %g to %g, with error %v", steps, last, loss, err)
		}
		last = loss
	}
	t.Fatalf("no stall in %d steps; the loss is %g", limit, last)
	return last, limit
}
