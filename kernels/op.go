package kernels

import "math"

// Op is an element-wise operation on the operands A, B and C and the constant Imm.
type Op uint8

// The operations. Those up to OpTanh are vectorised; the rest call package math.
const (
	OpFill      Op = iota // Imm
	OpCopy                // A
	OpAdd                 // A + B
	OpSub                 // A - B
	OpMul                 // A·B
	OpDiv                 // A / B
	OpMulAdd              // A·B + C
	OpScale               // Imm·A
	OpScaleAdd            // Imm·A + B
	OpShift               // A + Imm
	OpAbs                 // |A|
	OpSqrt                // √A
	OpMin                 // the smaller of A and B; NaN if either is
	OpMax                 // the larger of A and B; NaN if either is
	OpLess                // 1 if A < B, else 0
	OpLessEqual           // 1 if A ≤ B, else 0
	OpSelect              // B if A ≠ 0, else C, whatever the other holds
	OpExp
	OpLog
	OpSin
	OpCos
	OpTanh
	OpTan
	OpSinh
	OpCosh
	OpAtan
	OpAtan2 // the angle of the point (B, A)
	OpErf
	OpPow // A to the power B
)

var functions = [...]func(float64) float64{
	OpAbs: math.Abs, OpSqrt: math.Sqrt, OpExp: exp, OpLog: log, OpSin: math.Sin, OpCos: math.Cos,
	OpTanh: math.Tanh, OpTan: math.Tan, OpSinh: math.Sinh, OpCosh: math.Cosh, OpAtan: math.Atan, OpErf: math.Erf,
}

// exp mends math.Exp, which on amd64 overflows from 709.44 and not from 709.78.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// log mends math.Log, which on amd64 is wrong for subnormal numbers.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}

// Apply is the definition of op on one element.
func (op Op) Apply(a, b, c, imm float64) float64 {
	switch op {
	case OpFill:
		return imm
	case OpCopy:
		return a
	case OpAdd:
		return a + b
	case OpSub:
		return a - b
	case OpMul:
		return a * b
	case OpDiv:
		return a / b
	case OpMulAdd:
		return a*b + c
	case OpScale:
		return imm * a
	case OpScaleAdd:
		return imm*a + b
	case OpShift:
		return a + imm
	case OpMin:
		return min(a, b)
	case OpMax:
		return max(a, b)
	case OpLess:
		return choose(a < b, 1, 0)
	case OpLessEqual:
		return choose(a <= b, 1, 0)
	case OpSelect:
		return choose(a != 0, b, c)
	case OpAtan2:
		return math.Atan2(a, b)
	case OpPow:
		return math.Pow(a, b)
	default:
		return functions[op](a)
	}
}

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

// operands returns how many of A, B and C op reads.
func (op Op) operands() int {
	switch op {
	case OpFill:
		return 0
	case OpAdd, OpSub, OpMul, OpDiv, OpScaleAdd, OpMin, OpMax, OpLess, OpLessEqual, OpAtan2, OpPow:
		return 2
	case OpMulAdd, OpSelect:
		return 3
	default:
		return 1
	}
}
