package loss

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/jetpinn/jetpinn/diff"
)

// dense is what an objective must give, from its whole Jacobian.
type dense struct {
	x, trial, weights, shift []float64
	residuals                [][]float64 // at x, by brute force
	meanSquares              []float64
	loss, trialLoss          float64
	jtr, projected, diagonal []float64
	solved                   []float64 // (JᵀJ + diag(shift))⁻¹ x
}

func allResiduals(o Objective, terms int, x []float64) (columns [][]float64) {
	for term := range terms {
		for _, column := range o.Residuals(x, term) {
			columns = append(columns, slices.Clone(column))
		}
	}
	return columns
}

// newDense takes the Jacobian by differences of Residuals, which check compares with brute force.
func newDense(t *testing.T, terms []testTerm) *dense {
	random := seeded(1)
	d := &dense{x: uniform(random, size), trial: uniform(random, size), shift: uniform(random, size)}
	floats.AddConst(1.5, d.shift)
	for _, term := range terms {
		columns := make([][]float64, len(term.texts))
		for _, at := range term.samples {
			for i, value := range term.values(newSolution(d.x), at) {
				columns[i] = append(columns[i], value)
			}
		}
		for _, column := range columns {
			d.residuals, d.weights = append(d.residuals, column), append(d.weights, 0.2+2*random.Float64())
			d.meanSquares = append(d.meanSquares, floats.Dot(column, column)/float64(max(1, len(column))))
		}
	}
	d.loss = floats.Dot(d.weights, d.meanSquares)

	plain, rows := newObjective[float64](t, testGraph(hidden), 1, terms...), len(slices.Concat(d.residuals...))
	weighted := func(r, x []float64) {
		for i, column := range allResiduals(plain, len(terms), x) {
			floats.ScaleTo(r[:len(column)], math.Sqrt(d.weights[i]/float64(len(column))), column)
			r = r[len(column):]
		}
	}
	jacobian, r := mat.NewDense(rows, size, nil), make([]float64, rows)
	fd.Jacobian(jacobian, weighted, d.x, &fd.JacobianSettings{Formula: fd.Central})
	project := func(at []float64) []float64 {
		var product mat.VecDense
		weighted(r, at)
		product.MulVec(jacobian.T(), mat.NewVecDense(rows, r))
		return product.RawVector().Data
	}
	d.jtr, d.projected = project(d.x), project(d.trial)
	d.trialLoss = floats.Dot(r, r)

	var gram mat.Dense
	gram.Mul(jacobian.T(), jacobian)
	for i, shift := range d.shift {
		d.diagonal = append(d.diagonal, gram.At(i, i))
		gram.Set(i, i, gram.At(i, i)+shift)
	}
	var solved mat.VecDense
	if err := solved.SolveVec(&gram, mat.NewVecDense(size, d.x)); err != nil {
		t.Fatal(err)
	}
	d.solved = solved.RawVector().Data
	return d
}

func (d *dense) check(t *testing.T, o Objective, terms int, tolerance float64) {
	t.Helper()
	near := func(what string, got, want []float64) {
		t.Helper()
		wantNear(t, what, got, want, tolerance)
	}
	o.SetWeights(d.weights)
	for i, column := range allResiduals(o, terms, d.x) {
		near(fmt.Sprint("residual ", i), column, d.residuals[i])
	}
	got, diagonal := slices.Repeat([]float64{7}, size), make([]float64, size)
	o.Linearize(d.trial, got, diagonal) // must leave nothing behind
	losses := []float64{o.Loss(d.x), o.Gradient(d.x, got)}
	near("MeanSquares", o.MeanSquares(), d.meanSquares)
	floats.Scale(0.5, got)
	near("half the gradient", got, d.jtr)

	losses = append(losses, o.Linearize(d.x, got, diagonal))
	near("Jᵀr", got, d.jtr)
	near("the diagonal of JᵀJ", diagonal, d.diagonal)

	losses = append(losses, o.Project(d.x, d.trial, got))
	near("Project", got, d.projected)
	near("the losses", losses, []float64{d.loss, d.loss, d.loss, d.trialLoss})

	if o.Factor(slices.Repeat([]float64{-1e3}, size)) || !o.Factor(d.shift) {
		t.Fatal("Factor is wrong about which matrix is positive definite")
	}
	o.Solve(got, d.x)
	near("Solve", got, d.solved)
}

// checkTerms holds both precisions on one to three workers to the dense reference.
// In float64 the tolerance is that of the reference's differences.
func checkTerms(t *testing.T, terms ...testTerm) {
	d := newDense(t, terms)
	for workers := 1; workers <= 3; workers++ {
		if testing.Short() && workers != 2 {
			continue
		}
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) {
			d.check(t, newObjective[float64](t, testGraph(hidden), workers, terms...), len(terms), 1e-8)
			d.check(t, newObjective[float32](t, testGraph(hidden), workers, terms...), len(terms), 1e-5)
		})
	}
}

func TestPointwiseTerms(t *testing.T) {
	// A tile has 32 or 64 points. 300 fill the Jacobian's buffer, and 1,100 the staging of points.
	counts := []int{0, 1, 31, 32, 33, 63, 64, 65, 300, 1100}
	if testing.Short() {
		counts = []int{0, 65}
	}
	for _, n := range counts {
		t.Run(fmt.Sprint(n, " points"), func(t *testing.T) {
			checkTerms(t, flow.on(n, 0), observed.on(0, 0), observed.on(n/2+1, 0), prior.on(1, 0), untrained.on(2, 0))
		})
	}
}

// The small matrices here are shared, as large ones are, and so are filled in several rounds.
func TestSharedGram(t *testing.T) {
	defer func(limit int64) { copiedBytes = limit }(copiedBytes)
	copiedBytes = 0
	checkTerms(t, flow.on(300, 0), observed.on(0, 0), filteredFlow.on(23, 3), observed.on(40, 0), prior.on(1, 0), untrained.on(2, 0))
	TestStepsRepeatAndAllocateNothing(t)
}

func TestGroupedTerms(t *testing.T) {
	cases := [][2]int{
		{1, 70}, {3, 1}, {3, 21}, {3, 130}, {5, 6}, {5, 7}, {5, 77}, {25, 0}, {25, 4}, {25, 5}, {25, 6}, {25, 161},
		{49, 5}, {81, 3}, {125, 1}, {125, 35}, {1000, 3},
	}
	if testing.Short() {
		cases = [][2]int{{3, 23}, {25, 6}, {260, 2}}
	}
	for _, c := range cases {
		group, n := c[0], c[1]
		t.Run(fmt.Sprint(n, " groups of ", group), func(t *testing.T) {
			// Terms with the same weights share the Jacobian's buffer, whether or not they are grouped.
			checkTerms(t, filteredFlow.on(n, group), flow.on(3, 0), filteredFlow.on(2, 5), growth.on(n, group), prior.on(2, group))
		})
	}
}

func TestFilterTendsToThePlainResidual(t *testing.T) {
	x := uniform(seeded(2), size)
	for _, e := range []equations{filteredFlow, growth} {
		term := e.on(4, 0)
		term.texts = []string{strings.ReplaceAll(e.texts[0], "bar", "")}
		want := newObjective[float64](t, testGraph(hidden), 1, term).Residuals(x, 0)[0]

		offsets, weights := diff.Stencil{Kind: diff.Gaussian, Points: 5, Width: 1}.Taps(2)
		term.equations, term.group = e, len(weights)
		distance := func(spacing float64) float64 {
			for i := range term.samples {
				term.samples[i].taps = nil
				for j, offset := range offsets {
					term.samples[i].taps = append(term.samples[i].taps, tap{spacing * offset[0], spacing * offset[1], weights[j]})
				}
			}
			return floats.Distance(newObjective[float64](t, testGraph(hidden), 1, term).Residuals(x, 0)[0], want, 2)
		}
		// A centred stencil's error is of the second order.
		if coarse, fine, none := distance(1e-2), distance(1e-3), distance(0); !(math.Abs(coarse/fine-100) < 1 && none < 1e-14) {
			t.Errorf("%s is %v, %v and %v from the plain residual", e.texts[0], coarse, fine, none)
		}
	}
}

func TestNewPointsAndSiblings(t *testing.T) {
	first, second := []testTerm{flow.on(70, 0), growth.on(9, 5)}, []testTerm{flow.on(5, 0), growth.on(20, 5)}
	wantFirst, wantSecond := newDense(t, first), newDense(t, second)
	o := newObjective[float64](t, testGraph(hidden), 2, first...)
	sibling := o.Sibling()
	if loss := sibling.Loss(wantFirst.x); loss != 0 {
		t.Errorf("with no points the loss is %v", loss)
	}
	for i, term := range second {
		sibling.SetPoints(i, term.columns())
	}
	wantSecond.check(t, sibling, 2, 1e-8)
	wantFirst.check(t, o, 2, 1e-8)
	for i, term := range second {
		o.SetPoints(i, term.columns())
	}
	// New points keep the weights.
	wantNear(t, "the loss", []float64{o.Loss(wantSecond.x)}, []float64{wantSecond.loss}, 1e-8)
	wantSecond.check(t, o, 2, 1e-8)
}

// evaluations calls every method of a step, and returns all that they give in one slice, which it reuses.
func evaluations(o Objective, n int) func() []float64 {
	x, trial, shift, results := uniform(seeded(3), n), uniform(seeded(4), n), slices.Repeat([]float64{100}, n), make([]float64, 5*n+4)
	return func() []float64 {
		part := func(i int) []float64 { return results[i*n:][:n] }
		losses := [4]float64{o.Loss(x), o.Gradient(x, part(0)), o.Linearize(x, part(1), part(2)), o.Project(x, trial, part(3))}
		o.Factor(shift)
		o.Solve(part(4), x)
		copy(results[5*n:], losses[:])
		return results
	}
}

func TestStepsRepeatAndAllocateNothing(t *testing.T) {
	terms, graph := []testTerm{flow.on(150, 0), growth.on(7, 25), observed.on(40, 0)}, testGraph(7)
	for _, workers := range []int{1, 3} {
		o := newObjective[float32](t, graph, workers, terms...)
		evaluate, columns := evaluations(o, graph.Size()), terms[1].columns()
		want := slices.Clone(evaluate())
		if n := testing.AllocsPerRun(2, func() { o.SetPoints(1, columns); evaluate() }); n != 0 {
			t.Errorf("a step on %d workers allocates %v times", workers, n)
		}
		if again := evaluations(newObjective[float32](t, graph, workers, terms...), graph.Size()); !slices.Equal(evaluate(), want) || !slices.Equal(again(), want) {
			t.Errorf("%d workers do not give the same bits twice", workers)
		}
	}
}

// A gradient this long is summed by the workers together.
func TestLongGradient(t *testing.T) {
	graph := testGraph(400)
	x := uniform(seeded(5), graph.Size())
	var gradients [2][]float64
	var work [2]float64
	for i, workers := range []int{1, 3} {
		o := newObjective[float64](t, graph, workers, flow.on(70, 0))
		gradients[i] = slices.Clone(x)
		o.Gradient(x, gradients[i])
		work[i] = o.TakeWork()
	}
	wantNear(t, "the gradient on three workers", gradients[1], gradients[0], 1e-14)
	if work[0] != work[1] || work[0] <= 0 {
		t.Errorf("the work on one and on three workers is %v", work)
	}
}
