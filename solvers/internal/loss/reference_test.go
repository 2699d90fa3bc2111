package loss

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/cluster"
)

// The tests' graph has two networks of one tanh layer, one for u and v and one for p, and the parameter k.
const (
	hidden   = 3
	flowSize = 3*hidden + 2*(hidden+1)
	size     = flowSize + 3*hidden + (hidden + 1) + 1
)

func parse(texts ...string) []diff.Expr {
	scope := diff.Scope{
		Axes:   []diff.Axis{{Name: "x", Space: true}, {Name: "y", Space: true}},
		Fields: []string{"u", "v", "p"}, Variables: []string{"k", "seen"},
	}
	exprs := make([]diff.Expr, len(texts))
	for i, text := range texts {
		var err error
		if exprs[i], err = scope.Parse(text); err != nil {
			panic(err)
		}
	}
	return exprs
}

func testGraph(width int) *nn.Graph {
	g := &nn.Graph{Parameters: []string{"k"}}
	for _, outputs := range [][]string{{"u", "v"}, {"p"}} {
		n := nn.Network{Inputs: parse("x", "y")}
		n.Output(n.Dense(0, "tanh", width), outputs...)
		g.Networks = append(g.Networks, n)
	}
	return g
}

// field is a function of the plane, which the reference filters and differentiates by brute force.
type field func(x, y float64) float64

// solution is the graph in plain Go.
type solution struct {
	u, v, p field
	k       float64
}

func newSolution(weights []float64) solution {
	output := func(w []float64, unit, units int) field {
		return func(x, y float64) float64 {
			sum := w[3*hidden+units*hidden+unit]
			for i := range hidden {
				sum += w[3*hidden+unit*hidden+i] * math.Tanh(w[2*i]*x+w[2*i+1]*y+w[2*hidden+i])
			}
			return sum
		}
	}
	return solution{output(weights, 0, 2), output(weights, 1, 2), output(weights[flowSize:], 0, 1), weights[size-1]}
}

func (f field) times(g field) field { return func(x, y float64) float64 { return f(x, y) * g(x, y) } }

// step balances the truncation of the fourth-order differences below against their rounding: both are near 1e-10.
const step = 4e-3

// along differentiates f in the direction (a, b).
func (f field) along(a, b float64) field {
	return func(x, y float64) float64 {
		at := func(n float64) float64 { return f(x+n*step*a, y+n*step*b) }
		return (8*(at(1)-at(-1)) - (at(2) - at(-2))) / (12 * step)
	}
}

func (f field) laplacian(x, y float64) float64 {
	ring := func(h float64) float64 { return f(x+h, y) + f(x-h, y) + f(x, y+h) + f(x, y-h) - 4*f(x, y) }
	return (16*ring(step) - ring(2*step)) / (12 * step * step)
}

// tap is a point of a stencil.
type tap struct{ dx, dy, weight float64 }

func (f field) filtered(taps []tap) field {
	return func(x, y float64) (sum float64) {
		for _, tap := range taps {
			sum += tap.weight * f(x+tap.dx, y+tap.dy)
		}
		return sum
	}
}

// sample is where one residual is taken. It has no taps if its term is not grouped.
type sample struct {
	x, y, seen float64
	taps       []tap
}

// equations are a term's residuals, and the same in Go.
type equations struct {
	texts  []string
	values func(s solution, at sample) []float64
}

var (
	flow = equations{[]string{"d(u*v, y) + p_x - k*lap(u) - sin(x)", "u_x + v_y"}, func(s solution, at sample) []float64 {
		if at.taps == nil {
			at.taps = []tap{{weight: 1}}
		}
		bar := func(f field) field { return f.filtered(at.taps) }
		x, y, source := at.x, at.y, func(x, _ float64) float64 { return math.Sin(x) }
		return []float64{
			bar(s.u.times(s.v)).along(0, 1)(x, y) + bar(s.p).along(1, 0)(x, y) - s.k*bar(s.u).laplacian(x, y) - bar(source)(x, y),
			bar(s.u).along(1, 0)(x, y) + bar(s.v).along(0, 1)(x, y),
		}
	}}
	filteredFlow = equations{[]string{"bar(" + flow.texts[0] + ")", "bar(u_x + v_y)"}, flow.values}
	growth       = equations{[]string{"d(bar(u), x) - k*bar(u)^2 + y*v*bar(u*v)", "bar(v)/bar(2 + u^2)", "v - k"}, func(s solution, at sample) []float64 {
		bar := func(f field) float64 { return f.filtered(at.taps)(at.x, at.y) }
		v := s.v(at.x, at.y)
		return []float64{
			s.u.filtered(at.taps).along(1, 0)(at.x, at.y) - s.k*bar(s.u)*bar(s.u) + at.y*v*bar(s.u.times(s.v)),
			bar(s.v) / (2 + bar(s.u.times(s.u))),
			v - s.k,
		}
	}}
	// The logarithm is not finite at the origin, so lanes that hold no point must not be left there.
	observed = equations{[]string{"p*log(x^2 + y^2) - seen"}, func(s solution, at sample) []float64 {
		return []float64{s.p(at.x, at.y)*math.Log(at.x*at.x+at.y*at.y) - at.seen}
	}}
	prior     = equations{[]string{"exp(k) - 2"}, func(s solution, _ sample) []float64 { return []float64{math.Exp(s.k) - 2} }}
	untrained = equations{[]string{"x - seen", "3"}, func(_ solution, at sample) []float64 { return []float64{at.x - at.seen, 3} }}
)

// testTerm is equations with their points.
type testTerm struct {
	equations
	group   int
	samples []sample
}

func uniform(random *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = 2*random.Float64() - 1
	}
	return values
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// on draws n samples. Each has a lopsided stencil of its own, so that a mix-up between groups shows.
func (e equations) on(n, group int) testTerm {
	term, random := testTerm{equations: e, group: group}, seeded(n+group)
	for range n {
		values, weights := uniform(random, 3), uniform(random, group)
		s := sample{x: values[0], y: values[1], seen: values[2]}
		floats.AddConst(2, weights)
		for i, total := 0, floats.Sum(weights); i < group; i++ {
			s.taps = append(s.taps, tap{0.3 * random.NormFloat64(), 0.3 * random.NormFloat64(), weights[i] / total})
		}
		if group > 0 {
			s.taps[group/2].dx, s.taps[group/2].dy = 0, 0
		}
		term.samples = append(term.samples, s)
	}
	return term
}

func (t testTerm) spec() Term {
	return Term{Residuals: parse(t.texts...), Leaves: append(parse("seen", "y", "x"), TapWeight, IsCentre), Group: t.group}
}

func (t testTerm) columns() [][]float64 {
	columns := make([][]float64, 5)
	for _, s := range t.samples {
		if t.group == 0 {
			s.taps = []tap{{}}
		}
		for i, tap := range s.taps {
			isCentre := 0.0
			if i == t.group/2 {
				isCentre = 1
			}
			for j, value := range []float64{s.seen, s.y + tap.dy, s.x + tap.dx, tap.weight, isCentre} {
				columns[j] = append(columns[j], value)
			}
		}
	}
	return columns
}

func newObjective[T kernels.Float](t *testing.T, graph *nn.Graph, workers int, terms ...testTerm) Objective {
	return newRank[T](t, cluster.Alone{}, graph, workers, terms...)
}

func newRank[T kernels.Float](t *testing.T, ranks cluster.Cluster, graph *nn.Graph, workers int, terms ...testTerm) Objective {
	pool := kernels.NewPool(workers)
	t.Cleanup(pool.Close)
	var specs []Term
	for _, term := range terms {
		specs = append(specs, term.spec())
	}
	o := New[T](graph, parse("x", "y"), specs, pool, ranks)
	for i, term := range terms {
		o.SetPoints(i, term.columns())
	}
	return o
}

// wantNear compares vectors, relative to the largest element wanted.
func wantNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
	scale := 1 + floats.Norm(want, math.Inf(1))
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*scale) {
			t.Fatalf("%s[%d] is %v, want %v", what, i, got[i], want[i])
		}
	}
}
