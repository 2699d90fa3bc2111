package optim

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestAdamMatchesTheFormulas(t *testing.T) {
	const beta1, beta2, eps = 0.8, 0.99, 0.1
	for _, n := range []int{1, 31, 32, 33, 768, 769, 2000} {
		f := &bowl{centre: 1}
		adam := NewAdam(f, n, AdamOptions{Beta1: beta1, Beta2: beta2, Epsilon: eps})
		x, want, g, m, v := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
		for step := 1.0; step <= 50; step++ {
			rate := 0.1 / step
			f.centre = math.Cos(step)
			f.Gradient(want, g)
			for i := range want {
				m[i] = beta1*m[i] + (1-beta1)*g[i]
				v[i] = beta2*v[i] + (1-beta2)*g[i]*g[i]
				want[i] -= rate * m[i] / (1 - math.Pow(beta1, step)) / (math.Sqrt(v[i]/(1-math.Pow(beta2, step))) + eps)
			}
			before := f.Loss(x)
			adam.SetRate(rate)
			if loss, err := adam.Step(x); err != nil || loss != before || !floats.EqualApprox(x, want, 1e-13) {
				t.Fatalf("%d parameters, step %g: off by %g, loss %g for %g, error %v", n, step, floats.Distance(x, want, 2), loss, before, err)
			}
		}
	}
}

func TestAdamMomentsStayNormal(t *testing.T) {
	gradient := []float64{1, -1, 0}
	f := &function{loss: floats.Sum, gradient: func(dst, _ []float64) { copy(dst, gradient) }}
	adam, x := NewAdam(f, 3, AdamOptions{Beta2: 0.9}), make([]float64, 3)
	abnormal := func(v float64) bool { return !finite(v) || v != 0 && math.Abs(v) < 0x1p-1022 }
	for step := range 8000 {
		if _, err := adam.Step(x); err != nil || slices.ContainsFunc(adam.arena, abnormal) {
			t.Fatalf("step %d: error %v, state %v", step, err, adam.arena)
		}
		clear(gradient)
	}
	if x[2] != 0 {
		t.Errorf("a parameter with no gradient moved to %g", x[2])
	}
}

func TestSchedule(t *testing.T) {
	progress := []float64{-1, 0, 0.25, 0.5, 0.75, 1, 2}
	for schedule, want := range map[Schedule][]float64{
		{}:                                       {1, 1, 1, 1, 1, 1, 1},
		{WarmUp: 1}:                              {0, 0, 0.25, 0.5, 0.75, 1, 1},
		{Decay: Cosine}:                          {1, 1, (2 + math.Sqrt2) / 4, 0.5, (2 - math.Sqrt2) / 4, 0, 0},
		{Decay: Cosine, Final: 0.2, WarmUp: 0.5}: {0, 0, 0.5, 1, 0.6, 0.2, 0.2},
		{Decay: Exponential, Final: 1e-4}:        {1, 1, 0.1, 0.01, 1e-3, 1e-4, 1e-4},
		{Decay: Exponential, WarmUp: 0.5}:        {0, 0, 0.5, 1, 0.1, 0.01, 0.01},
	} {
		for i, p := range progress {
			if got := schedule.Factor(p); math.Abs(got-want[i]) > 1e-15 || math.IsNaN(got) {
				t.Errorf("%+v at %g is %g, want %g", schedule, p, got, want[i])
			}
		}
	}
}

func BenchmarkAdam(b *testing.B) {
	gradient := slices.Repeat([]float64{1}, 40000)
	f := &function{loss: func([]float64) float64 { return 1 }, gradient: func(dst, _ []float64) { copy(dst, gradient) }}
	adam, x := NewAdam(f, len(gradient), AdamOptions{}), make([]float64, len(gradient))
	for b.Loop() {
		if _, err := adam.Step(x); err != nil {
			b.Fatal(err)
		}
	}
}
