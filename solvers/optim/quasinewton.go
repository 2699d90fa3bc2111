package optim

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/internal/linalg"
	"github.com/jetpinn/jetpinn/kernels"
)

const (
	// Below parallelLimit, a = bh − 1 is mostly rounding error.
	parallelLimit = 1e-12
	// The scale of H is folded into the matrix before either can overflow.
	scaleLimit = 1e20
)

// QuasiNewtonOptions configures [QuasiNewton].
type QuasiNewtonOptions struct {
	// Restarts is the number of times, in the optimiser's life, that a failed line
	// search is followed by a few tiny gradient steps and a reset of the inverse
	// Hessian. A step that restarts may raise the loss slightly. The default is none.
	Restarts int
}

// QuasiNewton is BFGS or self-scaled Broyden, with a dense inverse Hessian H and a
// strong Wolfe line search. After a step s that changed the gradient by y,
//
//	w = H y        v = s/(y·s) − w/(y·w)
//	H ← [H − w wᵀ/(y·w) + φ (y·w) v vᵀ]/τ + s sᵀ/(y·s)
//
// BFGS has φ = τ = 1. Self-scaled Broyden chooses both at each step; see Urbán,
// Stefanou and Pons, "Unveiling the optimization process of physics informed
// neural networks", arXiv:2405.04230.
type QuasiNewton struct {
	descent descent
	inverse denseInverse
}

// NewBFGS returns an optimiser for f, a function of n parameters. A large H is
// shared among the workers of pool, which may be nil.
func NewBFGS(f Objective, n int, pool *kernels.Pool, options QuasiNewtonOptions) *QuasiNewton {
	q := &QuasiNewton{descent: newDescent(f, n, options.Restarts)}
	h := &q.inverse
	h.matrix = linalg.NewSymmetric[float64](n)
	h.operator = linalg.NewOperator(h.matrix, len(h.pending), pool)
	h.product = make([]float64, n)
	for k := range h.pending {
		h.pending[k].Vector = make([]float64, n)
	}
	h.reset()
	return q
}

// NewSelfScaledBroyden is like [NewBFGS], for the self-scaled Broyden method.
func NewSelfScaledBroyden(f Objective, n int, pool *kernels.Pool, options QuasiNewtonOptions) *QuasiNewton {
	q := NewBFGS(f, n, pool, options)
	q.inverse.selfScaled = true
	return q
}

// Step makes one line search and updates H.
func (q *QuasiNewton) Step(x []float64) (float64, error) { return q.descent.step(x, &q.inverse) }

// Refresh drops the remembered loss and gradient, and keeps H.
func (q *QuasiNewton) Refresh() { q.descent.current = false }

// denseInverse is H = scale · (matrix + Σ pending[:rank]). An update waits until the
// next product with H, so that a step passes over the matrix once.
type denseInverse struct {
	selfScaled bool
	scale      float64
	matrix     *linalg.Symmetric[float64]
	pending    [3]linalg.RankOne
	rank       int

	operator *linalg.Operator[float64]
	product  []float64 // scratch
}

func (h *denseInverse) reset() {
	h.matrix.SetIdentity()
	h.scale, h.rank = 1, 0
}

func (h *denseInverse) firstTrial(repeat float64) float64 { return repeat }

func (h *denseInverse) direct(direction, gradient []float64) {
	h.operator.UpdateMulVec(h.pending[:h.rank], direction, gradient)
	h.rank = 0
	floats.Scale(-h.scale, direction)
	if h.scale > scaleLimit || h.scale < 1/scaleLimit {
		floats.Scale(h.scale, h.matrix.Data())
		h.scale = 1
	}
}

func (h *denseInverse) update(direction, gradient []float64, step secant) {
	h.direct(h.product, gradient)
	w, v, s := h.pending[0].Vector, h.pending[1].Vector, h.pending[2].Vector
	floats.SubTo(w, direction, h.product) // The two are −H g, before and after the step.
	copy(direction, h.product)
	yw := floats.Dot(step.y, w)
	if yw <= 0 || !finite(yw+1/yw) {
		return // Rounding has swamped H along y.
	}
	copy(s, step.s)
	floats.ScaleTo(v, 1/step.ys, s)
	floats.AddScaled(v, -1/yw, w)

	phi, tau := 1.0, 1.0
	if h.selfScaled {
		phi, tau = selfScaling(step.sBs/step.ys, yw/step.ys, len(s))
	}
	for k, weight := range [...]float64{-1 / yw, phi * yw, tau / step.ys} {
		term := &h.pending[k]
		term.Weight = weight / h.scale
		floats.AddScaled(direction, -weight*floats.Dot(term.Vector, gradient), term.Vector)
	}
	floats.Scale(1/tau, direction)
	h.scale /= tau
	h.rank = len(h.pending)
}

// selfScaling returns φ and τ for a matrix of order n, given b = s·H⁻¹s/(y·s)
// and h = y·Hy/(y·s). The names are the paper's.
func selfScaling(b, h float64, n int) (phi, tau float64) {
	a, c := b*h-1, min(1, 1/b)
	if a < parallelLimit || n == 1 {
		return 1, c // H y lies along s, so v vanishes and φ does not matter.
	}
	// This is h (1 − √(a/(1 + a))), without its cancellation where a is large.
	r := min(1, 1/(b*(1+math.Sqrt(a/(1+a)))))
	theta := max((r-1)/a, min(1/r, (1-b)/b))
	sigma := 1 + a*theta
	phi = (1 - theta) / sigma
	m := math.Pow(math.Abs(sigma), 1/float64(1-n))
	if theta <= 0 {
		tau = min(c*m, sigma)
	} else {
		tau = c * min(m, 1/theta)
	}
	if tau <= 0 || !finite(phi+1/tau) {
		return 1, 1 // Rounding has cancelled σ; BFGS is always safe.
	}
	return phi, tau
}
