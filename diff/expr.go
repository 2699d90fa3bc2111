package diff

import (
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/jetpinn/jetpinn/kernels"
)

// Kind says what an expression is. Kinds are bits, so that Has can take several.
type Kind uint8

// The kinds of expression. Coordinates, normals, variables and fields are the leaves.
const (
	KindConstant   Kind = 1 << iota
	KindCoordinate      // an independent variable that derivatives are taken along
	KindNormal          // a component of the outward normal
	KindVariable        // a value that does not change along coordinates, such as an unknown
	KindField           // a function of the coordinates, or one of its derivatives
	KindBar             // a filtered expression
	KindOperation

	leafKinds = KindCoordinate | KindNormal | KindVariable | KindField
)

// Expr is an immutable expression. Expressions of the same structure are ==,
// so they serve as map keys and common subexpressions are shared. The zero Expr is not valid.
type Expr struct{ handle unique.Handle[node] }

type node struct {
	kind  Kind
	holds Kind // every kind in the tree
	op    kernels.Op
	args  [3]Expr
	bits  uint64 // a constant's value; bits, so that NaN equals itself
	name  string
	along string // a field's derivative: sorted coordinate names, joined by commas
	hash  uint64 // orders operands alike in every run, which addresses would not
}

func intern(n node) Expr {
	h := fnv.New64a()
	_, _ = h.Write([]byte(n.name + "/" + n.along))
	n.hash, n.holds = h.Sum64()^n.bits^uint64(n.kind)<<8^uint64(n.op), n.kind
	for _, arg := range n.operands() {
		child := arg.node()
		n.hash = (n.hash ^ n.hash>>29 ^ child.hash) * 0x9e3779b97f4a7c15
		n.holds |= child.holds
	}
	return Expr{unique.Make(n)}
}

func (e Expr) node() node { return e.handle.Value() }

func (n *node) operands() []Expr {
	count := 0
	for count < len(n.args) && n.args[count] != (Expr{}) {
		count++
	}
	return n.args[:count]
}

// Const returns the number v.
func Const(v float64) Expr {
	if v == 0 {
		v = 0 // one zero, whatever its sign
	}
	return intern(node{kind: KindConstant, bits: math.Float64bits(v)})
}

var zero, one = Const(0), Const(1)

// Coordinate returns the coordinate of that name.
func Coordinate(name string) Expr { return intern(node{kind: KindCoordinate, name: name}) }

// Normal returns the component of the outward normal along a coordinate.
func Normal(coordinate string) Expr { return intern(node{kind: KindNormal, name: coordinate}) }

// Variable returns a named value whose derivative along every coordinate is zero.
func Variable(name string) Expr { return intern(node{kind: KindVariable, name: name}) }

// Field returns a named function of the coordinates, differentiated once along each of along.
func Field(name string, along ...string) Expr {
	sorted := slices.Sorted(slices.Values(along))
	return intern(node{kind: KindField, name: name, along: strings.Join(sorted, ",")})
}

// Bar returns e averaged over a filter's stencil.
func Bar(e Expr) Expr {
	if !e.Has(KindCoordinate | KindNormal | KindField) {
		return e
	}
	return intern(node{kind: KindBar, args: [3]Expr{e}})
}

// Kind returns the kind of e itself.
func (e Expr) Kind() Kind { return e.node().kind }

// Has reports whether e, or any part of it, is of one of the kinds.
func (e Expr) Has(kinds Kind) bool { return e.node().holds&kinds != 0 }

// Name returns a leaf's name. For a normal it is the coordinate's.
func (e Expr) Name() string { return e.node().name }

// Along returns the coordinates that a field is differentiated along, sorted.
func (e Expr) Along() []string {
	if along := e.node().along; along != "" {
		return strings.Split(along, ",")
	}
	return nil
}

// Constant returns e's value if it is a number.
func (e Expr) Constant() (float64, bool) {
	n := e.node()
	return math.Float64frombits(n.bits), n.kind == KindConstant
}

// Operation returns the operation at e's root and its operands, which are nil if e is not of KindOperation.
func (e Expr) Operation() (kernels.Op, []Expr) {
	n := e.node()
	if n.kind != KindOperation {
		return 0, nil
	}
	return n.op, n.operands()
}

// is returns e's operands if e applies op.
func (e Expr) is(op kernels.Op) ([3]Expr, bool) {
	n := e.node()
	return n.args, n.kind == KindOperation && n.op == op
}

// Coordinates returns the coordinate of each name.
func Coordinates(names []string) []Expr {
	leaves := make([]Expr, len(names))
	for i, name := range names {
		leaves[i] = Coordinate(name)
	}
	return leaves
}

// Hidden returns a numbered variable whose name no user's can equal.
func Hidden(role string, number int) Expr { return Variable("#" + role + strconv.Itoa(number)) }
