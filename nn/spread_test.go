package nn

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

func TestSpread(t *testing.T) {
	checkSpread[float64](t, 1e-13)
	checkSpread[float32](t, 1e-5)
}

func checkSpread[T kernels.Float](t *testing.T, tolerance float64) {
	m, n := testModel(), len(testExpressions)
	// The third member has one window, which expected reads as two alike.
	alone := Window{Graph: m.Members[0][0].Graph, Weights: randomWeights(&m.Members[0][0].Graph, seeded(11))}
	members := append(slices.Clone(m.Members), []Window{alone, alone})
	m.Members = append(m.Members, []Window{alone})
	points := uniform(seeded(4), 3*(kernels.Lanes[T]()+3))
	got := predict(must(NewSpreadPredictor[T](m, testExpressions...)), converted[T](points))
	means := predict(must(NewPredictor[T](m, testExpressions...)), converted[T](points))
	for i := 0; i < len(points)/3; i += 2 {
		if !slices.Equal(got[2*n*i:][:n], means[n*i:][:n]) {
			t.Fatalf("%T: the means at point %d are not those of NewPredictor", got, i)
		}
		var values [][]float64
		for k := range members {
			values = append(values, expected(&Model{Members: members[k : k+1]}, points[3*i:]))
		}
		for j, text := range testExpressions {
			a, b, c := values[0][j], values[1][j], values[2][j]
			want := math.Sqrt(((a-b)*(a-b) + (b-c)*(b-c) + (c-a)*(c-a)) / 6)
			wantNear(t, float64(got[2*n*i+n+j]), want, tolerance, "%T: the spread of %s at point %d", got, text, i)
		}
	}
}

// lineModel has a member u = slope·x for each slope.
func lineModel(slopes ...float64) *Model {
	m := &Model{Axes: testAxes[1:2], Fields: []string{"u"}}
	for _, slope := range slopes {
		outputs := map[diff.Expr]diff.Expr{diff.Field("u"): diff.Scale(slope, diff.Coordinate("x"))}
		m.Members = append(m.Members, []Window{{Graph: Graph{Outputs: outputs}}})
	}
	return m
}

func TestSpreadFarBelowTheMean(t *testing.T) {
	// Rounding the members costs 1e-16 of the mean, which is 1e-8 of this spread.
	p := must(NewSpreadPredictor[float64](lineModel(1e8+1, 1e8-2, 1e8, 1e8+2, 1e8-1)))
	for _, x := range []float64{1, 0.3, 1e-200, 1e200} {
		wantNear(t, predict(p, []float64{x})[1]/x, math.Sqrt(2.5), 1e-7, "the spread over x = %g", x)
	}
}

func TestOneMemberHasNoSpread(t *testing.T) {
	if got := predict(must(NewSpreadPredictor[float64](lineModel(3))), []float64{1, 2}); !slices.Equal(got, []float64{3, 0, 6, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestSpreadIsSharedAndAllocatesNothing(t *testing.T) {
	p, points := must(NewSpreadPredictor[float64](testModel())), uniform(seeded(6), 3*70)
	want := predict(p, points)
	if n := testing.AllocsPerRun(3, func() { runtime.GC(); p.Predict(want, points) }); n != 0 {
		t.Errorf("a call allocates %v times", n)
	}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 20 {
				if !slices.Equal(predict(p, points), want) {
					t.Error("overlapping calls change the results")
				}
			}
		})
	}
	callers.Wait()
}

func TestSpreadNameIsNoExpression(t *testing.T) {
	m := testModel()
	m.Definitions["spread"] = "1"
	_, err := m.Parse(SpreadName("u"))
	wantError(t, err, "not a function")
}
