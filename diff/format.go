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
// Shared parts are repeated, so the text can be exponentially long. Once it is past MaxLength,
// and could not be read back, it is cut short and ends in an ellipsis.
func (e Expr) String() string {
	var w writer
	if w.write(e, bindsSum); w.Len() > MaxLength {
		w.WriteString("…")
	}
	return w.String()
}

type writer struct{ strings.Builder }

// write adds e, in brackets if it binds less tightly than its context.
func (w *writer) write(e Expr, context int) {
	if w.Len() > MaxLength {
		return
	}
	pieces, binds := e.spell()
	if binds < context {
		pieces = []piece{{"(", e, bindsSum}, {text: ")"}}
	}
	for _, p := range pieces {
		if w.Len() <= MaxLength {
			w.WriteString(p.text)
		}
		if p.operand != (Expr{}) {
			w.write(p.operand, p.context)
		}
	}
}

// A piece is a text, and the operand that follows it, if any.
type piece struct {
	text    string
	operand Expr
	context int
}

func (e Expr) spell() (pieces []piece, binds int) {
	n := e.node()
	a, b := n.args[0], n.args[1]
	switch n.kind {
	case KindConstant:
		value := math.Float64frombits(n.bits)
		if pieces = []piece{{text: strconv.FormatFloat(value, 'g', -1, 64)}}; value < 0 {
			return pieces, bindsProduct
		}
		return pieces, bindsAtom
	case KindNormal:
		return []piece{{text: "n" + n.name}}, bindsAtom
	case KindCoordinate, KindVariable, KindField:
		return []piece{{text: spellDerivative(n.name, e.Along())}}, bindsAtom
	case KindBar:
		return spellCall("bar", n.operands()), bindsAtom
	}
	switch n.op {
	case kernels.OpAdd:
		if c, _ := b.factor(); c < 0 {
			return []piece{{"", a, bindsSum}, {" - ", Scale(-1, b), bindsProduct}}, bindsSum
		}
		return []piece{{"", a, bindsSum}, {" + ", b, bindsProduct}}, bindsSum
	case kernels.OpMul:
		if a == Const(-1) {
			return []piece{{"-", b, bindsProduct}}, bindsProduct
		}
		if a.Kind() == KindConstant {
			return []piece{{"", a, bindsSum}, {"*", b, bindsProduct}}, bindsProduct
		}
		return []piece{{"", a, bindsProduct}, {"*", b, bindsPower}}, bindsProduct
	case kernels.OpDiv:
		return []piece{{"", a, bindsProduct}, {"/", b, bindsPower}}, bindsProduct
	case kernels.OpPow:
		return []piece{{"", a, bindsAtom}, {"^", b, bindsAtom}}, bindsPower
	case kernels.OpLess:
		return []piece{{"", a, bindsSum}, {" < ", b, bindsSum}}, bindsSum
	case kernels.OpLessEqual:
		return []piece{{"", a, bindsSum}, {" <= ", b, bindsSum}}, bindsSum
	}
	return spellCall(functionName(n.op), n.operands()), bindsAtom
}

func spellCall(name string, args []Expr) []piece {
	pieces := []piece{{name + "(", args[0], bindsSum}}
	for _, arg := range args[1:] {
		pieces = append(pieces, piece{", ", arg, bindsSum})
	}
	return append(pieces, piece{text: ")"})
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
