package optim

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/kernels"
)

func newPool(t testing.TB) *kernels.Pool {
	pool := kernels.NewPool(2)
	t.Cleanup(pool.Close)
	return pool
}

func lineSearchers(f Objective, n, restarts int, pool *kernels.Pool) map[string]Optimizer {
	return map[string]Optimizer{
		"bfgs":    NewBFGS(f, n, pool, QuasiNewtonOptions{Restarts: restarts}),
		"broyden": NewSelfScaledBroyden(f, n, pool, QuasiNewtonOptions{Restarts: restarts}),
		"lbfgs":   NewLBFGS(f, n, LBFGSOptions{Restarts: restarts}),
	}
}

func descenders(f LeastSquares, n int, pool *kernels.Pool) map[string]Optimizer {
	all := lineSearchers(f, n, 0, pool)
	all["lm"] = NewLevenbergMarquardt(f, n, LMOptions{})
	return all
}

func optimizers(f LeastSquares, n int, pool *kernels.Pool) map[string]Optimizer {
	all := descenders(f, n, pool)
	all["adam"] = NewAdam(f, n, AdamOptions{})
	return all
}

func TestStepsDoNotAllocate(t *testing.T) {
	const n = 400
	for name, o := range optimizers(&bowl{centre: 1}, n, newPool(t)) {
		x := make([]float64, n)
		count := testing.AllocsPerRun(5, func() {
			x[0]++ // or it could reach the minimum, and stall
			o.Refresh()
			if _, err := o.Step(x); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
		if count != 0 {
			t.Errorf("%s allocates %g times a step", name, count)
		}
	}
}

func TestNotFiniteStartLeavesNoTrace(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		f := &bowl{}
		fresh := optimizers(f, 2, nil)
		for name, o := range optimizers(f, 2, nil) {
			f.centre = bad
			x, want := []float64{1, 2}, []float64{1, 2}
			if _, err := o.Step(x); !errors.Is(err, ErrNotFinite) || !slices.Equal(x, want) {
				t.Errorf("%s went to %v with error %v", name, x, err)
			}
			f.centre = 3
			_, err := o.Step(x)
			_, freshErr := fresh[name].Step(want)
			if err != nil || freshErr != nil || !slices.Equal(x, want) {
				t.Errorf("%s then went to %v, not %v, with errors %v and %v", name, x, want, err, freshErr)
			}
		}
	}
}

func TestStallAtMinimumThenRefresh(t *testing.T) {
	f := &bowl{}
	for name, o := range descenders(f, 5, nil) {
		x := make([]float64, 5)
		for _, f.centre = range []float64{0, 1, -2} {
			o.Refresh()
			if loss, _ := descend(t, o, f, x, 200); loss > 1e-25 {
				t.Errorf("%s stalled at %g on the way to %g", name, loss, f.centre)
			}
		}
	}
}

func TestNotFiniteTrialsAreRefused(t *testing.T) {
	// The first full step of every method leaves the logarithm's domain.
	f := &residuals{count: 1, at: func(r, x []float64) { r[0] = math.Log(100 * x[0]) }}
	all := descenders(f, 1, nil)
	all["plain lm"] = NewLevenbergMarquardt(f, 1, LMOptions{Corrections: -1})
	for name, o := range all {
		x := []float64{0.5}
		descend(t, o, f, x, 200)
		if math.Abs(x[0]-0.01) > 1e-8 {
			t.Errorf("%s ended at %g, want 0.01", name, x[0])
		}
	}
}

func TestSquareRoot(t *testing.T) {
	f := &bowl{centre: 1}
	root, x, got := SquareRoot(f), []float64{3, -1, 2}, make([]float64, 3)
	if loss := root.Gradient(x, got); loss != math.Sqrt(15) {
		t.Errorf("the loss is %g, want √15", loss)
	}
	if want := fd.Gradient(nil, root.Loss, x, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("the gradient is %v, want %v", got, want)
	}
	if loss := root.Gradient([]float64{1, 1, 1}, got); loss != 0 || floats.Norm(got, 1) != 0 {
		t.Errorf("at the minimum, the loss is %g and the gradient %v", loss, got)
	}
	for name, o := range lineSearchers(root, 3, 0, nil) {
		if loss, _ := descend(t, o, root, slices.Clone(x), 500); loss > 1e-12 {
			t.Errorf("%s stalled at %g", name, loss)
		}
	}
}
