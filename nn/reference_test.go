package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
)

// dual is a hyper-dual number (Fike and Alonso, 2011) in four units ε with ε² = 0. Element i multiplies the product
// of the units whose bits are set in i. Giving a coordinate some units makes that element an exact derivative.
// It shares nothing with the jets or with package diff.
type dual [16]float64

func number(v float64) dual { return dual{v} }

// plus returns a + c·b.
func (a dual) plus(c float64, b dual) dual {
	for i := range a {
		a[i] += c * b[i]
	}
	return a
}

func (a dual) times(b dual) (product dual) {
	for i := range product {
		for part := i; part > 0; part = (part - 1) & i {
			product[i] += a[part] * b[i^part]
		}
		product[i] += a[0] * b[i]
	}
	return product
}

// through returns f(a), given f and its first four derivatives at a[0].
func (a dual) through(f ...float64) dual {
	a[0] = 0
	sum := number(f[4])
	for n := 4; n > 0; n-- {
		sum = number(f[n-1]).plus(1/float64(n), sum.times(a))
	}
	return sum
}

func (a dual) sin() dual {
	s, c := math.Sincos(a[0])
	return a.through(s, c, -s, -c, s)
}

func (a dual) cos() dual { return a.plus(math.Pi/2, number(1)).sin() }

func (a dual) exp() dual {
	e := math.Exp(a[0])
	return a.through(e, e, e, e, e)
}

func (a dual) sigmoid() dual {
	d := number(1).plus(1, dual{}.plus(-1, a).exp())
	r := 1 / d[0]
	return d.through(r, -r*r, 2*r*r*r, -6*r*r*r*r, 24*r*r*r*r*r)
}

var activations = []string{"sigmoid", "swish", "tanh", "sin"}

func (a dual) activated(name string) dual {
	switch name {
	case "sigmoid":
		return a.sigmoid()
	case "swish":
		return a.times(a.sigmoid())
	case "tanh":
		return number(-1).plus(2, a.plus(1, a).sigmoid())
	case "sin":
		return a.sin()
	}
	return a
}

// forward adds a network's outputs to those given, and returns the weights that follow its own.
func forward(outputs map[string]dual, layers []Layer, weights []float64, inputs ...dual) []float64 {
	nodes := [][]dual{inputs}
	for _, layer := range layers {
		source := nodes[layer.From[0]]
		units := make([]dual, layer.Width)
		for i := range units {
			units[i] = number(weights[len(units)*len(source)+i])
			for j, x := range source {
				units[i] = units[i].plus(weights[i*len(source)+j], x)
			}
			units[i] = units[i].activated(layer.Activation)
		}
		weights = weights[len(units)*(len(source)+1):]
		if layer.Width == 0 {
			units = slices.Clone(source)
			for _, from := range layer.From[1:] {
				for i, x := range nodes[from] {
					units[i] = units[i].plus(1, x)
				}
			}
		}
		for i, name := range layer.Outputs {
			outputs[name] = units[i]
		}
		nodes = append(nodes, units)
	}
	return weights
}

// derivative differentiates f(t, x, y) along up to four of the letters t, x and y.
func derivative(f func(t, x, y dual) dual, at []float64, along string) float64 {
	inputs := map[rune]*dual{'t': {at[0]}, 'x': {at[1]}, 'y': {at[2]}}
	for unit, letter := range along {
		inputs[letter][1<<unit] = 1
	}
	return f(*inputs['t'], *inputs['x'], *inputs['y'])[1<<len(along)-1]
}

var testAxes = []diff.Axis{{Name: "t", Max: 2}, {Name: "x", Min: -1, Max: 1, Space: true}, {Name: "y", Min: -1, Max: 1, Space: true}}

// parse reads expressions of t, x and y, the fields u, v, p, psi and the parameters k and w.
func parse(texts ...string) []diff.Expr {
	scope := diff.Scope{Axes: testAxes, Fields: []string{"u", "v", "p", "psi"}, Variables: []string{"k", "w"}}
	exprs := make([]diff.Expr, len(texts))
	for i, text := range texts {
		exprs[i] = must(scope.Parse(text))
	}
	return exprs
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// uniform returns n values from ±1, each of which a float32 holds exactly.
func uniform(random *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(2*random.Float32() - 1)
	}
	return values
}

// randomWeights are near Xavier's, which keep derivatives moderate, but leave no bias or parameter at 0.
func randomWeights(g *Graph, random *rand.Rand) []float64 {
	weights := make([]float64, g.Size())
	for i := range g.Networks {
		g.Networks[i].Xavier(weights[g.Offset(i):], random)
	}
	for i, shift := range uniform(random, len(weights)) {
		weights[i] += 0.1 * shift
	}
	return weights
}

func wantNear(t *testing.T, got, want, tolerance float64, format string, args ...any) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
		t.Fatalf(format+" is %v, want %v", append(args, got, want)...)
	}
}
