package problem

import (
	"math"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
)

// leftSide returns the left side of an integral relation where u is exp(x), or exp(t), and unknowns are 3.
func leftSide(s *System, term Term) float64 {
	q := term.Quadrature
	at := func(node int) func(diff.Expr) float64 {
		return func(leaf diff.Expr) float64 {
			axis := slices.IndexFunc(s.Coordinates, func(x Coordinate) bool { return x.Name == leaf.Name() })
			switch leaf.Kind() {
			case diff.KindCoordinate:
				return q.Points.Coordinates[axis][node]
			case diff.KindNormal:
				return q.Points.Normals[axis][node]
			case diff.KindField:
				return math.Exp(q.Points.Coordinates[q.Axes[0]][node])
			}
			return 3
		}
	}
	return diff.Eval(diff.Rewrite(func(e diff.Expr) (diff.Expr, bool) {
		sum := 0.0
		for node, weight := range q.Weights {
			sum += weight * diff.Eval(e, at(node))
		}
		return diff.Const(sum), e.Kind() == diff.KindBar
	}, term.Relations[0].Left)[0], at(0))
}

func TestIntegralsHaveTheirValues(t *testing.T) {
	const e = math.E
	for _, c := range []struct {
		domain, condition string
		want              float64
	}{
		{"x", "domain = 'integral(u^2) = 1'", (e*e - 1) / 2},
		{"t", "'t < 0.5' = 'mean(u) = 1'", 2 * (math.Sqrt(e) - 1)},
		{"t", "'t < 0.6 | t > 0.3' = 'integral(u) = 1'", e - 1},
		{"t x y", "'x = 1, y < 0.5' = 'integral(u*nx) = t'", e / 2},
		{"t x y", "boundary = 'integral(u*nx + k) = 0'", e - 1 + 12},
		{"x y", "boundary = 'integral(k) + mean(k) = 0'", 15},
		{"t x", "boundary = 'integral(u*nx) = 0'", e - 1},
		{"t x", "'t = 1' = 'integral(x*u)/integral(u) = 0'", 1 / (e - 1)},
	} {
		s := mustCompile(t, stated("u", c.domain, "u = k", c.condition+"; [unknowns]; k = 1"), nil)
		if got := leftSide(s, s.Conditions[0]); math.Abs(got-c.want) > 1e-13*c.want {
			t.Errorf("%s gives %.15g, want %.15g", c.condition, got, c.want)
		}
	}
}

func TestIntegralsAreConditionsOfTheirOwn(t *testing.T) {
	s := mustCompile(t, stated("u", "x y", "lap(u) = 0; mass = 1",
		"domain = 'mean(u*x) = 0'; 'x = 1' = ['u_y = 0', 'integral(dn(u)) = 1']; rest = 'dn(u) = 0'; [constants]; mass = 'integral(u)'"), nil)
	var got [][]any
	for _, term := range slices.Concat(s.Equations, s.Conditions) {
		got = append(got, []any{term.Relations[0].Name, len(term.Relations), term.Quadrature != nil, term.Region.Measure()})
	}
	same(t, "terms", got, [][]any{
		{"equation.1", 1, false, 1.0}, {"domain.1", 1, true, 1.0}, {"x = 1 #1", 1, false, 1.0}, {"x = 1 #2", 1, true, 1.0},
		{"rest.1", 1, false, 3.0}, {"equation.2", 1, true, 1.0},
	})
	same(t, "warnings", s.Warnings, nil)
	same(t, "warnings", mustCompile(t, stated("u", "x", "u_xx = 1", "'x = 0' = 'u = 0'; domain = 'mean(u) = 1'"), nil).Warnings, nil)
}

func TestMistakesInIntegrals(t *testing.T) {
	for _, c := range []struct{ lines, line, cause string }{
		{"domain = 'integral(u) = u'", "7", "uses the field u"},
		{"domain = 'x*integral(u) = 1'", "7", "uses the coordinate x"},
		{"boundary = 'integral(u) = nx'", "7", "uses a normal"},
		{"domain = 'integral(u*nx) = 1'", "7", "has none"},
		{"domain = 'integral(x) = 1'", "7", "no field or unknown"},
		{"domain = 'integral(u - mean(u)) = 1'", "7", "cannot hold another"},
		{"domain = 'integral(u) = bar(u)'", "7", "bar() cannot stand with"},
		{"'x < t' = 'integral(u) = 1'", "7", "changes with time"},
		{"[exact]; u = 'mean(x)'", "8", "only an equation or a condition"},
		{"[output]; u = 'u - mean(u)'", "8", "only an equation or a condition"},
		{"[[data]]; values = { t = [0], x = [0], m = [1] }; columns = { 'mean(u)' = 'm' }", "9", "only an equation or a condition"},
	} {
		_, err := compile(stated("u", "t x", "u_t = u", c.lines), nil)
		refused(t, err, "p.toml:"+c.line, c.cause)
	}
}
