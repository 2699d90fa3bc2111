package diff

import (
	"math"

	"github.com/jetpinn/jetpinn/kernels"
)

// Expressions are kept in a light normal form: constants are folded, a product's
// constant factor stands outermost and first, and a − b is a + (−1)·b.

// Add returns the sum of the terms.
func Add(terms ...Expr) Expr {
	sum := zero
	for _, term := range terms {
		sum = add(sum, term)
	}
	return sum
}

func add(a, b Expr) Expr {
	factorA, restA := a.factor()
	factorB, restB := b.factor()
	switch {
	case a == zero:
		return b
	case b == zero:
		return a
	case restA == restB:
		return Scale(factorA+factorB, restA)
	}
	return operation(kernels.OpAdd, a, b)
}

// Sub returns a − b.
func Sub(a, b Expr) Expr { return add(a, Scale(-1, b)) }

// Scale returns c·e.
func Scale(c float64, e Expr) Expr {
	factor, rest := e.factor()
	switch c *= factor; {
	case factor == 0:
		return zero
	case c == 0 || rest == one:
		return Const(c)
	case c == 1:
		return rest
	}
	return operation(kernels.OpMul, Const(c), rest)
}

// Mul returns a·b.
func Mul(a, b Expr) Expr {
	factorA, a := a.factor()
	factorB, b := b.factor()
	if a.node().hash > b.node().hash {
		a, b = b, a
	}
	switch {
	case factorA == 0 || factorB == 0:
		return zero
	case a == one:
		return Scale(factorA*factorB, b)
	case b == one:
		return Scale(factorA*factorB, a)
	}
	return Scale(factorA*factorB, operation(kernels.OpMul, a, b))
}

// Div returns a/b.
func Div(a, b Expr) Expr {
	factorA, a := a.factor()
	factorB, b := b.factor()
	if b == one {
		return Scale(factorA/factorB, a)
	}
	return Scale(factorA/factorB, operation(kernels.OpDiv, a, b))
}

// Apply returns op applied to the operands. It takes the operations that have no immediate.
func Apply(op kernels.Op, args ...Expr) Expr {
	switch op {
	case kernels.OpAdd:
		return add(args[0], args[1])
	case kernels.OpMul:
		return Mul(args[0], args[1])
	case kernels.OpDiv:
		return Div(args[0], args[1])
	case kernels.OpPow:
		switch args[1] {
		case zero:
			return one
		case one:
			return args[0]
		}
	case kernels.OpSelect:
		if args[0] == zero || args[1] == args[2] {
			return args[2]
		}
		if args[0].Kind() == KindConstant {
			return args[1]
		}
	}
	var values [3]float64
	for i, arg := range args {
		value, ok := arg.Constant()
		if !ok {
			return operation(op, args...)
		}
		values[i] = value
	}
	return Const(op.Apply(values[0], values[1], values[2], 0))
}

func operation(op kernels.Op, args ...Expr) Expr {
	n := node{kind: KindOperation, op: op}
	copy(n.args[:], args)
	return intern(n)
}

// factor splits e into a number and the rest.
func (e Expr) factor() (float64, Expr) {
	n := e.node()
	if n.kind == KindConstant {
		return math.Float64frombits(n.bits), one
	}
	if n.kind == KindOperation && n.op == kernels.OpMul {
		if c, ok := n.args[0].Constant(); ok {
			return c, n.args[1]
		}
	}
	return 1, e
}

// Summands returns the terms whose sum is e, with constant factors multiplied out.
func Summands(e Expr) []Expr {
	const most = 256 // shared sums could otherwise unfold exponentially
	terms := []Expr{e}
	for i := 0; i < len(terms) && len(terms) < most; {
		c, rest := terms[i].factor()
		if args, ok := rest.is(kernels.OpAdd); ok {
			terms[i] = Scale(c, args[0])
			terms = append(terms, Scale(c, args[1]))
		} else {
			i++
		}
	}
	return terms
}
