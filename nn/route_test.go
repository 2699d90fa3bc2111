package nn

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

func TestPackedPlans(t *testing.T) {
	// A row holds 32 or 64 units, and an mlp's second layer is one wider than its first.
	forEachGraph(t, []int{1, 7, 31, 32, 33, 63, 64, 65, 3, 97, 129}, func(t *testing.T, g *Graph, tuned bool, r relation) {
		window, points := &Window{Graph: *g, Weights: randomWeights(g, seeded(1))}, uniform(seeded(2), 3*slices.Max(packedPoints))
		want := r.values(fieldsAt(g, tuned, window.Weights, points))
		checkPacked[float64](t, window, r, points, want, 1e-11)
		checkPacked[float32](t, window, r, points, want, 2e-4)
	})
}

// checkPacked compares each packed plan, however costly, with a tile, and with the values wanted at the first point.
func checkPacked[T kernels.Float](t *testing.T, window *Window, r relation, points, want []float64, tolerance float64) {
	g, exprs := frozen(window, parse(r.texts...))
	lanes, weights := kernels.Lanes[T](), converted[T](window.Weights)
	evaluate := func(plan *Plan[T], weights []T, n int) (results []T) {
		bound := (&route[T]{plan: plan, weights: weights}).bind(3)
		for _, at := range [][]T{slices.Repeat([]T{T(math.NaN())}, len(points)), converted[T](points)} { // The NaNs must leave no trace.
			for axis := range 3 {
				gather(bound.coordinates[axis*lanes:][:n], at[axis:], 3)
			}
			bound.run(n)
		}
		results = make([]T, n*len(exprs))
		for i := range exprs {
			scatter(results[i:], len(exprs), bound.values[i*lanes:][:n], false)
		}
		return results
	}
	coordinates := parse("t", "x", "y")
	tile := evaluate(NewPlan[T](g, coordinates, exprs, false), weights, len(points)/3)
	for _, n := range packedPoints {
		plan := newPlan[T](g, coordinates, exprs, false, n)
		got := evaluate(plan, plan.packWeights(weights), n)
		wantSame(t, got, tile[:len(got)], tolerance, fmt.Sprint(n, " packed points"))
		for i := range want {
			wantNear(t, float64(got[i]), want[i], tolerance, "%T: %s, first of %d,", got, r.texts[i], n)
		}
	}
}

func TestEveryBatchSize(t *testing.T) {
	checkEveryBatchSize[float64](t, 1e-12)
	checkEveryBatchSize[float32](t, 1e-5)
}

func checkEveryBatchSize[T kernels.Float](t *testing.T, tolerance float64) {
	g, r, lanes := testGraph("mlp", "swish", 40, true), leaves("u", "p_x"), kernels.Lanes[T]()
	window := Window{Graph: *g, Weights: randomWeights(g, seeded(3))}
	p := must(CompilePredictor[T](&Model{Axes: testAxes, Members: [][]Window{{window}}}, diff.Field("u"), diff.Field("p", "x")))
	if next := p.members[0][0].next; next[1].capacity != 1 || next[4].capacity != 4 || next[lanes].capacity != lanes {
		t.Fatalf("1, 4 and %d points go by routes for %d, %d and %d", lanes, next[1].capacity, next[4].capacity, next[lanes].capacity)
	}
	points := uniform(seeded(4), 3*(lanes+6))
	all := predict(p, converted[T](points))
	for n := 1; n <= len(points)/3; n++ {
		got := predict(p, converted[T](points[:3*n]))
		wantSame(t, got, all[:2*n], tolerance, fmt.Sprint("a batch of ", n))
		for i, want := range r.values(fieldsAt(g, true, window.Weights, points[3*(n-1):])) {
			wantNear(t, float64(got[2*(n-1)+i]), want, tolerance, "%T: %s, last of %d,", got, r.texts[i], n)
		}
	}
}

func TestEarlierCallsLeaveNoTrace(t *testing.T) {
	p := must(NewPredictor[float64](narrowModel(), "sin(u + x)"))
	for n := 2; n <= kernels.Lanes[float64](); n++ {
		points := uniform(seeded(5), 2*(n-1))
		want := predict(p, points)
		predict(p, slices.Repeat([]float64{math.NaN()}, 2*n))
		if !slices.Equal(predict(p, points), want) {
			t.Errorf("%d NaNs change the next call's results", n)
		}
	}
}
