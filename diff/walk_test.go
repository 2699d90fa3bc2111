package diff

import (
	"slices"
	"testing"
)

func TestEqualStructureIsEqual(t *testing.T) {
	for text, same := range map[string]string{
		"u*v": "v*u", "2*u*3": "6*u", "u + u": "2*u", "u - u": "0", "0*sin(u)": "-0", "u^1": "u/1", "u^0": "1",
		"(2*u)/(4*v)": "0.5*(u/v)", "if(1 < 2, u, v)": "u", "if(x < 0, u, u)": "u", "u_xy": "u_yx",
	} {
		if a, b := mustParse(t, text), mustParse(t, same); a != b {
			t.Errorf("%s is %v, but %s is %v", text, a, same, b)
		}
	}
}

func TestSummands(t *testing.T) {
	got, want := Summands(mustParse(t, "u - 2*(v - 3*sin(p + x))")), parseAll(t, testScope(), "u", "-2*v", "6*sin(p + x)")
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSubstituteIsSimultaneous(t *testing.T) {
	values := map[Expr]Expr{Field("u"): mustParse(t, "x*v"), Field("v"): Field("u"), Variable("nu"): Const(2)}
	got, want := Substitute(values, mustParse(t, "u_x + nu*bar(v_y) + p"))[0], mustParse(t, "v + x*v_x + 2*bar(u_y) + p")
	if p := randomPoint(seeded(8), got, want); !near(p.eval(got), p.eval(want), 1e-15) || !got.Has(KindBar) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExtractTakesTheLargestPartsOnce(t *testing.T) {
	e := mustParse(t, "3*sin(x + y)*u + exp(u*sin(x + y)) + 1")
	rest, parts := Extract("part", func(e Expr) bool { return !e.Has(KindField) }, e)
	if !slices.Equal(parts, []Expr{mustParse(t, "sin(x + y)")}) || rest[0].Has(KindCoordinate) {
		t.Fatalf("took %v, and left %v", parts, rest)
	}
	if back := Substitute(map[Expr]Expr{Hidden("part", 0): parts[0]}, rest...)[0]; back != e {
		t.Errorf("putting the part back gives %v, want %v", back, e)
	}
}
