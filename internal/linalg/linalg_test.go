package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/jetpinn/jetpinn/kernels"
)

// orders lie on both sides of the edges of groups, strips, panels, bands and depths.
var orders = []int{1, 2, 5, 6, 7, 9, 31, 32, 33, 63, 64, 65, 97, 128, 129, 193, 260, 391}

func epsilon[T kernels.Float]() float64 {
	if kernels.Lanes[T]() == kernels.Lanes[float32]() {
		return 0x1p-23
	}
	return 0x1p-52
}

func newPool(t testing.TB, threads int) *kernels.Pool {
	pool := kernels.NewPool(threads)
	t.Cleanup(pool.Close)
	return pool
}

// normal returns random numbers that both element types hold exactly.
func normal(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = float64(float32(rng.NormFloat64()))
	}
	return v
}

// conditioned returns a matrix whose eigenvalues fall geometrically from 1 to smallest.
func conditioned[T kernels.Float](rng *rand.Rand, n int, smallest float64) *Symmetric[T] {
	m := mat.NewSymDense(n, nil)
	for i := range n {
		m.SetSym(i, i, math.Pow(smallest, float64(i)/float64(n)))
	}
	for range 8 { // Reflections H m H mix the axes and keep the eigenvalues.
		v, w := mat.NewVecDense(n, normal(rng, n)), mat.NewVecDense(n, nil)
		v.ScaleVec(1/v.Norm(2), v)
		w.MulVec(m, v)
		m.RankTwo(m, -2, v, w)
		m.SymRankOne(m, 4*mat.Dot(v, w), v)
	}
	a := NewSymmetric[T](n)
	for j := range n {
		_, height := a.columns(j / kernels.Lanes[T]())
		for i := range height {
			*a.element(i, j) = T(m.At(i, j))
		}
	}
	return a
}

func dense[T kernels.Float](a *Symmetric[T]) *mat.SymDense {
	m := mat.NewSymDense(a.n, nil)
	for i := range a.n {
		for j := range i + 1 {
			m.SetSym(i, j, float64(a.At(i, j)))
		}
	}
	return m
}

// checkStorage compares every stored element, padding included, with want.
func checkStorage[T kernels.Float](t *testing.T, a *Symmetric[T], want *mat.SymDense, tolerance float64) {
	t.Helper()
	lanes := kernels.Lanes[T]()
	for p := range a.count() {
		for e, got := range a.panel(p) {
			i, j := e/lanes, p*lanes+e%lanes
			ok := got == 0
			if j < a.n {
				ok = got == a.At(j, i) && math.Abs(float64(got)-want.At(i, j)) <= tolerance
			}
			if !ok {
				t.Fatalf("order %d: element (%d, %d) is wrong: %g", a.n, i, j, got)
			}
		}
	}
}

// jacobian returns a random tile that holds NaN outside spans, and the same as a matrix with zeros there.
func jacobian[T kernels.Float](rng *rand.Rand, n, channels int, spans []Span) (*Batch[T], *mat.Dense) {
	lanes := kernels.Lanes[T]()
	j := kernels.Tile[T]{Rows: n, Channels: channels, Stride: (n + 1) * lanes}
	j.Data = kernels.Alloc[T](channels * j.Stride)
	for i := range j.Data {
		j.Data[i] = T(math.NaN())
	}
	m := mat.NewDense(n, channels*lanes, nil)
	for _, span := range spans {
		for i := span.From; i < span.To; i++ {
			m.SetRow(i, normal(rng, channels*lanes))
			for c := range channels {
				kernels.Convert(j.Data[c*j.Stride+i*lanes:], m.RawRowView(i)[c*lanes:][:lanes])
			}
		}
	}
	return &Batch[T]{j, spans}, m
}

func TestAddGram(t *testing.T) {
	t.Run("float32", testAddGram[float32])
	t.Run("float64", testAddGram[float64])
}

func testAddGram[T kernels.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range orders {
		a, want := NewSymmetric[T](n), mat.NewSymDense(n, nil)
		if got := int64(len(a.Data()) / kernels.Lanes[T]() * kernels.RowBytes); got != Bytes[T](n) {
			t.Errorf("order %d takes %d bytes, but Bytes says %d", n, got, Bytes[T](n))
		}
		terms, batches := 0, []*Batch[T](nil)
		for _, channels := range []int{8, 1, 3, 13} {
			spans := []Span{{0, n}}
			if terms > 0 {
				cuts := []int{rng.IntN(n + 1), rng.IntN(n + 1), rng.IntN(n + 1), rng.IntN(n + 1), rng.IntN(n + 1)}
				slices.Sort(cuts)
				spans = []Span{{cuts[0], cuts[1]}, {cuts[2], cuts[3]}, {cuts[3], cuts[4]}}
			}
			j, m := jacobian[T](rng, n, channels, spans)
			a.AddGram(j)
			batches = append(batches, j)
			want.SymRankK(want, 1, m)
			terms += channels * kernels.Lanes[T]()
			// Rounding errors add like a random walk, in a sum whose size is about terms.
			if !mat.EqualApprox(dense(a), want, epsilon[T]()*math.Pow(float64(terms), 1.5)) {
				t.Fatalf("order %d: the sum is wrong after %d channels", n, channels)
			}
		}
		together := NewSymmetric[T](n)
		shared := NewSharedGram(together, newPool(t, 3))
		shared.Add(batches, true)
		shared.Add(batches[:1], true)
		if shared.Add(batches[1:], false); !mat.EqualApprox(dense(together), want, epsilon[T]()*math.Pow(float64(terms), 1.5)) {
			t.Errorf("order %d: the workers' shared sum is wrong", n)
		}
		diagonal := make([]float64, n)
		a.Diagonal(diagonal)
		for i, got := range diagonal {
			if got != float64(a.At(i, i)) {
				t.Fatalf("order %d: diagonal element %d is %g, want %g", n, i, got, a.At(i, i))
			}
		}
		a.SetIdentity()
		if !mat.Equal(dense(a), mat.NewDiagDense(n, slices.Repeat([]float64{1}, n))) {
			t.Errorf("order %d: SetIdentity left another matrix", n)
		}
	}
}

func TestOperator(t *testing.T) {
	t.Run("float32", testOperator[float32])
	t.Run("float64", testOperator[float64])
}

func testOperator[T kernels.Float](t *testing.T) {
	rng, pool := rand.New(rand.NewPCG(2, 2)), newPool(t, 3)
	for _, n := range append(slices.Clone(orders), 650) {
		a := conditioned[T](rng, n, 0.1)
		operator, want := NewOperator(a, 3, pool), dense(a)
		for _, rank := range []int{3, 0, 1, 2} {
			terms := make([]RankOne, rank)
			for k := range terms {
				terms[k] = RankOne{Weight: rng.NormFloat64(), Vector: normal(rng, n)}
				want.SymRankOne(want, terms[k].Weight, mat.NewVecDense(n, terms[k].Vector))
			}
			x, got, product := normal(rng, n), normal(rng, n), mat.NewVecDense(n, nil)
			operator.UpdateMulVec(terms, got, x)
			largest := max(mat.Max(want), -mat.Min(want), 1)
			checkStorage(t, a, want, 16*epsilon[T]()*largest)
			product.MulVec(dense(a), mat.NewVecDense(n, x))
			miss := floats.Distance(got, product.RawVector().Data, 2)
			if bound := float64(n) * epsilon[T]() * mat.Norm(want, 2) * floats.Norm(x, 2); miss > bound || math.IsNaN(miss) {
				t.Errorf("order %d, rank %d: the product is off by %g, over %g", n, rank, miss, bound)
			}
		}
	}
}

func TestCholeskyIsBackwardStable(t *testing.T) {
	t.Run("float32", testCholesky[float32])
	t.Run("float64", testCholesky[float64])
}

func testCholesky[T kernels.Float](t *testing.T) {
	rng, eps := rand.New(rand.NewPCG(3, 3)), epsilon[T]()
	pools := []*kernels.Pool{newPool(t, 2), newPool(t, 5)}
	for _, n := range orders {
		for _, smallest := range []float64{0.1, eps * eps} {
			a, shift := conditioned[T](rng, n, smallest), make([]float64, n)
			before, m := slices.Clone(a.Data()), dense(a)
			for i := range shift {
				shift[i] = (4 + 4*rng.Float64()) * eps
				m.SetSym(i, i, m.At(i, i)+shift[i])
			}
			c := NewCholesky[T](n, nil)
			if !c.Factor(a, shift) || !slices.Equal(a.Data(), before) {
				t.Fatalf("order %d, smallest %g: Factor failed, or changed its operand", n, smallest)
			}
			// A right-hand side in the range of m has a small solution, which exposes an unstable solve.
			b, x, back := mat.NewVecDense(n, nil), make([]float64, n), mat.NewVecDense(n, nil)
			b.MulVec(m, mat.NewVecDense(n, normal(rng, n)))
			c.Solve(x, b.RawVector().Data)
			back.MulVec(m, mat.NewVecDense(n, x))
			miss := floats.Distance(back.RawVector().Data, b.RawVector().Data, 2) / floats.Norm(x, 2)
			if bound := (4 + math.Sqrt(float64(n))) * eps; miss > bound || math.IsNaN(miss) {
				t.Errorf("order %d, smallest %g: backward error %g, over %g", n, smallest, miss, bound)
			}
			for _, pool := range pools {
				shared := NewCholesky[T](n, pool)
				if !shared.Factor(a, shift) || !slices.Equal(shared.u.data, c.u.data) {
					t.Errorf("order %d: %d workers give other bits than one", n, pool.Workers())
				}
			}
		}
	}
}

// This order is large enough for three workers to share a solve.
func TestSharedSolve(t *testing.T) {
	const n = 3*panelsPerSolver*32 + 5
	rng, a := rand.New(rand.NewPCG(7, 7)), NewSymmetric[float64](n)
	j, m := jacobian[float64](rng, n, 1, []Span{{0, n}})
	a.AddGram(j)
	b, solutions := normal(rng, n), [2][]float64{}
	for i, pool := range []*kernels.Pool{nil, newPool(t, 3)} {
		c := NewCholesky[float64](n, pool)
		if !c.Factor(a, slices.Repeat([]float64{100}, n)) {
			t.Fatal("the matrix is positive definite")
		}
		solutions[i] = slices.Clone(b)
		c.Solve(solutions[i], solutions[i])
	}
	var projected, product mat.VecDense
	x := mat.NewVecDense(n, solutions[1])
	projected.MulVec(m.T(), x)
	product.MulVec(m, &projected)
	if product.AddScaledVec(&product, 100, x); !floats.EqualApprox(product.RawVector().Data, b, n*epsilon[float64]()) {
		t.Error("the solution is wrong")
	}
	if !slices.Equal(solutions[0], solutions[1]) {
		t.Error("the bits depend on the number of workers")
	}
}

func TestCholeskyFailsAndRecovers(t *testing.T) {
	const n = 300
	rng := rand.New(rand.NewPCG(4, 4))
	a, b := conditioned[float64](rng, n, 0.1), normal(rng, n)
	var reference mat.Cholesky
	var want mat.VecDense
	if !reference.Factorize(dense(a)) || reference.SolveVecTo(&want, mat.NewVecDense(n, b)) != nil {
		t.Fatal("gonum cannot solve the system")
	}
	for _, threads := range []int{1, 2, 3} {
		c, shift := NewCholesky[float64](n, newPool(t, threads)), make([]float64, n)
		for _, i := range []int{0, 31, 32, 150, n - 1} {
			for _, bad := range []float64{-2, math.NaN(), math.Inf(1)} {
				shift[i] = bad
				if c.Factor(a, shift) {
					t.Errorf("a shift of %g at %d was accepted", bad, i)
				}
				shift[i] = 0
			}
			kept := a.At(i/2, i)
			*a.element(i/2, i) = math.NaN()
			if c.Factor(a, shift) {
				t.Errorf("NaN at (%d, %d) was accepted", i/2, i)
			}
			*a.element(i/2, i) = kept
		}
		if !c.Factor(a, shift) {
			t.Fatal("Factor fails after a failure")
		}
		x := slices.Clone(b)
		c.Solve(x, x)
		if !floats.EqualApprox(x, want.RawVector().Data, 10*n*epsilon[float64]()) {
			t.Errorf("%d workers: the solution differs from gonum's", threads)
		}
	}
}

// operations returns each operation on a matrix of order n, with its floating-point operations.
func operations(n int, pool *kernels.Pool) []operation {
	rng, spans, size := rand.New(rand.NewPCG(5, 5)), []Span{{0, n}}, float64(n)
	j, _ := jacobian[float64](rng, n, 8, spans)
	a, x, dst := NewSymmetric[float64](n), normal(rng, n), make([]float64, n)
	c, operator, shift := NewCholesky[float64](n, pool), NewOperator(a, 3, pool), slices.Repeat([]float64{1e3}, n)
	a.AddGram(j)
	c.Factor(a, shift)
	terms := []RankOne{{1, x}, {-1, x}, {1e-9, x}}
	return []operation{
		{"AddGram", 256 * size * size, func() { a.AddGram(j) }},
		{"Factor", size * size * size / 3, func() { c.Factor(a, shift) }},
		{"Solve", 2 * size * size, func() { c.Solve(dst, x) }},
		{"UpdateMulVec", 5 * size * size, func() { operator.UpdateMulVec(terms, dst, x) }},
	}
}

type operation struct {
	name  string
	flops float64
	do    func()
}

func TestNothingAllocates(t *testing.T) {
	for _, op := range operations(400, newPool(t, 2)) {
		if count := testing.AllocsPerRun(3, op.do); count != 0 {
			t.Errorf("%s allocates %g times", op.name, count)
		}
	}
}

func BenchmarkOperations(b *testing.B) {
	pool := newPool(b, 0)
	for _, n := range []int{150, 543, 1500} {
		for _, op := range operations(n, pool) {
			b.Run(fmt.Sprint(op.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					op.do()
				}
				b.ReportMetric(op.flops*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
