package diff

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// testScope has time and two space coordinates. Without ranges, any branch may be differentiated.
func testScope() *Scope {
	return &Scope{
		Axes:      []Axis{{Name: "t"}, {Name: "x", Space: true}, {Name: "y", Space: true}},
		Fields:    []string{"u", "v", "p"},
		Variables: []string{"nu"},
	}
}

func parseAll(t testing.TB, s *Scope, texts ...string) []Expr {
	t.Helper()
	exprs := make([]Expr, len(texts))
	for i, text := range texts {
		var err error
		if exprs[i], err = s.Parse(text); err != nil {
			t.Fatal(err)
		}
	}
	return exprs
}

func mustParse(t testing.TB, text string) Expr {
	t.Helper()
	return parseAll(t, testScope(), text)[0]
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// trials returns n, or a tenth of it with -short.
func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

// point gives leaves their values.
type point map[Expr]float64

func (p point) eval(e Expr) float64 { return Eval(e, func(leaf Expr) float64 { return p[leaf] }) }

// randomPoint draws each leaf of the expressions from ±1.
func randomPoint(random *rand.Rand, exprs ...Expr) point {
	p := point{}
	for _, leaf := range Find(leafKinds, exprs...) {
		p[leaf] = 2*random.Float64() - 1
	}
	return p
}

// slope differentiates f along a leaf by central differences of the fourth order.
// With this step, truncation (h⁴) and rounding (ε/h) are both near 1e-12 of f's derivatives.
func (p point) slope(leaf Expr, f func() float64) float64 {
	const h = 2e-4
	centre := p[leaf]
	defer func() { p[leaf] = centre }()
	at := func(steps float64) float64 {
		p[leaf] = centre + steps*h
		return f()
	}
	return (8*(at(1)-at(-1)) - (at(2) - at(-2))) / (12 * h)
}

// forms use every operator and function, each kept inside its domain.
var forms = []string{
	"(%[1]s + %[2]s)", "(%[1]s - %[2]s)", "(%[1]s * %[2]s)", "(%[1]s / (2 + sin(%[2]s)))", "(-%[1]s)",
	"(%[1]s)^2", "(%[1]s)^3", "(2 + cos(%[1]s))^-1.5", "(2 + cos(%[1]s))^0.3", "(2 + sin(%[1]s))^tanh(%[2]s)", "2^tanh(%[1]s)",
	"sin(%[1]s)", "cos(%[1]s)", "tan(tanh(%[1]s))", "exp(sin(%[1]s))", "log(1 + (%[1]s)^2)", "sqrt(1 + (%[1]s)^2)",
	"tanh(%[1]s)", "sinh(cos(%[1]s))", "cosh(sin(%[1]s))", "atan(%[1]s)", "erf(%[1]s)", "atan2(%[1]s, 2 + sin(%[2]s))",
	"abs(%[1]s)", "min(%[1]s, %[2]s)", "max(%[1]s, %[2]s)", "if(%[1]s < %[2]s, %[3]s, %[1]s)", "if(-0.5 <= %[1]s < 0.5, %[2]s, %[3]s)",
}

// randomText returns the nth form, applied to random expressions of the leaves.
func randomText(random *rand.Rand, n, depth int, leaves ...string) string {
	if depth == 0 {
		if random.IntN(5) == 0 {
			return strconv.FormatFloat(0.1+random.Float64(), 'g', -1, 64)
		}
		return leaves[random.IntN(len(leaves))]
	}
	operand := func() string { return randomText(random, random.IntN(len(forms)), random.IntN(depth), leaves...) }
	return fmt.Sprintf(forms[n%len(forms)], operand(), operand(), operand())
}
