package diff

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestGrammar(t *testing.T) {
	at := point{Coordinate("x"): 3, Coordinate("y"): 2, Coordinate("t"): 0.5}
	for text, want := range map[string]float64{
		"1 + y*x^2": 19, "x - y - 1": 0, "12/x/y": 2, "12/x*y": 8, "(1 + y)*x": 9,
		"y^x^y": 512, "(y^x)^y": 64, "y**x**y": 512, "-x^2": -9, "(-x)^2": 9, "-2^2": -4,
		"y^-1": 0.5, "y^-y^2": 1.0 / 16, "y^-1*x": 1.5, "x*-y": -6, "x - -y": 5, "+x": 3,
		"1.5e2 + .5 + 2. + 1E-1": 152.6, "x\t+\n y": 5, "pi": math.Pi,
		"2·π": 2 * math.Pi, "x − y": 1, "x – y": 1, "x×y⋅y∗y": 24, "x÷y": 1.5, "1e−1": 0.1, "x\u00a0+ y": 5,
		"if(x < 3, 1, 2)": 2, "if(x <= 3, 1, 2)": 1, "if(x > 3, 1, 2)": 2, "if(x >= 3, 1, 2)": 1, "if(x > y, 1, 2)": 1,
		"if(x ≤ 3, 1, 2)": 1, "if(y ≥ x, 1, 2)": 2, "if(1 < y < x, 1, 2)": 1, "if(1 < x < y, 1, 2)": 2, "if(x < y < 9, 1, 2)": 2,
		"if(x > 0, 1, log(-x))": 1, "min(x, y)": 2, "max(x, y)": 3, "abs(y - x)": 1, "atan2(y, -x)": math.Atan2(2, -3),
		"sin(t)": math.Sin(0.5), "cos(t)": math.Cos(0.5), "tan(t)": math.Tan(0.5), "exp(t)": math.Exp(0.5),
		"log(t)": math.Log(0.5), "sqrt(t)": math.Sqrt(0.5), "tanh(t)": math.Tanh(0.5), "sinh(t)": math.Sinh(0.5),
		"cosh(t)": math.Cosh(0.5), "atan(t)": math.Atan(0.5), "erf(t)": math.Erf(0.5), "bar(x*y)": 6,
	} {
		if got := at.eval(mustParse(t, text)); !near(got, want, 1e-15) {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	s := testScope()
	s.Axes = append(s.Axes, Axis{Name: "mass"})
	s.Variables = append(s.Variables, "u_y", "d", "ν₀")
	s.Definitions = map[string]string{"twice": "2*w", "w": "v_x - p", "idle": "1"}
	for text, want := range map[string]Expr{
		"u_xt":       Field("u", "t", "x"),
		"d(u, x, t)": Field("u", "t", "x"),
		"u_xxxx":     Field("u", "x", "x", "x", "x"),
		"d(u, mass)": Field("u", "mass"),
		"u_y":        Variable("u_y"),
		"d*d(u, y)":  Mul(Variable("d"), Field("u", "y")),
		"ν₀":         Variable("ν₀"),
		"lap(u)":     Add(Field("u", "x", "x"), Field("u", "y", "y")),
		"dn(u)":      Add(Mul(Normal("x"), Field("u", "x")), Mul(Normal("y"), Field("u", "y"))),
		"ny":         Normal("y"),
		"twice_t":    Scale(2, Sub(Field("v", "t", "x"), Field("p", "t"))),
		"bar(nu)":    Variable("nu"),
		"bar(u_x)":   D(Bar(Field("u")), "x"),
	} {
		if got := parseAll(t, s, text)[0]; got != want {
			t.Errorf("%s is read as %v, want %v", text, got, want)
		}
	}
	if !s.Used("w") || s.Used("idle") {
		t.Errorf("Used gives %v for a name that was read and %v for one that was not", s.Used("w"), s.Used("idle"))
	}
	polar := &Scope{Axes: []Axis{{Name: "r", Space: true}, {Name: "z", Space: true}}}
	if got := parseAll(t, polar, "nx", "nz"); got[0] != Normal("r") || got[1] != Normal("z") {
		t.Errorf("over r and z, nx and nz are %v", got)
	}
	for text, want := range map[string]bool{"u1": true, "_a": true, "θ": true, "": false, "1u": false, " u": false, "u v": false} {
		if IsName(text) != want {
			t.Errorf("IsName(%q) is not %v", text, want)
		}
	}
	for name, want := range map[string]bool{"pi": true, "nx": true, "sin": true, "lap": true, "d": false, "x": false} {
		if Reserved(name) != want {
			t.Errorf("Reserved(%q) is not %v", name, want)
		}
	}
}

func wantMistake(t *testing.T, err error, text, cause string) *SyntaxError {
	t.Helper()
	mistake, ok := errors.AsType[*SyntaxError](err)
	if !ok || !strings.Contains(mistake.Cause, cause) {
		t.Fatalf("%.60s: got %v, want %q", text, err, cause)
	}
	return mistake
}

func TestMistakes(t *testing.T) {
	// ‸ marks where the error must point.
	for marked, cause := range map[string]string{
		"2‸x": "write 2*x", "2‸(x + 1)": "operator is missing", "u‸''": "not with primes",
		"‸∇u": "by components", "sin‸(x": "never closed", "‸((x) + 1": "never closed", "(x)‸)": "has no (",
		"‸": "expression ends", "x +‸": "expression ends", "x * ‸/ y": `unexpected "/"`, "x ‸$ y": `unexpected "$"`,
		"x ‸\xff": "unexpected", "u ‸= 0": "unexpected =", "sin(‸)": `unexpected ")"`,
		"1 + ‸nuu": `did you mean "nu*u" or "nu"`, "‸U": `did you mean "u"`, "‸u_z": "z is not a coordinate", "‸nz": "unknown name",
		"‸nu_x": "unknown name", "‸sqr(x)": `did you mean "sqrt"`, "‸sin": "is a function", "‸u(x)": "not a function",
		"‸sin(x, y)": "takes 1", "‸atan2(x)": "takes 2", "if(x‸, 1, 2)": "needs a comparison",
		"‸d(u)": "then coordinates", "‸d(u, v)": "then coordinates", "‸bar(1 + bar(u))": "another bar",
		"‸u_xxxxx": "up to order 4", "‸lap(lap(u_t))": "up to order 4",
		"‸1e999": "not a finite", "x‸/0": "not a finite", "‸log(0)": "not a finite", "(-1)‸^0.5": "not a finite",
	} {
		text := strings.Replace(marked, "‸", "", 1)
		_, err := testScope().Parse(text)
		if got := wantMistake(t, err, text, cause).Offset; got != strings.Index(marked, "‸") {
			t.Errorf("%s: the error points at byte %d", marked, got)
		}
	}
	_, err := (&Scope{Fields: []string{"u"}}).Parse("lap(u)")
	_ = wantMistake(t, err, "lap(u)", "needs a space coordinate")
	_, err = (&Scope{Axes: []Axis{{Name: "mass"}}, Fields: []string{"u"}}).Parse("u_mass")
	_ = wantMistake(t, err, "u_mass", "d(u, mass)")
}

func TestMistakesInDefinitions(t *testing.T) {
	s := testScope()
	s.Definitions = map[string]string{"a": "1 + b", "b": "2*a", "c": "x + 2y", "good": "x"}
	_, err := s.Parse("a")
	_ = wantMistake(t, err, "a", "a → b → a")
	_, err = s.Parse("1 + c")
	if mistake := wantMistake(t, err, "c", "2*y"); mistake.Definition != "c" || mistake.Text != "x + 2y" {
		t.Errorf("the mistake is put in %q, of %q", mistake.Text, mistake.Definition)
	}
	if got := parseAll(t, s, "good")[0]; got != Coordinate("x") {
		t.Errorf("after the mistakes, x is read as %v", got)
	}
}

func TestRelations(t *testing.T) {
	s := testScope()
	for _, text := range []string{"u_t = x", "u_t == x"} {
		if left, right, err := s.ParseRelation(text); err != nil || left != Field("u", "t") || right != Coordinate("x") {
			t.Errorf("%s is read as %v and %v, with error %v", text, left, right, err)
		}
	}
	for text, cause := range map[string]string{"u": "two sides", "u = v = 0": "exactly one", "(u = 0": "never closed", "u < 0": `unexpected "<"`} {
		_, _, err := s.ParseRelation(text)
		_ = wantMistake(t, err, text, cause)
	}
	if _, symbol, right, err := s.ParseComparison("x ≥ 2"); err != nil || symbol != ">=" || right != Const(2) {
		t.Errorf("x ≥ 2 is read with %q and %v, with error %v", symbol, right, err)
	}
}

func TestLimits(t *testing.T) {
	nest := func(open string, n int) string { return strings.Repeat(open, n) + "x" + strings.Repeat(")", n) }
	if got := mustParse(t, nest("(", MaxDepth-1)); got != Coordinate("x") {
		t.Errorf("x in brackets is read as %v", got)
	}
	s := testScope()
	s.Definitions = map[string]string{}
	for i := range MaxDepth + 1 {
		s.Definitions[fmt.Sprint("a", i)] = fmt.Sprint("a", i+1)
	}
	cases := map[string]string{
		nest("(", MaxDepth): "nested more than", strings.Repeat("-", MaxDepth) + "x": "nested more than",
		strings.Repeat("x^", MaxDepth) + "x": "nested more than", "a0": "nested more than",
		"x" + strings.Repeat(" ", MaxLength): "longer than",
	}
	if !testing.Short() {
		s.Definitions["wide"] = "d(" + nest("tan(x*", 30) + ", x, x)"
		cases[strings.Repeat("wide_x + ", 2000)+"1"] = "parts in all"
		cases["d("+nest("tan(x*", 30)+strings.Repeat(", x", 30)+")"] = "operations"
	}
	for text, cause := range cases {
		_, err := s.Parse(text)
		if message := wantMistake(t, err, text, cause).Error(); len(message) > 400 {
			t.Errorf("the message for %q has %d bytes", cause, len(message))
		}
	}
}

func TestFormat(t *testing.T) {
	for _, text := range []string{
		"-x^2", "(-x)^2", "(x^y)^t", "x^(y^t)", "(-2)^x", "x^(-2)", "x - (y + t)", "x - 2*y", "x/(y/t)", "x/y/t", "-1/x",
		"0.1 + u_xy", "1e-300*x", "2*bar(u)", "if(x <= y + 1, nx, nu)", "atan2(y, x)",
	} {
		if got := mustParse(t, text).String(); got != text {
			t.Errorf("%s is written as %s", text, got)
		}
	}
	if got := Field("u", "x", "mass").String(); got != "d(u, mass, x)" {
		t.Errorf("a derivative along a long name is written as %s", got)
	}
}

func TestFormatRoundTrips(t *testing.T) {
	random := seeded(1)
	for n := range trials(600) {
		e := mustParse(t, randomText(random, n, 3, "x", "y", "u", "v_xy", "nu", "nx", "bar(p)"))
		for _, e := range []Expr{e, D(e, "x")} {
			if back := mustParse(t, e.String()); back != e {
				t.Fatalf("%v\nis read back as\n%v", e, back)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"u_t + d(u*u, x) - nu*lap(u)", "-x^-2**y/3e-1", "d(if(0 < x <= 1, dn(u), w)*u, x)", "bar(u)·atan2(π, min(x, y))", "2x'' + (",
		"𝑢²·10⁻³ — ∂²u/∂x²", "∇²u + 2πx + uₓₓ",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := testScope()
		s.Axes[1].Max, s.Definitions = 2, map[string]string{"w": "v_x - u_y"}
		e, err := s.Parse(text)
		if err != nil {
			if _, ok := errors.AsType[*SyntaxError](err); !ok || !strings.HasSuffix(err.Error(), "^") {
				t.Fatalf("the error does not point at the text: %v", err)
			}
			return
		}
		// Written out, shared parts are repeated, so a large expression can pass the limits on text.
		if len(Find(KindOperation, e)) > 20 {
			return
		}
		if back := parseAll(t, s, e.String())[0]; back != e {
			t.Fatalf("%v is read back as %v", e, back)
		}
	})
}
