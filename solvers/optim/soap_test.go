package optim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/jetpinn/jetpinn/kernels"
)

func networkBlocks(widths ...int) (blocks []Block, n int) {
	for i, rows := range widths[1:] {
		blocks = append(blocks, Block{n, rows, widths[i]})
		n = blocks[i].end()
	}
	return blocks, n
}

func drawNormal(dst []float64, size float64, rng *rand.Rand) []float64 {
	for i := range dst {
		dst[i] = size * rng.NormFloat64()
	}
	return dst
}

func blockMatrix(b Block, v []float64) *mat.Dense {
	var m mat.Dense
	biases := b.end() - b.Rows
	m.Augment(mat.NewDense(b.Rows, b.Columns, v[b.Offset:biases]), mat.NewVecDense(b.Rows, v[biases:b.end()]))
	return &m
}

func productOf(factors ...mat.Matrix) *mat.Dense {
	var m mat.Dense
	m.Product(factors...)
	return &m
}

func denseOf(p *panels) *mat.Dense {
	m := mat.NewDense(p.rows, p.columns, nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(p.data[p.index(i, j)]) }, m)
	return m
}

func mustStep(t testing.TB, o Optimizer, x []float64) float64 {
	loss, err := o.Step(x)
	if err != nil {
		t.Fatal(err)
	}
	return loss
}

// plainSOAP is the algorithm in dense float64, with the mean in the original coordinates.
type plainSOAP struct{ l, r, ql, qr, m, v *mat.Dense }

func (p *plainSOAP) direction(g *mat.Dense, step float64, o SOAPOptions) *mat.Dense {
	blend := func(dst, src *mat.Dense, beta float64) {
		dst.Apply(func(i, j int, v float64) float64 { return beta*v + (1-beta)*src.At(i, j) }, dst)
	}
	blend(p.l, productOf(g, g.T()), o.Beta2)
	blend(p.r, productOf(g.T(), g), o.Beta2)
	if step == 0 {
		return p.m
	}
	rotated := productOf(p.ql.T(), g, p.qr)
	rotated.MulElem(rotated, rotated)
	blend(p.m, g, o.Beta1)
	blend(p.v, rotated, o.Beta2)
	n := productOf(p.ql.T(), p.m, p.qr)
	n.Apply(func(i, j int, m float64) float64 {
		return m / (1 - math.Pow(o.Beta1, step)) / (math.Sqrt(p.v.At(i, j)/(1-math.Pow(o.Beta2, step))) + o.Epsilon)
	}, n)
	return productOf(p.ql, n, p.qr.T())
}

func plainPowerIteration(factor, q *mat.Dense) (order []int) {
	quotients := productOf(q.T(), factor, q)
	for i := range q.RawMatrix().Rows {
		order = append(order, i)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(quotients.At(j, j), quotients.At(i, i)) })
	q.PermuteCols(order, false)
	var qr mat.QR
	qr.Factorize(productOf(factor, q))
	qr.QTo(q)
	return order
}

func TestSOAPMatchesTheFormulas(t *testing.T) {
	// Both orientations, and one to three panels. Two gradients give each factor full rank.
	for _, block := range []Block{{0, 4, 3}, {0, 3, 2}, {0, 64, 64}, {0, 70, 49}, {0, 50, 69}, {0, 130, 99}} {
		for _, size := range []float64{1e2, 1e-10} {
			rng, n := rand.New(rand.NewPCG(1, 2)), block.end()
			options := SOAPOptions{Beta1: 0.8, Beta2: 0.9, Epsilon: size / 10, Period: 3}
			gradient := make([]float64, n)
			soap := NewSOAP(slope(gradient), n, []Block{block}, nil, options)
			r, c := block.Rows, block.Columns+1
			plain := plainSOAP{l: mat.NewDense(r, r, nil), r: mat.NewDense(c, c, nil), m: mat.NewDense(r, c, nil), v: mat.NewDense(r, c, nil)}
			for step := range 11 {
				// The growth forces a change of scale.
				drawNormal(gradient, size*math.Pow(1.5, float64(step)), rng)
				x, rate := make([]float64, n), 1/float64(step+1)
				soap.SetRate(rate)
				mustStep(t, soap, x)
				got, want := blockMatrix(block, x), plain.direction(blockMatrix(block, gradient), float64(step), options)
				got.Scale(1/rate, got)
				got.Add(got, want)
				// Rounding in float32, times the factors' condition numbers of up to some hundreds.
				if off := mat.Norm(got, 2); !(off <= 1e-4*mat.Norm(want, 2)) {
					t.Fatalf("%v, size %g, step %d: off by %g in %g", block, size, step, off, mat.Norm(want, 2))
				}
				if step == 0 {
					// The first gradient leaves the bases of its null spaces open.
					layer := soap.task.shares[0][0]
					plain.ql, plain.qr = mat.DenseCopyOf(denseOf(&layer.left.vectors).T()), mat.DenseCopyOf(denseOf(&layer.right.vectors).T())
					if layer.places[1] != 1 {
						plain.ql, plain.qr = plain.qr, plain.ql
					}
				} else if step%options.Period == 0 {
					plain.v.PermuteRows(plainPowerIteration(plain.l, plain.ql), false)
					plain.v.PermuteCols(plainPowerIteration(plain.r, plain.qr), false)
				}
			}
		}
	}
}

func TestSOAPBasesAreEigenvectorsAtAnyRank(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{1, 5, 64, 65, 129} {
		for name, entry := range map[string]func(i, j int) float64{
			"zero":     func(_, _ int) float64 { return 0 },
			"constant": func(_, _ int) float64 { return 1 },
			"one lane": func(_, j int) float64 { return float64(j % n / max(n-1, 1)) },
			"graded":   func(i, _ int) float64 { return rng.NormFloat64() * math.Pow(0.1, float64(i)) },
		} {
			m, _ := newPanels(1, 8, n)
			for k := range 8 * n {
				m[0].data[m[0].index(k/n, k%n)] = float32(scaledNorm / 32 * entry(k/n, k%n))
			}
			basis := newSOAPBasis(n, false, 0.5)
			basis.observe(&m[0])
			for range firstIterations {
				basis.iterate()
			}
			q, factor, tolerance := denseOf(&basis.vectors), denseOf(&basis.factor), float64(n+4)*0x1p-23
			if !mat.EqualApprox(productOf(q, q.T()), identity(n, 1), tolerance) {
				t.Errorf("%s, order %d: the basis is not orthonormal", name, n)
			}
			rotated := productOf(q, factor, q.T())
			for i := range n {
				rotated.Set(i, i, 0)
			}
			if off := mat.Norm(rotated, 2); !(off <= tolerance*mat.Norm(factor, 2)) {
				t.Errorf("%s, order %d: %g of %g is off the diagonal", name, n, off, mat.Norm(factor, 2))
			}
		}
	}
}

func TestSOAPBeatsAdamOnAKroneckerQuadratic(t *testing.T) {
	const steps = 1000
	rng, block := rand.New(rand.NewPCG(5, 6)), Block{0, 12, 15}
	curvature := func(n int) *mat.Dense {
		var qr mat.QR
		var q mat.Dense
		qr.Factorize(mat.NewDense(n, n, drawNormal(make([]float64, n*n), 1, rng)))
		qr.QTo(&q)
		return productOf(&q, mat.NewDiagDense(n, floats.LogSpan(make([]float64, n), 1e-3, 1)), q.T())
	}
	a, b := curvature(block.Rows), curvature(block.Columns+1)
	gradientAt := func(gradient, x []float64) {
		g := productOf(a, blockMatrix(block, x), b)
		for i := range block.Rows {
			copy(gradient[i*block.Columns:], g.RawRowView(i)[:block.Columns])
			gradient[block.Rows*block.Columns+i] = g.At(i, block.Columns)
		}
	}
	start := drawNormal(make([]float64, block.end()), 1, rng)
	f := &function{gradient: gradientAt, loss: func(x []float64) float64 {
		gradient := make([]float64, len(x))
		gradientAt(gradient, x)
		return floats.Dot(gradient, x) / 2
	}}
	train := func(o interface {
		Optimizer
		SetRate(rate float64)
	}, rate float64,
	) float64 {
		x := slices.Clone(start)
		for step := range steps {
			o.SetRate(rate * Schedule{Decay: Cosine}.Factor(float64(step)/steps))
			mustStep(t, o, x)
		}
		return f.Loss(x)
	}
	soap := train(NewSOAP(f, len(start), []Block{block}, nil, SOAPOptions{}), 0.03)
	for _, rate := range []float64{0.01, 0.03, 0.1, 0.3, 1} {
		adam := train(NewAdam(f, len(start), AdamOptions{Beta1: 0.95, Beta2: 0.99, Epsilon: 1e-12}), rate)
		t.Logf("SOAP reached %g, and Adam %g at rate %g", soap, adam, rate)
		if !(soap < adam/1000) {
			t.Fail()
		}
	}
}

func TestSOAPStateStaysNormal(t *testing.T) {
	blocks, n := networkBlocks(2, 5, 1)
	rng, gradient, x := rand.New(rand.NewPCG(7, 8)), make([]float64, n), make([]float64, n)
	soap := NewSOAP(slope(gradient), n, blocks, nil, SOAPOptions{Beta1: 0.5, Beta2: 0.7})
	abnormal := func(v float32) bool { return !finite(float64(v)) || v != 0 && math.Abs(float64(v)) < 0x1p-126 }
	for phase, size := range []float64{0, 1e2, 1e-10, 0, 1e150, 1, 0} {
		for range 1500 {
			drawNormal(gradient[:n-3], size, rng)
			mustStep(t, soap, x)
			for _, l := range soap.task.shares[0] {
				state := slices.Concat(l.arena, l.left.factor.data, l.left.vectors.data, l.right.factor.data, l.right.vectors.data)
				if i := slices.IndexFunc(state, abnormal); i >= 0 {
					t.Fatalf("phase %d: element %d of the state is %g", phase, i, state[i])
				}
			}
		}
		if moved := floats.Norm(x, 2); phase == 0 && moved != 0 || !(moved < 100) {
			t.Fatalf("phase %d ended at %v", phase, x)
		}
	}
}

func TestSOAPLeavesLooseParametersToAdam(t *testing.T) {
	const n = 20
	f, x, want := &bowl{centre: 1}, make([]float64, n), make([]float64, n)
	soap := NewSOAP(f, n, []Block{{12, 2, 2}, {2, 3, 2}}, nil, SOAPOptions{})
	adam := NewAdam(f, n, AdamOptions{Beta1: 0.95, Beta2: 0.99, Epsilon: 1e-12})
	soap.SetRate(0.1)
	adam.SetRate(0.1)
	for range 30 {
		if before := f.Loss(x); mustStep(t, soap, x) != before {
			t.Fatal("the loss is not that from before the update")
		}
		mustStep(t, adam, want)
	}
	for _, i := range []int{0, 1, 11, 18, 19} {
		if math.Abs(x[i]-want[i]) > 1e-14 {
			t.Errorf("parameter %d is %g, want %g", i, x[i], want[i])
		}
	}
}

func TestSOAPIgnoresWorkersAndRefusedSteps(t *testing.T) {
	blocks, n := networkBlocks(3, 20, 20, 20, 1)
	f, x, want := &bowl{}, make([]float64, n+1), make([]float64, n+1)
	shared, alone := NewSOAP(f, n+1, blocks, newPool(t), SOAPOptions{}), NewSOAP(f, n+1, blocks, nil, SOAPOptions{})
	for step := range 25 {
		f.centre = []float64{math.NaN(), math.Inf(1)}[step%2]
		if _, err := shared.Step(x); !errors.Is(err, ErrNotFinite) || !slices.Equal(x, want) {
			t.Fatalf("step %d: the points differ, or the error is wrong: %v", step, err)
		}
		f.centre = 1
		shared.Refresh()
		mustStep(t, shared, x)
		mustStep(t, alone, want)
	}
}

func TestSOAPDoesNotAllocate(t *testing.T) {
	blocks, n := networkBlocks(3, 64, 64, 3)
	soap, x := NewSOAP(&bowl{centre: 1}, n+2, blocks, newPool(t), SOAPOptions{Period: 2}), make([]float64, n+2)
	count := testing.AllocsPerRun(3, func() {
		soap.task.updates = 0
		for range 3 {
			mustStep(t, soap, x)
		}
	})
	if count != 0 {
		t.Errorf("three steps allocate %g times", count)
	}
}

func TestSOAPRefusesBadBlocks(t *testing.T) {
	for _, blocks := range [][]Block{{{-1, 1, 1}}, {{0, 0, 1}}, {{0, 1, -1}}, {{5, 2, 2}}, {{0, 2, 2}, {5, 1, 1}}} {
		t.Run(fmt.Sprint(blocks), func(t *testing.T) {
			defer func() {
				if _, explained := recover().(string); !explained {
					t.Error("no panic with a message")
				}
			}()
			NewSOAP(&bowl{}, 10, blocks, nil, SOAPOptions{})
		})
	}
}

func BenchmarkSOAP(b *testing.B) {
	for _, width := range []int{20, 64, 128} {
		for _, workers := range []int{1, 2} {
			b.Run(fmt.Sprintf("width=%d/workers=%d", width, workers), func(b *testing.B) {
				blocks, n := networkBlocks(3, width, width, width, width, 3)
				rng, pool := rand.New(rand.NewPCG(9, 10)), kernels.NewPool(workers)
				defer pool.Close()
				noise := drawNormal(make([]float64, 2*n), 1, rng)
				f := &function{loss: func([]float64) float64 { return 1 }, gradient: func(dst, _ []float64) { copy(dst, noise[rng.IntN(n):]) }}
				soap, x := NewSOAP(f, n, blocks, pool, SOAPOptions{}), make([]float64, n)
				mustStep(b, soap, x)
				for b.Loop() {
					mustStep(b, soap, x)
				}
			})
		}
	}
}
