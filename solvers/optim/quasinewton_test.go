package optim

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/functions"
)

func TestLineSearchersFindKnownMinima(t *testing.T) {
	for name, c := range map[string]struct {
		f     *function
		start []float64
		want  float64
	}{
		"Beale":                {adapt(functions.Beale{}), []float64{1, 1}, 0},
		"Biggs 4":              {adapt(functions.BiggsEXP4{}), []float64{1, 2, 1, 1}, 0},
		"Box":                  {adapt(functions.Box3D{}), []float64{0, 10, 20}, 0},
		"Brown and Dennis":     {adapt(functions.BrownAndDennis{}), []float64{25, 5, -5, -1}, functions.BrownAndDennis{}.Minima()[0].F},
		"Brown badly scaled":   {adapt(functions.BrownBadlyScaled{}), []float64{1, 1}, 0},
		"Gaussian":             {adapt(functions.Gaussian{}), []float64{0.4, 1, 0}, functions.Gaussian{}.Minima()[0].F},
		"helical valley":       {adapt(functions.HelicalValley{}), []float64{-1, 0, 0}, 0},
		"Powell badly scaled":  {adapt(functions.PowellBadlyScaled{}), []float64{0, 1}, 0},
		"Powell singular":      {adapt(functions.ExtendedPowellSingular{}), []float64{3, -1, 0, 3}, 0},
		"Rosenbrock":           {adapt(functions.ExtendedRosenbrock{}), []float64{-1.2, 1}, 0},
		"Rosenbrock 40":        {adapt(functions.ExtendedRosenbrock{}), make([]float64, 40), 0},
		"variably dimensioned": {adapt(functions.VariablyDimensioned{}), []float64{0.8, 0.6, 0.4, 0.2, 0}, 0},
		"Watson":               {adapt(functions.Watson{}), make([]float64, 6), functions.Watson{}.Minima()[0].F},
		"Wood":                 {adapt(functions.Wood{}), []float64{-3, -1, -3, -1}, 0},
	} {
		for method, o := range lineSearchers(c.f, len(c.start), 0, nil) {
			t.Run(name+"/"+method, func(t *testing.T) {
				if loss, _ := descend(t, o, c.f, slices.Clone(c.start), 3000); math.Abs(loss-c.want) > 1e-9*c.want+1e-20 {
					t.Errorf("the loss is %g, want %g", loss, c.want)
				}
			})
		}
	}
}

// plainUpdate transcribes the published update of h, after the step s = −alpha h g.
func plainUpdate(h *mat.SymDense, s, y, g *mat.VecDense, alpha float64, selfScaled bool) {
	var w, v mat.VecDense
	w.MulVec(h, y)
	ys, yw := mat.Dot(y, s), mat.Dot(y, &w)
	v.ScaleVec(1/ys, s)
	v.AddScaledVec(&v, -1/yw, &w)
	phi, tau := 1.0, 1.0
	if selfScaled {
		hk, b := yw/ys, -alpha*mat.Dot(s, g)/ys
		a := b*hk - 1
		r := min(1, hk*(1-math.Sqrt(math.Abs(a)/(1+a))))
		theta := max((r-1)/a, min(1/r, (1-b)/b))
		sigma := 1 + a*theta
		m, c := math.Pow(math.Abs(sigma), 1/float64(1-s.Len())), min(1, 1/b)
		phi, tau = (1-theta)/sigma, c*min(m, 1/theta)
		if theta <= 0 {
			tau = min(c*m, sigma)
		}
	}
	h.SymRankOne(h, -1/yw, &w)
	h.SymRankOne(h, phi*yw, &v)
	h.ScaleSym(1/tau, h)
	h.SymRankOne(h, 1/ys, s)
}

func identity(n int, scale float64) *mat.SymDense {
	h := mat.NewSymDense(n, nil)
	h.CopySym(mat.NewDiagDense(n, slices.Repeat([]float64{scale}, n)))
	return h
}

// follow checks that each step of o meets the strong Wolfe conditions and lies along
// −H g, where update returns the H that follows a step.
func follow(t *testing.T, o Optimizer, f Objective, n int, update func(s, y, g *mat.VecDense, alpha float64) *mat.SymDense) {
	t.Helper()
	rng, x, h := rand.New(rand.NewPCG(1, 1)), make([]float64, n), identity(n, 1)
	for i := range x {
		x[i] = rng.Float64()
	}
	for step := range 20 {
		var s, y, hg mat.VecDense
		g, next, before := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil), slices.Clone(x)
		loss := f.Gradient(x, g.RawVector().Data)
		if step%7 == 6 {
			o.Refresh()
		}
		if _, err := o.Step(x); err != nil {
			t.Fatal(err)
		}
		s.SubVec(mat.NewVecDense(n, x), mat.NewVecDense(n, before))
		gain, slope := loss-f.Gradient(x, next.RawVector().Data), -mat.Dot(&s, g)
		if gain < 1e-4*slope || math.Abs(mat.Dot(&s, next)) > 0.9*slope {
			t.Fatalf("order %d: step %d breaks the Wolfe conditions", n, step)
		}
		hg.MulVec(h, g)
		alpha := slope / mat.Dot(&hg, g)
		hg.AddScaledVec(&s, alpha, &hg)
		if miss := hg.Norm(2) / s.Norm(2); miss > 1e-8 {
			t.Fatalf("order %d: step %d is off its direction by %g", n, step, miss)
		}
		y.SubVec(next, g)
		h = update(&s, &y, g, alpha)
	}
}

func TestDenseUpdatesMatchTheFormulas(t *testing.T) {
	f, pool := adapt(functions.ExtendedRosenbrock{}), newPool(t)
	for _, n := range []int{10, 33, 400} {
		for _, name := range []string{"bfgs", "broyden"} {
			o, h := lineSearchers(f, n, 0, pool)[name].(*QuasiNewton), identity(n, 1)
			// The same H, split so that its scale must be folded into the matrix.
			o.inverse.scale = 2 * scaleLimit
			floats.Scale(1/o.inverse.scale, o.inverse.matrix.Data())
			follow(t, o, f, n, func(s, y, g *mat.VecDense, alpha float64) *mat.SymDense {
				plainUpdate(h, s, y, g, alpha, name == "broyden")
				return h
			})
		}
	}
}

func TestLBFGSMatchesBFGSOnItsHistory(t *testing.T) {
	const n, kept = 12, 4
	f := adapt(functions.ExtendedRosenbrock{})
	var pairs [][2]*mat.VecDense
	follow(t, NewLBFGS(f, n, LBFGSOptions{History: kept}), f, n, func(s, y, _ *mat.VecDense, _ float64) *mat.SymDense {
		pairs = append(pairs, [2]*mat.VecDense{s, y})
		h := identity(n, mat.Dot(s, y)/mat.Dot(y, y))
		for _, pair := range pairs[max(0, len(pairs)-kept):] {
			plainUpdate(h, pair[0], pair[1], nil, 0, false)
		}
		return h
	})
}

func TestRestartRecoversFromASpoiltHessian(t *testing.T) {
	f, x := &bowl{centre: 1}, []float64{2, 3, 4, 5}
	q := NewBFGS(f, len(x), nil, QuasiNewtonOptions{Restarts: 1})
	for _, want := range []error{nil, ErrStalled} {
		q.inverse.scale = 1e-100 // No step along this H moves x.
		q.Refresh()
		before := f.Loss(x)
		if loss, err := q.Step(x); !errors.Is(err, want) || (loss < before) != (want == nil) {
			t.Errorf("the loss went from %g to %g with error %v, want %v", before, loss, err, want)
		}
	}
}

func TestFailedRestartsLeaveThePointAlone(t *testing.T) {
	flat := &function{
		loss:     func([]float64) float64 { return 1 },
		gradient: func(gradient, x []float64) { copy(gradient, x) },
	}
	for name, o := range lineSearchers(flat, 2, 3, nil) {
		if _, steps := descend(t, o, flat, []float64{1, 2}, 5); steps != 0 {
			t.Errorf("%s took %d steps on a flat loss", name, steps)
		}
	}
}
