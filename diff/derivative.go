package diff

import (
	"math"

	"github.com/jetpinn/jetpinn/kernels"
)

// D returns the derivative of e along each of the coordinates in turn.
func D(e Expr, along ...string) Expr {
	for _, coordinate := range along {
		e = derive(e, func(leaf Expr) Expr { return leafDerivative(leaf, coordinate) })
	}
	return e
}

func leafDerivative(leaf Expr, coordinate string) Expr {
	switch {
	case leaf.Kind() == KindField:
		return Field(leaf.Name(), append(leaf.Along(), coordinate)...)
	case leaf.Kind() == KindCoordinate && leaf.Name() == coordinate:
		return one
	}
	return zero
}

// Partial returns the derivative of e with respect to one leaf, the others being held fixed.
func Partial(e, leaf Expr) Expr {
	return derive(e, func(other Expr) Expr {
		if other == leaf {
			return one
		}
		return zero
	})
}

// Pullback returns Σ seeds[i]·∂exprs[i]/∂leaf, the adjoint of a leaf. It is made of forward
// derivatives, because a reverse sweep would multiply by the NaN of a branch not taken.
func Pullback(exprs, seeds []Expr, leaf Expr) Expr {
	sum := zero
	for i, e := range exprs {
		sum = add(sum, Mul(seeds[i], Partial(e, leaf)))
	}
	return sum
}

// derive applies the chain rule to e, given the derivatives of its leaves.
func derive(e Expr, ofLeaf func(Expr) Expr) Expr {
	slopes := map[Expr]Expr{{}: zero}
	walk([]Expr{e}, func(part Expr) {
		n := part.node()
		da, db, dc := slopes[n.args[0]], slopes[n.args[1]], slopes[n.args[2]]
		switch {
		case n.kind&leafKinds != 0:
			slopes[part] = ofLeaf(part)
		case da == zero && db == zero && dc == zero:
			slopes[part] = zero
		case n.kind == KindBar:
			slopes[part] = Bar(da)
		default:
			slopes[part] = chain(part, da, db, dc)
		}
	})
	return slopes[e]
}

// chain returns the derivative of the operation e, given those of its operands.
func chain(e, da, db, dc Expr) Expr {
	n := e.node()
	a, b := n.args[0], n.args[1]
	switch n.op {
	case kernels.OpAdd:
		return add(da, db)
	case kernels.OpMul:
		return add(Mul(da, b), Mul(a, db))
	case kernels.OpDiv:
		return Div(Sub(da, Mul(e, db)), b)
	case kernels.OpPow:
		byBase := Mul(Mul(b, Apply(kernels.OpPow, a, Sub(b, one))), da)
		// 0^b does not change with b, where e·log(a) would be NaN.
		nonzero := Apply(kernels.OpSelect, Apply(kernels.OpLess, zero, Apply(kernels.OpAbs, a)), a, one)
		return add(byBase, Mul(Mul(e, Apply(kernels.OpLog, nonzero)), db))
	case kernels.OpAtan2:
		return Div(Sub(Mul(b, da), Mul(a, db)), add(Mul(a, a), Mul(b, b)))
	case kernels.OpSelect:
		return Apply(kernels.OpSelect, a, db, dc)
	case kernels.OpAbs:
		return Apply(kernels.OpSelect, Apply(kernels.OpLess, a, zero), Scale(-1, da), da)
	case kernels.OpMin:
		return Apply(kernels.OpSelect, Apply(kernels.OpLess, a, b), da, db)
	case kernels.OpMax:
		return Apply(kernels.OpSelect, Apply(kernels.OpLess, b, a), da, db)
	case kernels.OpSqrt:
		return Div(da, Scale(2, e))
	case kernels.OpExp:
		return Mul(e, da)
	case kernels.OpLog:
		return Div(da, a)
	case kernels.OpSin:
		return Mul(Apply(kernels.OpCos, a), da)
	case kernels.OpCos:
		return Scale(-1, Mul(Apply(kernels.OpSin, a), da))
	case kernels.OpTan:
		return Mul(add(one, Mul(e, e)), da)
	case kernels.OpTanh:
		return Mul(Sub(one, Mul(e, e)), da)
	case kernels.OpSinh:
		return Mul(Apply(kernels.OpCosh, a), da)
	case kernels.OpCosh:
		return Mul(Apply(kernels.OpSinh, a), da)
	case kernels.OpAtan:
		return Div(da, add(one, Mul(a, a)))
	case kernels.OpErf:
		return Scale(2/math.SqrtPi, Mul(Apply(kernels.OpExp, Scale(-1, Mul(a, a))), da))
	}
	return zero // comparisons
}
