package diff

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jetpinn/jetpinn/kernels"
)

// How tightly each form binds.
const (
	bindsSum = iota
	bindsProduct
	bindsPower
	bindsAtom
)

// String returns e in the expression language, with every digit needed to read it back.
func (e Expr) String() string { return e.format(bindsSum) }

// format writes e, in brackets if it binds less tightly than its context.
func (e Expr) format(context int) string {
	text, binds := e.spell()
	if binds < context {
		return "(" + text + ")"
	}
	return text
}

func (e Expr) spell() (text string, binds int) {
	n := e.node()
	a, b := n.args[0], n.args[1]
	switch n.kind {
	case KindConstant:
		value := math.Float64frombits(n.bits)
		if text = strconv.FormatFloat(value, 'g', -1, 64); value < 0 {
			return text, bindsProduct
		}
		return text, bindsAtom
	case KindNormal:
		return "n" + n.name, bindsAtom
	case KindCoordinate, KindVariable, KindField:
		return spellDerivative(n.name, e.Along()), bindsAtom
	case KindBar:
		return "bar(" + a.String() + ")", bindsAtom
	}
	switch n.op {
	case kernels.OpAdd:
		if c, _ := b.factor(); c < 0 {
			return a.String() + " - " + Scale(-1, b).format(bindsProduct), bindsSum
		}
		return a.String() + " + " + b.format(bindsProduct), bindsSum
	case kernels.OpMul:
		if a == Const(-1) {
			return "-" + b.format(bindsProduct), bindsProduct
		}
		if a.Kind() == KindConstant {
			return a.String() + "*" + b.format(bindsProduct), bindsProduct
		}
		return a.format(bindsProduct) + "*" + b.format(bindsPower), bindsProduct
	case kernels.OpDiv:
		return a.format(bindsProduct) + "/" + b.format(bindsPower), bindsProduct
	case kernels.OpPow:
		return a.format(bindsAtom) + "^" + b.format(bindsAtom), bindsPower
	case kernels.OpLess:
		return a.String() + " < " + b.String(), bindsSum
	case kernels.OpLessEqual:
		return a.String() + " <= " + b.String(), bindsSum
	}
	var args []string
	for _, arg := range n.operands() {
		args = append(args, arg.String())
	}
	return functionName(n.op) + "(" + strings.Join(args, ", ") + ")", bindsAtom
}

func spellDerivative(name string, along []string) string {
	letters := strings.Join(along, "")
	switch {
	case len(along) == 0:
		return name
	case utf8.RuneCountInString(letters) == len(along):
		return name + "_" + letters
	}
	return "d(" + name + ", " + strings.Join(along, ", ") + ")"
}
