package onnx

import (
	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// lower returns the values of expressions, given those of their leaves. It translates the register code
// that the predictor would run, so powers and the like are spelt out in one place.
func (g *graph) lower(leaf func(diff.Expr) *tensor, exprs ...diff.Expr) []*tensor {
	leaves := diff.Find(diff.KindCoordinate|diff.KindVariable|diff.KindField, exprs...)
	inputs, assignments := map[diff.Expr]int{}, make([]diff.Assignment, len(exprs))
	for i, e := range exprs {
		assignments[i] = diff.Assignment{Row: i, Value: e}
	}
	for i, e := range leaves {
		inputs[e] = len(exprs) + i
	}
	code, end := diff.Compile(inputs, len(exprs)+len(leaves), 1, assignments)
	rows := make([]*tensor, end)
	for _, e := range leaves {
		rows[inputs[e]] = leaf(e)
	}
	for _, in := range code[0] {
		rows[in.Dst] = g.instruction(in.Op, rows[in.A], rows[in.B], rows[in.C], in.Imm)
	}
	return rows[:len(exprs)]
}

var (
	unary = map[kernels.Op]string{
		kernels.OpAbs: "Abs", kernels.OpSqrt: "Sqrt", kernels.OpExp: "Exp", kernels.OpLog: "Log", kernels.OpSin: "Sin",
		kernels.OpCos: "Cos", kernels.OpTanh: "Tanh", kernels.OpAtan: "Atan", kernels.OpErf: "Erf",
	}
	ofTwo = map[kernels.Op]string{
		kernels.OpAdd: "Add", kernels.OpMul: "Mul", kernels.OpDiv: "Div", kernels.OpMin: "Min", kernels.OpMax: "Max", kernels.OpPow: "Pow",
	}
	comparisons = map[kernels.Op]string{kernels.OpLess: "Less", kernels.OpLessEqual: "LessOrEqual"}
)

func (g *graph) instruction(op kernels.Op, a, b, c *tensor, imm float64) *tensor {
	if formula, ok := formulas[op]; ok && (g.element == typeDouble || unary[op] == "") {
		return g.lower(func(leaf diff.Expr) *tensor { return map[diff.Expr]*tensor{first: a, second: b}[leaf] }, formula())[0]
	}
	switch {
	case op == kernels.OpErf: // onnxruntime's makes 1 of NaN.
		return g.apply("Where", g.apply("IsNaN", a), a, g.apply(unary[op], a))
	case unary[op] != "":
		return g.apply(unary[op], a)
	case op == kernels.OpDiv && a == g.number(1): // onnxruntime fuses 1/b with a product, and can lose the other factor.
		return g.apply("Reciprocal", b)
	case ofTwo[op] != "":
		return g.apply(ofTwo[op], a, b)
	case comparisons[op] != "":
		return g.applyWith("Cast", attribute{"to", g.element}, g.apply(comparisons[op], a, b))
	}
	switch op {
	case kernels.OpFill:
		return g.number(imm)
	case kernels.OpCopy:
		return a
	case kernels.OpScale:
		return g.apply("Mul", a, g.number(imm))
	case kernels.OpShift:
		return g.apply("Add", a, g.number(imm))
	case kernels.OpScaleAdd:
		return g.apply("Add", g.apply("Mul", a, g.number(imm)), b)
	case kernels.OpMulAdd:
		return g.apply("Add", g.apply("Mul", a, b), c)
	case kernels.OpSelect:
		return g.apply("Where", g.truth(a), b, c)
	}
	panic("onnx: diff.Compile gave an operation that has no translation")
}

// truth returns whether a value is not zero.
func (g *graph) truth(value *tensor) *tensor {
	if value.operator == "Cast" { // of a comparison
		return value.operands[0]
	}
	return g.applyWith("Cast", attribute{"to", typeBool}, value)
}
