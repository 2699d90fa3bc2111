package diff

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/kernels"
)

// differenced is the tolerance for point.slope, with room for derivatives some thousands of times the value.
const differenced = 1e-7

func TestFormsUseEveryFunction(t *testing.T) {
	for name := range functions {
		if !slices.ContainsFunc(forms, func(form string) bool { return strings.HasPrefix(form, name+"(") }) {
			t.Errorf("no random expression tests %s", name)
		}
	}
}

// smoothPoint returns a random point at which no branch of e is about to change, or nil if it finds none.
func smoothPoint(e Expr, seed uint64) point {
	const margin = 0.02
	random := seeded(seed)
	for range 10 {
		p := randomPoint(random, e, Coordinate("x"), Coordinate("y"), Normal("x"), Normal("y"))
		if !slices.ContainsFunc(Find(KindOperation, e), func(part Expr) bool {
			switch op, args := part.Operation(); op {
			case kernels.OpAbs:
				return math.Abs(p.eval(args[0])) < margin
			case kernels.OpMin, kernels.OpMax, kernels.OpLess, kernels.OpLessEqual:
				return math.Abs(p.eval(args[0])-p.eval(args[1])) < margin
			}
			return false
		}) {
			return p
		}
	}
	return nil
}

func TestDerivativesAgainstDifferences(t *testing.T) {
	random, x, y := seeded(2), Coordinate("x"), Coordinate("y")
	fields := map[Expr]Expr{Field("u"): mustParse(t, "sin(x + 2*y)"), Field("v"): mustParse(t, "x*exp(y/2)")}
	total, checked := trials(20*len(forms)), 0
	for n := range total {
		text := randomText(random, n, 3, "x", "y", "u", "v_y", "nu")
		// Fields are replaced after differentiating, so their derivatives go through the chain rule as symbols.
		concrete := func(form string) Expr {
			return Substitute(fields, mustParse(t, strings.ReplaceAll(form, "E", text)))[0]
		}
		p := smoothPoint(concrete("E"), uint64(n))
		if p == nil {
			continue
		}
		checked++
		slope := func(form string, leaf Expr) float64 {
			e := concrete(form)
			return p.slope(leaf, func() float64 { return p.eval(e) })
		}
		for form, want := range map[string]float64{
			"d(E, x)":    slope("E", x),
			"d(E, y)":    slope("E", y),
			"d(E, t)":    0,
			"d(E, x, y)": slope("d(E, y)", x),
			"lap(E)":     slope("d(E, x)", x) + slope("d(E, y)", y),
			"dn(E)":      p[Normal("x")]*slope("E", x) + p[Normal("y")]*slope("E", y),
		} {
			if got := p.eval(concrete(form)); !near(got, want, differenced) {
				t.Errorf("%s = %v, want %v, for E = %s", form, got, want, text)
			}
		}
	}
	if checked < total*8/10 {
		t.Errorf("only %d of %d expressions had a smooth point", checked, total)
	}
}

func TestPartialAndPullbackAgainstDifferences(t *testing.T) {
	random, leaves := seeded(3), []string{"x", "u", "u_x", "nu"}
	total, checked := trials(10*len(forms)), 0
	for n := range total {
		exprs := parseAll(t, testScope(), randomText(random, n, 3, leaves...), randomText(random, n+7, 2, leaves...))
		seeds := []Expr{Hidden("seed", 0), Hidden("seed", 1)}
		p := smoothPoint(Add(Mul(seeds[0], exprs[0]), Mul(seeds[1], exprs[1])), uint64(n))
		if p == nil {
			continue
		}
		checked++
		for _, leaf := range parseAll(t, testScope(), leaves...) {
			sum := 0.0
			for i, e := range exprs {
				want := p.slope(leaf, func() float64 { return p.eval(e) })
				if got := p.eval(Partial(e, leaf)); !near(got, want, differenced) {
					t.Errorf("∂(%v)/∂%v = %v, want %v", e, leaf, got, want)
				}
				sum += p[seeds[i]] * want
			}
			if got := p.eval(Pullback(exprs, seeds, leaf)); !near(got, sum, differenced) {
				t.Errorf("the pullback of %v to %v is %v, want %v", exprs, leaf, got, sum)
			}
		}
	}
	if checked < total*7/10 {
		t.Errorf("only %d of %d expressions had a smooth point", checked, total)
	}
}

func TestDerivativesAreFiniteAtAwkwardPoints(t *testing.T) {
	u, nu := Field("u"), Variable("nu")
	for _, c := range []struct {
		text    string
		leaf    Expr
		u, want float64
	}{
		{"if(u > 0, sqrt(u), 3*u)", u, -1, 3},
		{"u^3", u, -2, 12},
		{"u^2", u, 0, 0},
		{"u^nu", u, 0, 0},
		{"u^nu", nu, 0, 0},
	} {
		if got := (point{u: c.u, nu: 1.5}).eval(Pullback([]Expr{mustParse(t, c.text)}, []Expr{one}, c.leaf)); got != c.want {
			t.Errorf("∂(%s)/∂%v at u = %v is %v, want %v", c.text, c.leaf, c.u, got, c.want)
		}
	}
}

func TestDifferentiatingAJump(t *testing.T) {
	scope := func() *Scope {
		s := testScope()
		s.Axes = append(s.Axes, Axis{Name: "z", Space: true})
		for i := range s.Axes {
			s.Axes[i].Max = 1
		}
		s.Definitions = map[string]string{"k": "if(x < 0.3, 1, 10)"}
		return s
	}
	for text, cause := range map[string]string{
		"d(k*u_x, x)":                        `"x = 0.3" = ["u1 = u2"`,
		"k_x":                                "jumps at x = 0.3",
		"lap(k*u)":                           "jumps at x = 0.3",
		"d(1e-12*k*u_x, x)":                  "jumps at x = 0.3",
		"d(if(y > 0.5, nu, 1)*u_y, y)":       "jumps at y = 0.5",
		"d(if(0.4 < x < 0.41, 2, 1)*u, x)":   "jumps at x = 0.4",
		"d(if(bar(x) < 0.5, u_x, 2*u_x), x)": "jumps at x = 0.5",
		"d(if((x - 0.3)^2 + (y - 0.6)^2 < 0.01^2, 5, 1)*u_x, x)":               "jumps at x",
		"d(if((x - 0.3)^2 + (y - 0.6)^2 + (z - 0.5)^2 < 0.05^2, 5, 1)*u_x, x)": "jumps at x",
	} {
		_, err := scope().Parse(text)
		_ = wantMistake(t, err, text, cause)
	}
	for _, text := range []string{
		"k*lap(u)", "d(k*u_y, y)", "d(k*u, t)", "d(if(t < 0.5, 1, 2)*u, t)", // not across the jump, or not in space
		"d(if(x < 0.3, 1, 0.7 + x)*u_x, x)", "d(abs(x - 0.5)*u_x, x)", "d(if(x < y, x, y)*u_x, x)", // continuous
		"d(if(x < 2, 1, 10)*u_x, x)", "d(if(x <= 0, 1, 10)*u_x, x)", "d(if(x < 1, 1, 10)*u_x, x)", // not inside
		"d(if(u < 0, 1, 2)*u_x, x)", "lap(u*(x - 0.5)^nu)",
	} {
		if _, err := scope().Parse(text); err != nil {
			t.Errorf("%s is refused: %v", text, err)
		}
	}
}
