package diff

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jetpinn/jetpinn/kernels"
)

// Limits on an expression, far above real use.
const (
	MaxLength = 100_000 // bytes of text
	MaxDepth  = 200     // nested brackets, signs, powers and named expressions
	MaxOrder  = kernels.MaxDerivative - 1
	MaxParts  = 50_000 // distinct operations of a derivative
	// MaxWork bounds the time to read an expression. It counts symbols, and the parts of the result and of each derivative.
	MaxWork = 500_000
)

// parser reads the grammar below by recursive descent. It reports a mistake by
// panicking with a *SyntaxError, which Scope.parse recovers.
//
//	sum     = product {("+" | "-") product}
//	product = signed {("*" | "/") signed}
//	signed  = ("+" | "-") signed | atom ["^" signed | superscript]
//	atom    = number | name | name "(" arguments ")" | "(" sum ")"
type parser struct {
	scope          *Scope
	text           string
	definition     string
	previous, next token
	end            int // of next
}

func (p *parser) fail(at token, format string, args ...any) {
	panic(&SyntaxError{p.text, at.offset, fmt.Sprintf(format, args...), p.definition})
}

// spend counts work against the limit.
func (p *parser) spend(at token, work int) {
	if p.scope.work += work; p.scope.work > MaxWork {
		p.fail(at, "the expressions are too large: with their constants and derivatives they have more than %d parts in all", MaxWork)
	}
}

// whole reads a sum that the caller gets, and will go through part by part.
func (p *parser) whole() Expr {
	start := p.next
	e := p.sum()
	p.spend(start, Operations(e))
	return e
}

func (p *parser) advance() token {
	p.spend(p.next, 1)
	p.previous = p.next
	p.next, p.end = scan(p.text, p.end)
	return p.previous
}

func (p *parser) accept(symbols ...string) bool {
	if p.next.kind != tokenSymbol || !slices.Contains(symbols, p.next.text) {
		return false
	}
	p.advance()
	return true
}

// unexpected explains the next token, which cannot follow a whole operand.
func (p *parser) unexpected() {
	p.failIfPrimed()
	if p.next.kind == tokenSymbol {
		p.failIfForeign(p.next)
	}
	switch t := p.next; {
	case t.text == ")":
		p.fail(t, "unbalanced bracket: this ) has no (")
	case t.kind == tokenExponent:
		p.fail(t, "a power of a power needs brackets, as in (x^2)^3")
	case p.previous.kind == tokenNumber && fortranExponent.MatchString(p.text[t.offset:]):
		p.fail(t, "write an exponent with e, as in 1.5e-3, and a product with *")
	case t.kind != tokenSymbol || t.text == "(":
		p.fail(t, "an operator is missing; for a product write %s*%s", p.previous.text, cmp.Or(p.scope.separate(t.text), t.text))
	case t.text == "=":
		p.fail(t, "unexpected =: a relation has exactly one, and an expression none")
	}
	p.fail(p.next, "unexpected %q", p.next.text)
}

var fortranExponent = regexp.MustCompile(`^[dD][-+]?\d`)

func (p *parser) finish() {
	if p.next.kind != tokenEnd {
		p.unexpected()
	}
}

func (p *parser) closeBracket(open token) {
	if p.next.kind == tokenEnd || p.next.text == "=" {
		p.fail(open, "unbalanced bracket: this ( is never closed")
	}
	if !p.accept(")") {
		p.unexpected()
	}
}

func (p *parser) sum() Expr {
	e := p.product()
	for p.accept("+", "-") {
		if at := p.previous; at.text == "+" {
			e = p.finite(at, add(e, p.product()))
		} else {
			e = p.finite(at, Sub(e, p.product()))
		}
	}
	return e
}

func (p *parser) product() Expr {
	e := p.signed()
	for p.accept("*", "/") {
		if at := p.previous; at.text == "*" {
			e = p.finite(at, Mul(e, p.signed()))
		} else {
			e = p.finite(at, Div(e, p.signed()))
		}
	}
	return e
}

// finite refuses an expression whose constant factor came out as NaN or infinite.
func (p *parser) finite(at token, e Expr) Expr {
	if c, _ := e.factor(); math.IsNaN(c) || math.IsInf(c, 0) {
		p.fail(at, "%s gives %v here, which is not a finite number", at.text, c)
	}
	return e
}

func (p *parser) signed() Expr {
	if p.scope.depth++; p.scope.depth > MaxDepth {
		p.fail(p.next, "nested more than %d deep", MaxDepth)
	}
	defer func() { p.scope.depth-- }()
	if p.accept("+") {
		return p.signed()
	}
	if p.accept("-") {
		return Scale(-1, p.signed())
	}
	e := p.atom()
	if at := p.next; p.accept("^") {
		return p.finite(at, Apply(kernels.OpPow, e, p.signed()))
	}
	if p.next.kind == tokenExponent {
		at := p.advance()
		return p.finite(at, Apply(kernels.OpPow, e, p.number(at)))
	}
	return e
}

func (p *parser) number(t token) Expr {
	value, _ := strconv.ParseFloat(t.text, 64) // overflow gives Inf, which finite refuses
	return p.finite(t, Const(value))
}

func (p *parser) atom() Expr {
	switch t := p.advance(); {
	case t.kind == tokenNumber:
		return p.number(t)
	case t.kind == tokenName && p.next.text == "(":
		return p.call(t)
	case t.kind == tokenName:
		return p.name(t)
	case t.text == "(":
		e := p.sum()
		p.closeBracket(t)
		return e
	case t.kind == tokenEnd:
		p.fail(t, "the expression ends where a number, a name or ( should follow")
	}
	p.failIfForeign(p.previous)
	p.fail(p.previous, "unexpected %q where a number, a name or ( should be", p.previous.text)
	return Expr{}
}

// condition reads a comparison, or a chain of them such as 0 < x < 1.
func (p *parser) condition() Expr {
	var comparisons []Expr
	for left := p.sum(); p.accept("<", "<=", ">", ">="); {
		symbol := p.previous.text // before sum moves on
		right := p.sum()
		op, small, large := kernels.OpLess, left, right
		if strings.HasSuffix(symbol, "=") {
			op = kernels.OpLessEqual
		}
		if symbol[0] == '>' {
			small, large = right, left
		}
		comparisons, left = append(comparisons, Apply(op, small, large)), right
	}
	if len(comparisons) == 0 {
		p.fail(p.next, "if needs a comparison with <, <=, > or >=, as in if(x < 0, 1, 2)")
	}
	all := one
	for _, comparison := range comparisons {
		all = Mul(all, comparison)
	}
	return all
}

// choose returns yes where the condition holds and no elsewhere, as selections on single comparisons.
func choose(condition, yes, no Expr) Expr {
	if both, ok := condition.is(kernels.OpMul); ok {
		return choose(both[0], choose(both[1], yes, no), no)
	}
	return Apply(kernels.OpSelect, condition, yes, no)
}
