package diff

import (
	"math"

	"github.com/jetpinn/jetpinn/kernels"
)

// Assignment asks for a value in a row of an arena.
type Assignment struct {
	Row   int
	Value Expr
}

// Compile turns assignments into register code over the rows of an arena.
//
// inputs gives the row of every leaf. Temporaries take height rows each, from row scratch up to end.
// Each stage becomes its own code, which may use what earlier stages computed and may be run again.
// Assignments take effect in order, so one may overwrite an input that no later one holds.
func Compile(inputs map[Expr]int, scratch, height int, stages ...[]Assignment) (code [][]kernels.Instruction, end int) {
	c := compiler{computed: map[Expr]*value{}}
	for leaf, row := range inputs {
		c.computed[leaf] = &value{row: row, placed: true}
	}
	for c.stage = range stages {
		for _, assignment := range stages[c.stage] {
			emitted := len(c.steps)
			v := c.value(assignment.Value)
			if len(c.steps) == emitted {
				v = c.emit(kernels.OpCopy, 0, v)
			}
			v.row, v.placed = assignment.Row, true
		}
	}
	return c.allocate(len(stages), scratch, height)
}

// value is the result of one instruction, or an input.
type value struct {
	op       kernels.Op
	imm      float64
	operands []*value
	stage    int
	lastUse  *value
	row      int
	placed   bool // its row is not a temporary that may be reused
}

type compiler struct {
	computed map[Expr]*value
	steps    []*value
	stage    int
}

func (c *compiler) emit(op kernels.Op, imm float64, operands ...*value) *value {
	v := &value{op: op, imm: imm, operands: operands, stage: c.stage}
	for _, operand := range operands {
		operand.lastUse = v
	}
	c.steps = append(c.steps, v)
	return v
}

func (c *compiler) value(e Expr) *value {
	v, ok := c.computed[e]
	if !ok {
		v = c.lower(e)
		c.computed[e] = v
	}
	return v
}

// lower chooses the instructions for e.
func (c *compiler) lower(e Expr) *value {
	factor, rest := e.factor()
	op, args := e.Operation()
	switch {
	case rest == one:
		return c.emit(kernels.OpFill, factor)
	case rest != e:
		return c.emit(kernels.OpScale, factor, c.value(rest))
	case args == nil:
		panic("diff: no row holds " + e.String())
	case op == kernels.OpAdd:
		if v := c.fusedSum(args[0], args[1]); v != nil {
			return v
		}
		if v := c.fusedSum(args[1], args[0]); v != nil {
			return v
		}
	case op == kernels.OpPow:
		if cheaper, ok := expandPower(args[0], args[1]); ok {
			return c.value(cheaper)
		}
	case op == kernels.OpTan:
		return c.value(Div(Apply(kernels.OpSin, args[0]), Apply(kernels.OpCos, args[0])))
	case op == kernels.OpCosh:
		growth := Apply(kernels.OpExp, Apply(kernels.OpAbs, args[0]))
		return c.value(Scale(0.5, add(growth, Div(one, growth))))
	case op == kernels.OpSinh: // A difference of exponentials would cancel near 0.
		return c.value(Mul(Apply(kernels.OpTanh, args[0]), Apply(kernels.OpCosh, args[0])))
	}
	operands := make([]*value, len(args))
	for i, arg := range args {
		operands[i] = c.value(arg)
	}
	return c.emit(op, 0, operands...)
}

// fusedSum emits a + b as one instruction if b is a number or a product, and otherwise returns nil.
func (c *compiler) fusedSum(a, b Expr) *value {
	factor, rest := b.factor()
	if rest == one {
		return c.emit(kernels.OpShift, factor, c.value(a))
	}
	if rest != b {
		sum := c.value(a)
		return c.emit(kernels.OpScaleAdd, factor, c.value(rest), sum)
	}
	if args, ok := b.is(kernels.OpMul); ok {
		sum := c.value(a)
		return c.emit(kernels.OpMulAdd, 0, c.value(args[0]), c.value(args[1]), sum)
	}
	return nil
}

// expandPower rewrites the common powers with operations that are vectorised.
func expandPower(base, exponent Expr) (Expr, bool) {
	const largest = 64
	if b, ok := base.Constant(); ok && b > 0 {
		return Apply(kernels.OpExp, Scale(math.Log(b), exponent)), true
	}
	n, ok := exponent.Constant()
	power := func(n float64) Expr { return Apply(kernels.OpPow, base, Const(n)) }
	switch {
	case !ok || math.Abs(n) > largest || 2*n != math.Round(2*n):
		return Expr{}, false
	case n < 0:
		return Div(one, power(-n)), true
	case n == 0.5:
		return Apply(kernels.OpSqrt, base), true
	case n != math.Round(n):
		return Mul(power(n-0.5), power(0.5)), true
	}
	return Mul(power(math.Floor(n/2)), power(math.Ceil(n/2))), true
}

// allocate gives each temporary a row, reusing those that are no longer needed.
func (c *compiler) allocate(stages, end, height int) ([][]kernels.Instruction, int) {
	code := make([][]kernels.Instruction, stages)
	var free []int
	for _, v := range c.steps {
		var rows [3]int
		for i, operand := range v.operands {
			rows[i] = operand.row
			if operand.lastUse == v && operand.stage == v.stage && !operand.placed {
				free, operand.lastUse = append(free, operand.row), nil
			}
		}
		if !v.placed {
			if len(free) == 0 {
				free, end = append(free, end), end+height
			}
			v.row, free = free[len(free)-1], free[:len(free)-1]
		}
		code[v.stage] = append(code[v.stage], kernels.Instruction{Op: v.op, Dst: v.row, A: rows[0], B: rows[1], C: rows[2], Imm: v.imm})
	}
	return code, end
}
