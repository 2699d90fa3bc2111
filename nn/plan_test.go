package nn

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

var architectures = []string{"mlp", "residual", "multihead", "several"}

// testGraph has the outputs u, v and p. If tuned, the first network's inputs hold the parameter w.
func testGraph(architecture, f string, width int, tuned bool) *Graph {
	n := Network{Inputs: parse("0.5*t", "2*x - 0.3", "sin(y)*x")}
	if tuned {
		n.Inputs[0] = parse("cos((1 + w)*t + x)")[0]
	}
	g := &Graph{Parameters: []string{"k", "w"}}
	switch architecture {
	case "mlp":
		n.Output(n.Dense(0, f, width, width+1), "u", "v", "p")
	case "residual":
		// The first block skips from the inputs themselves, and the last sum reads one node twice.
		stem := n.Dense(n.Sum(0, n.Dense(0, f, len(n.Inputs))), "", width)
		short := n.Sum(n.Dense(stem, f, width), stem)
		long := n.Sum(n.Dense(stem, f, 2, width), stem)
		n.Output(n.Sum(short, n.Sum(n.Dense(long, f, width), long), short), "u", "v", "p")
	case "multihead":
		trunk := n.Dense(0, f, width)
		n.Output(n.Dense(trunk, f, width), "u")
		n.Output(n.Dense(trunk, f, 3), "p", "v")
	case "several":
		n.Output(n.Dense(0, f, width), "v", "u")
		second := Network{Inputs: parse("x", "y*t")}
		second.Output(second.Dense(0, "tanh", 3), "p")
		g.Networks = []Network{second}
	}
	g.Networks = slices.Insert(g.Networks, 0, n)
	return g
}

// fieldsAt gives the derivatives of a testGraph's outputs at a point by their names, such as "u_xy", and also "k" and "x".
func fieldsAt(g *Graph, tuned bool, weights, at []float64) func(string) float64 {
	k, w := weights[len(weights)-2], weights[len(weights)-1]
	known := map[string]float64{"k": k, "x": at[1]}
	return func(leaf string) float64 {
		name, along, _ := strings.Cut(leaf, "_")
		if _, ok := known[leaf]; !ok {
			known[leaf] = derivative(func(t, x, y dual) dual {
				outputs, first := map[string]dual{}, dual{}.plus(0.5, t)
				if tuned {
					first = x.plus(1+w, t).cos()
				}
				rest := forward(outputs, g.Networks[0].Layers, weights, first, number(-0.3).plus(2, x), y.sin().times(x))
				if len(g.Networks) > 1 {
					forward(outputs, g.Networks[1].Layers, rest, x, y.times(t))
				}
				return outputs[name]
			}, at, along)
		}
		return known[leaf]
	}
}

// relation is some expressions, and the same in Go.
type relation struct {
	texts  []string
	values func(f func(string) float64) []float64
}

func leaves(names ...string) relation {
	return relation{names, func(f func(string) float64) (values []float64) {
		for _, name := range names {
			values = append(values, f(name))
		}
		return values
	}}
}

var relations = []relation{
	leaves("u", "p", "x", "u"),
	leaves("v_t", "v_x", "k"),
	{[]string{"u_t + d(u*v, y) + p_x - k*lap(u)", "u_x + v_y"}, func(f func(string) float64) []float64 {
		return []float64{f("u_t") + f("u_y")*f("v") + f("u")*f("v_y") + f("p_x") - f("k")*(f("u_xx")+f("u_yy")), f("u_x") + f("v_y")}
	}},
	{[]string{"sin(u_tt - 3*u_xx) + x*v_xy", "p_yy"}, func(f func(string) float64) []float64 {
		return []float64{math.Sin(f("u_tt")-3*f("u_xx")) + f("x")*f("v_xy"), f("p_yy")}
	}},
	leaves("u_txy", "p_xxx", "v_yy"),
	leaves("u_xxyy", "v_xxxx", "p_txxy"),
}

// forEachGraph checks every architecture with every activation and relation, taking the widths in turn.
func forEachGraph(t *testing.T, widths []int, check func(t *testing.T, g *Graph, tuned bool, r relation)) {
	n := 0
	for a, architecture := range architectures {
		for f, activation := range activations {
			for r, relation := range relations {
				n++
				width, tuned := widths[n%len(widths)], (a+f+r/2)%2 == 0
				if testing.Short() && (a+2*f+3*r)%11 != 0 {
					continue
				}
				t.Run(fmt.Sprint(architecture, " ", activation, " ", width, " ", relation.texts[0]), func(t *testing.T) {
					check(t, testGraph(architecture, activation, width, tuned), tuned, relation)
				})
			}
		}
	}
}

func TestPlans(t *testing.T) {
	// The kernels take rows in blocks of 3, 4 and 6.
	forEachGraph(t, []int{1, 2, 3, 4, 5, 6, 7, 11, 12, 13, 33}, func(t *testing.T, g *Graph, tuned bool, r relation) {
		checkPlan[float64](t, g, tuned, r, 1e-11, 1e-7)
		checkPlan[float32](t, g, tuned, r, 2e-4, 2e-3)
	})
}

func converted[T kernels.Float](values []float64) []T {
	result := make([]T, len(values))
	kernels.Convert(result, values)
	return result
}

// checkPlan compares values with hyper-dual numbers, and the Jacobian with differences of those.
func checkPlan[T kernels.Float](t *testing.T, g *Graph, tuned bool, r relation, tolerance, slopeTolerance float64) {
	lanes, random := kernels.Lanes[T](), seeded(1)
	weights, points, seeds := randomWeights(g, random), uniform(random, 3*lanes), uniform(random, len(r.texts)*lanes)
	reference := func(weights []float64, lane int) []float64 {
		return r.values(fieldsAt(g, tuned, weights, []float64{points[lane], points[lanes+lane], points[2*lanes+lane]}))
	}
	var plan *Plan[T]
	var arena []T
	for _, adjoint := range []bool{false, true} {
		plan = NewPlan[T](g, parse("t", "x", "y"), parse(r.texts...), adjoint)
		arena = plan.NewArena()
		for range 2 { // so that the arena holds what an earlier tile left
			kernels.Convert(arena, points)
			plan.Forward(arena, converted[T](weights))
		}
		for _, lane := range []int{0, lanes - 1} {
			for i, want := range reference(weights, lane) {
				wantNear(t, float64(plan.Values(arena).Data[i*lanes+lane]), want, tolerance, "%T: %s in lane %d", arena, r.texts[i], lane)
			}
		}
	}

	kernels.Convert(plan.Seeds(arena).Data, seeds)
	jacobian := checkedJacobian(t, plan, arena, converted[T](weights), slopeTolerance)
	// A random direction shows an error in any weight. The parameters are few, so each gets one of its own.
	directions := [][]float64{uniform(random, len(weights)), make([]float64, len(weights)), make([]float64, len(weights))}
	directions[1][len(weights)-2], directions[2][len(weights)-1] = 1, 1
	for d, direction := range directions {
		const h = 1e-4
		lane, got, want := random.IntN(lanes), 0.0, 0.0
		for i, step := range direction {
			got += step * float64(jacobian[i*lanes+lane])
		}
		for _, tap := range [][2]float64{{-2, 1}, {-1, -8}, {1, 8}, {2, -1}} {
			moved := slices.Clone(weights)
			for i, step := range direction {
				moved[i] += tap[0] * h * step
			}
			for i, value := range reference(moved, lane) {
				want += tap[1] / (12 * h) * seeds[i*lanes+lane] * value
			}
		}
		wantNear(t, got, want, slopeTolerance, "%T: the slope in lane %d along direction %d", arena, lane, d)
	}
}

// checkedJacobian returns the Jacobian, once it agrees with the gradient, with Spans and with itself.
func checkedJacobian[T kernels.Float](t *testing.T, plan *Plan[T], arena, weights []T, tolerance float64) []T {
	const old = 7
	lanes := kernels.Lanes[T]()
	gradient, jacobian, twice := make([]T, len(weights)), make([]T, len(weights)*lanes), make([]T, len(weights)*lanes)
	fill(gradient, old)
	fill(twice, old)
	plan.Gradient(arena, weights, gradient)
	plan.Jacobian(arena, weights, jacobian, kernels.Store)
	plan.Jacobian(arena, weights, twice, kernels.Store)
	plan.Jacobian(arena, weights, twice, kernels.Add)
	spans := plan.Spans()
	for i := range weights {
		sum := 0.0
		for _, value := range jacobian[i*lanes:][:lanes] {
			sum += float64(value)
		}
		wantNear(t, float64(gradient[i]-old), sum, tolerance, "%T: the gradient of weight %d", arena, i)
		want := float64(old)
		if slices.ContainsFunc(spans, func(span [2]int) bool { return span[0] <= i && i < span[1] }) {
			want = 2 * float64(jacobian[i*lanes])
		}
		wantNear(t, float64(twice[i*lanes]), want, tolerance, "%T: row %d, stored and then added,", arena, i)
	}
	return jacobian
}

func TestPlanSkipsWhatItDoesNotRead(t *testing.T) {
	// The trunk has 3×5 + 5 weights, u's head 30 + 6, and the other 18 + 8. The parameters follow.
	g := testGraph("multihead", "tanh", 5, false)
	for text, want := range map[string]struct {
		spans string
		flops int
	}{
		"u":       {"[[0 56]]", 2 * (15 + 25 + 5)},
		"p_x":     {"[[0 20] [56 82]]", 2 * 2 * (15 + 15 + 6)},
		"k*u":     {"[[0 56] [82 84]]", 2 * (15 + 25 + 5)},
		"u + v":   {"[[0 82]]", 2 * (15 + 25 + 5 + 15 + 6)},
		"sin(x)":  {"[]", 0},
		"exp(-k)": {"[[82 84]]", 0},
	} {
		plan := NewPlan[float64](g, parse("t", "x", "y"), parse(text), true)
		if got := fmt.Sprint(plan.Spans()); got != want.spans || plan.Flops() != want.flops {
			t.Errorf("%s spans %s in %d operations, want %v", text, got, plan.Flops(), want)
		}
	}
}

func TestSpansOfSomeOutputs(t *testing.T) {
	// The head of p and v has a hidden layer up to 74, three weights for each output, and two biases.
	plan := NewPlan[float64](testGraph("multihead", "tanh", 5, false), parse("t", "x", "y"), parse("u + v + p"), true)
	for text, want := range map[string]string{
		"u_x": "[[0 56]]", "p": "[[0 20] [56 77] [80 82]]", "v": "[[0 20] [56 74] [77 82]]", "u*v*p": "[[0 82]]", "x": "[]",
	} {
		if got := fmt.Sprint(plan.SpansOf(parse(text)[0])); got != want {
			t.Errorf("%s spans %s, want %s", text, got, want)
		}
	}
}

func TestForwardPlanReusesRows(t *testing.T) {
	size := func(depth int) int {
		n := Network{Inputs: parse("x")}
		n.Output(n.Dense(0, "tanh", slices.Repeat([]int{8}, depth)...), "u")
		return len(NewPlan[float64](&Graph{Networks: []Network{n}}, parse("x"), []diff.Expr{diff.Field("u", "x")}, false).NewArena())
	}
	if shallow, deep := size(3), size(30); deep != shallow {
		t.Errorf("30 layers take %d values, and 3 take %d", deep, shallow)
	}
}

func TestXavier(t *testing.T) {
	n := Network{Inputs: parse("t", "x", "y")}
	wide := n.Dense(0, "tanh", 200)
	n.Output(n.Dense(n.Sum(wide, wide), "tanh", 10), "u")
	const size, beyond = 4*200 + 201*10 + 11, 9.0
	weights := slices.Repeat([]float64{beyond}, size+1)
	if n.Xavier(weights, seeded(2)); n.Size() != size || weights[size] != beyond {
		t.Fatalf("the network has %d weights, and the value after them is %v", n.Size(), weights[size])
	}
	for _, fan := range [][2]int{{3, 200}, {200, 10}} {
		count, bound, squares := fan[0]*fan[1], math.Sqrt(6/float64(fan[0]+fan[1])), 0.0
		matrix, biases := weights[:count], weights[count:count+fan[1]]
		for _, w := range matrix {
			squares += w * w / (bound * bound)
		}
		if low, high := slices.Min(matrix)/bound, slices.Max(matrix)/bound; low < -1 || low > -0.95 || high > 1 || high < 0.95 {
			t.Errorf("fans %v: the weights run from %v to %v of the bound", fan, low, high)
		}
		// The square of a uniform value in ±1 has mean 1/3 and deviation 0.3.
		wantNear(t, squares/float64(count), 1.0/3, 3*0.3/math.Sqrt(float64(count)), "fans %v: the mean square", fan)
		if slices.Min(biases) != 0 || slices.Max(biases) != 0 {
			t.Errorf("fans %v: the biases are %v", fan, biases)
		}
		weights = weights[count+fan[1]:]
	}
}
