package diff

import "math"

// walk visits each distinct part of the expressions once, operands first.
func walk(exprs []Expr, visit func(Expr)) {
	seen := map[Expr]bool{}
	var descend func(Expr)
	descend = func(e Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		n := e.node()
		for _, arg := range n.operands() {
			descend(arg)
		}
		visit(e)
	}
	for _, e := range exprs {
		descend(e)
	}
}

// Find returns the distinct parts of the expressions that are of one of the kinds, in order of appearance.
func Find(kinds Kind, exprs ...Expr) []Expr {
	var found []Expr
	walk(exprs, func(e Expr) {
		if e.Kind()&kinds != 0 {
			found = append(found, e)
		}
	})
	return found
}

// Operations counts the distinct operations in the expressions.
func Operations(exprs ...Expr) int { return len(Find(KindOperation, exprs...)) }

// Order returns the highest order of a field's derivative in the expressions.
func Order(exprs ...Expr) int {
	order := 0
	for _, field := range Find(KindField, exprs...) {
		order = max(order, len(field.Along()))
	}
	return order
}

// Rewrite returns the expressions with parts replaced. It offers each part to replace,
// outermost first, and looks inside those that are declined.
func Rewrite(replace func(Expr) (Expr, bool), exprs ...Expr) []Expr {
	done := map[Expr]Expr{}
	var rewrite func(Expr) Expr
	rewrite = func(e Expr) Expr {
		result, ok := done[e]
		if ok {
			return result
		}
		if result, ok = replace(e); !ok {
			n := e.node()
			args := n.operands()
			for i, arg := range args {
				args[i] = rewrite(arg)
			}
			switch n.kind {
			case KindOperation:
				result = Apply(n.op, args...)
			case KindBar:
				result = Bar(args[0])
			default:
				result = e
			}
		}
		done[e] = result
		return result
	}
	results := make([]Expr, len(exprs))
	for i, e := range exprs {
		results[i] = rewrite(e)
	}
	return results
}

// Substitute returns the expressions with leaves replaced by their values, all at once.
// The derivatives of a replaced field become the derivatives of its value.
func Substitute(values map[Expr]Expr, exprs ...Expr) []Expr {
	return Rewrite(func(e Expr) (Expr, bool) {
		if value, ok := values[e]; ok || e.Kind() != KindField {
			return value, ok
		}
		if value, ok := values[Field(e.Name())]; ok {
			return D(value, e.Along()...), true
		}
		return e, true
	}, exprs...)
}

// Eval returns the value of e given those of its leaves. It takes bar(e) to be e.
// It suits a few points; Compile is for many.
func Eval(e Expr, leaf func(Expr) float64) float64 {
	values := map[Expr]float64{}
	walk([]Expr{e}, func(part Expr) {
		switch n := part.node(); n.kind {
		case KindConstant:
			values[part] = math.Float64frombits(n.bits)
		case KindBar:
			values[part] = values[n.args[0]]
		case KindOperation:
			values[part] = n.op.Apply(values[n.args[0]], values[n.args[1]], values[n.args[2]], 0)
		default:
			values[part] = leaf(part)
		}
	})
	return values[e]
}

// Unfiltered returns the expressions with bar(e) read as e.
func Unfiltered(exprs ...Expr) []Expr {
	return Rewrite(func(e Expr) (Expr, bool) { return e.node().args[0], e.Kind() == KindBar }, exprs...)
}

// Extract replaces each largest part of the expressions that is wanted by Hidden(role, i), and returns
// those parts too. Numbers stay, and so do constant factors, which Carry compares.
func Extract(role string, wanted func(Expr) bool, exprs ...Expr) (rest, parts []Expr) {
	rest = Rewrite(func(e Expr) (Expr, bool) {
		if factor, _ := e.factor(); factor != 1 || e == one || !wanted(e) {
			return e, false
		}
		parts = append(parts, e)
		return Hidden(role, len(parts)-1), true
	}, exprs...)
	return rest, parts
}
