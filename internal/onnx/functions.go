package onnx

import (
	"math"
	"sync"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// formulas stand in for atan2, which ONNX lacks, and for the functions that onnxruntime has only in float32.
// They are in terms of first and second, and are right to a few roundings.
var formulas = map[kernels.Op]func() diff.Expr{
	kernels.OpCos: sync.OnceValue(cos), kernels.OpAtan: sync.OnceValue(atan),
	kernels.OpAtan2: sync.OnceValue(atan2), kernels.OpErf: sync.OnceValue(erf),
}

var (
	first, second = diff.Hidden("operand", 0), diff.Hidden("operand", 1)
	zero, one     = diff.Const(0), diff.Const(1)
)

func square(e diff.Expr) diff.Expr { return diff.Mul(e, e) }

func abs(e diff.Expr) diff.Expr { return diff.Apply(kernels.OpAbs, e) }

// ifLess is yes where a < b, and no elsewhere, as where either is NaN.
func ifLess(a, b, yes, no diff.Expr) diff.Expr {
	return diff.Apply(kernels.OpSelect, diff.Apply(kernels.OpLess, a, b), yes, no)
}

// cos is 1 − 2 sin²(x/2). Halving is exact, where adding π/2 would lose the digits of a large x.
func cos() diff.Expr {
	return diff.Sub(one, diff.Scale(2, square(diff.Apply(kernels.OpSin, diff.Scale(0.5, first)))))
}

// atan inverts an x beyond ±1, and halves the angle twice by x/(1 + √(1 + x²)). Then |x| < 0.2,
// and Taylor's series leaves out less than 0.2²⁴/25 of the result.
func atan() diff.Expr {
	const terms = 12
	x := ifLess(one, abs(first), diff.Div(one, first), first)
	for range 2 {
		x = diff.Div(x, diff.Add(one, diff.Apply(kernels.OpSqrt, diff.Add(one, square(x)))))
	}
	sum := zero
	for n := terms - 1; n >= 0; n-- {
		sum = diff.Sub(diff.Const(1/float64(2*n+1)), diff.Mul(square(x), sum))
	}
	angle, right := diff.Scale(4, diff.Mul(x, sum)), ifLess(first, zero, diff.Const(-math.Pi/2), diff.Const(math.Pi/2))
	return ifLess(one, abs(first), diff.Sub(right, angle), angle)
}

// atan2 finds the angle in the first quadrant, and reflects it.
func atan2() diff.Expr {
	y, x := first, second
	// v + 1/v has the sign of v, even that of −0, which decides between π and −π.
	ifNegative := func(v, yes, no diff.Expr) diff.Expr { return ifLess(diff.Add(v, diff.Div(one, v)), zero, yes, no) }
	atOrigin := diff.Apply(kernels.OpLessEqual, diff.Add(abs(x), abs(y)), zero)
	angle := diff.Apply(kernels.OpAtan, diff.Apply(kernels.OpSelect, atOrigin, zero, diff.Div(abs(y), abs(x))))
	angle = ifNegative(x, diff.Sub(diff.Const(math.Pi), angle), angle)
	return ifNegative(y, diff.Scale(-1, angle), angle)
}

// erf is 2/√π · x·exp(−x²) · Σ (2x²)ⁿ/(1·3···(2n + 1)), whose terms are all positive.
// Beyond ±6 it rounds to ±1, and there the terms left out come to 1e-17.
func erf() diff.Expr {
	const terms, flat = 100, 6
	x, sum := first, one
	for n := terms - 1; n > 0; n-- {
		sum = diff.Add(one, diff.Scale(2/float64(2*n+1), diff.Mul(square(x), sum)))
	}
	series := diff.Scale(2/math.SqrtPi, diff.Mul(diff.Mul(x, diff.Apply(kernels.OpExp, diff.Scale(-1, square(x)))), sum))
	return ifLess(diff.Const(flat), abs(x), ifLess(x, zero, diff.Const(-1), one), series)
}

// activate returns a layer's activation of z. The sigmoid goes through tanh, since onnxruntime
// fuses z·Sigmoid(z) into an operator that it has only in float32.
func activate(name string, z diff.Expr) diff.Expr {
	f, ok := kernels.ParseActivation(name)
	if !ok {
		return z
	}
	sigmoid := diff.Scale(0.5, diff.Add(one, diff.Apply(kernels.OpTanh, diff.Scale(0.5, z))))
	return [...]diff.Expr{
		kernels.Sigmoid: sigmoid, kernels.Swish: diff.Mul(z, sigmoid),
		kernels.Tanh: diff.Apply(kernels.OpTanh, z), kernels.Sin: diff.Apply(kernels.OpSin, z),
	}[f]
}
