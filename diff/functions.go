package diff

import (
	"maps"
	"slices"

	"github.com/jetpinn/jetpinn/kernels"
)

type function struct {
	op    kernels.Op
	arity int
}

var functions = map[string]function{
	"sin": {kernels.OpSin, 1}, "cos": {kernels.OpCos, 1}, "tan": {kernels.OpTan, 1},
	"exp": {kernels.OpExp, 1}, "log": {kernels.OpLog, 1}, "sqrt": {kernels.OpSqrt, 1},
	"abs": {kernels.OpAbs, 1}, "tanh": {kernels.OpTanh, 1}, "sinh": {kernels.OpSinh, 1},
	"cosh": {kernels.OpCosh, 1}, "atan": {kernels.OpAtan, 1}, "erf": {kernels.OpErf, 1},
	"atan2": {kernels.OpAtan2, 2}, "min": {kernels.OpMin, 2}, "max": {kernels.OpMax, 2},
	"if": {kernels.OpSelect, 3},
}

// operators are called like functions, but act on the expression, not on its value.
var operators = []string{"d", "lap", "dn", "bar", "integral", "mean"}

// unreserved are the operators whose names users may also give to things of their own.
var unreserved = []string{"d", "integral", "mean"}

// element stands for dx in an integral, which is read as Bar(e·element). It tells an integral from
// bar(), and keeps that of a constant from being simplified away.
var element = Coordinate("#element")

// HasIntegral reports whether a parsed expression holds integral() or mean().
func HasIntegral(e Expr) bool {
	return e.Has(KindBar) && slices.Contains(Find(KindCoordinate, e), element)
}

// HasFilter reports whether a parsed expression holds bar().
func HasFilter(e Expr) bool {
	return slices.ContainsFunc(Find(KindBar, e), func(part Expr) bool { return !HasIntegral(part) })
}

// Integrate returns the expressions with each integral() and mean() in terms of Bar, which must then be
// taken as a sum with weights that add up to measure. The integral of a constant becomes a product.
func Integrate(measure float64, exprs ...Expr) []Expr {
	return Rewrite(func(e Expr) (Expr, bool) {
		if e.Kind() != KindBar {
			return e, false
		}
		integrand := Substitute(map[Expr]Expr{element: one}, e.node().args[0])[0]
		if sum := Bar(integrand); sum.Kind() == KindBar {
			return sum, true
		}
		return Scale(measure, integrand), true
	}, exprs...)
}

var callable = append(slices.Sorted(maps.Keys(functions)), operators...)

func functionName(op kernels.Op) string {
	for name, f := range functions {
		if f.op == op {
			return name
		}
	}
	panic("diff: an operation has no name")
}

// call reads the arguments of the function or operator that is named.
func (p *parser) call(name token) Expr {
	if !slices.Contains(callable, name.text) {
		p.failIfForeign(name)
		if _, known := p.lookup(name, name.text); known {
			p.fail(name, "%[1]s is not a function: write %[1]s alone, or %[1]s*(...) for a product", name.text)
		}
		p.fail(name, "unknown function %q%s", name.text, Suggestion(name.text, callable))
	}
	open := p.advance()
	var args []Expr
	for len(args) == 0 || p.accept(",") {
		if name.text == "if" && len(args) == 0 {
			args = append(args, p.condition())
		} else {
			args = append(args, p.sum())
		}
	}
	p.closeBracket(open)

	if name.text == "d" {
		return p.derivativeCall(name, args)
	}
	f := functions[name.text]
	if arity := max(f.arity, 1); len(args) != arity {
		p.fail(name, "%s takes %d argument(s), not %d", name.text, arity, len(args))
	}
	switch name.text {
	case "if":
		return choose(args[0], args[1], args[2])
	case "bar":
		if args[0].Has(KindBar) {
			p.fail(name, "bar() cannot hold another bar(), an integral() or a mean()")
		}
		return Bar(args[0])
	case "integral", "mean":
		return p.integral(name, args[0])
	case "lap":
		return p.overSpace(name, func(x string) Expr { return p.differentiate(name, args[0], x, x) })
	case "dn":
		return p.overSpace(name, func(x string) Expr { return Mul(Normal(x), p.differentiate(name, args[0], x)) })
	}
	return p.finite(name, Apply(f.op, args...))
}

func (p *parser) integral(name token, e Expr) Expr {
	if e.Has(KindBar) {
		p.fail(name, "%s() cannot hold another integral(), a mean() or a bar()", name.text)
	}
	if name.text == "mean" {
		return Div(Bar(Mul(e, element)), Bar(element))
	}
	return Bar(Mul(e, element))
}

func (p *parser) derivativeCall(name token, args []Expr) Expr {
	var along []string
	for _, arg := range args[1:] {
		if arg.Kind() == KindCoordinate {
			along = append(along, arg.Name())
		}
	}
	if len(along) == 0 || len(along) != len(args)-1 {
		p.fail(name, "d takes an expression and then coordinates, as in d(u, x) or d(u, x, x)")
	}
	return p.differentiate(name, args[0], along...)
}

func (p *parser) overSpace(name token, term func(coordinate string) Expr) Expr {
	space := p.scope.space()
	if len(space) == 0 {
		p.fail(name, "%s needs a space coordinate, and there is none", name.text)
	}
	sum := zero
	for _, coordinate := range space {
		sum = add(sum, term(coordinate))
	}
	return sum
}

// differentiate is D with the checks that a user's expression needs.
func (p *parser) differentiate(at token, e Expr, along ...string) Expr {
	for _, coordinate := range along {
		p.spend(at, Operations(e))
		if HasIntegral(e) && slices.Contains(p.scope.Integrated(), coordinate) {
			p.fail(at, "an integral or a mean is taken over %s, so it has no derivative along it; differentiate inside it", coordinate)
		}
		if where, jumps := p.jump(at, e, coordinate); jumps {
			p.fail(at, "this differentiates a coefficient that jumps at %[1]s = %.6[2]g, which would lose the flux condition there; "+
				`give each material a field and an equation of its own, and join them with a condition such as `+
				`"%[1]s = %.6[2]g" = ["u1 = u2", "k1*dn(u1) = k2*dn(u2)"]`, coordinate, where)
		}
		e = D(e, coordinate)
		if Order(e) > MaxOrder {
			p.fail(at, "derivatives of a field go up to order %d", MaxOrder)
		}
		parts := Operations(e)
		if parts > MaxParts {
			p.fail(at, "this derivative has more than %d operations", MaxParts)
		}
		p.spend(at, parts)
	}
	return e
}
