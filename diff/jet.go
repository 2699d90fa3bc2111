package diff

import (
	"slices"

	"github.com/jetpinn/jetpinn/kernels"
)

// A jet is a value with its derivatives, one in each channel. A linear layer acts on every channel alike.
// An activation a = f(z) mixes them, by Faà di Bruno's formula:
//
//	a_x = f' z_x      a_xx = f' z_xx + f'' z_x²      a_xxx = f' z_xxx + 3 f'' z_x z_xx + f''' z_x³
//
// Here the formula is simply the chain rule, applied to the symbol f with (f⁽ⁿ⁾)_x = f⁽ⁿ⁺¹⁾ z_x.
// The common channel sets have fused kernels; the others run the formula as a register program.

// JetRows says where an activation's jets lie in an arena.
type JetRows = kernels.JetRows

// Jet applies an activation to a jet, and takes the adjoint back. It holds no state of its own.
type Jet[T kernels.Float] struct {
	rule *kernels.Rule[T] // nil where no fused kernel serves, and the rest is needed

	set              *kernels.Set[T]
	f                kernels.Activation
	rows             JetRows
	slopes           int
	forward, adjoint *kernels.Program[T]
}

// jetChunk is how many rows a register program takes at a time, which spreads the cost of
// each instruction while its temporaries stay in the cache.
const jetChunk = 8

// fused reports whether a kernels.Rule serves the channels.
func (c Channels) fused() bool {
	return len(c.Partials) <= 1+kernels.MaxJetAxes && len(c.Partials[len(c.Partials)-1]) <= 1
}

// JetNeeds returns what an activation needs beside its output: whether its input must lie elsewhere,
// and how many channels of slopes.
func JetNeeds(f kernels.Activation, c Channels, adjoint bool) (apart bool, slopes int) {
	if c.fused() && f.Logistic() {
		return false, 0
	}
	if adjoint {
		return c.Len() > 1, c.Order() + 1
	}
	return !c.fused(), c.Order()
}

// NewJet prepares an activation. It may use the rows from scratch up to end, but keeps nothing in them.
func NewJet[T kernels.Float](set *kernels.Set[T], f kernels.Activation, c Channels, rows JetRows, scratch int) (jet *Jet[T], end int) {
	if c.fused() {
		return &Jet[T]{rule: set.NewRule(f, rows, len(c.Partials)-1, c.Laplacian)}, scratch
	}
	jet = &Jet[T]{set: set, f: f, rows: rows}
	_, jet.slopes = JetNeeds(f, c, rows.Adjoint >= 0)
	forward, adjoint, inputs := faaDiBruno(c, rows)
	code, end := Compile(inputs, scratch, jetChunk, forward)
	jet.forward = set.Compile(code[0])
	if rows.Adjoint >= 0 {
		code, adjointEnd := Compile(inputs, scratch, jetChunk, adjoint)
		jet.adjoint, end = set.Compile(code[0]), max(end, adjointEnd)
	}
	return jet, end + rows.Width
}

// faaDiBruno returns the rule for the channels, its adjoint, and the rows of their leaves.
func faaDiBruno(c Channels, rows JetRows) (forward, adjoint []Assignment, inputs map[Expr]int) {
	inputs = map[Expr]int{}
	slopes := make([]Expr, c.Order()+2)
	for n := range slopes {
		slopes[n] = Hidden("f", n)
		inputs[slopes[n]] = rows.Slopes + (n-1)*rows.Pitch
	}
	// through differentiates e, given the derivative of z and of other leaves.
	through := func(e, dz Expr, ofLeaf func(Expr) Expr) Expr {
		return derive(e, func(leaf Expr) Expr {
			if n := slices.Index(slopes, leaf); n >= 0 {
				return Mul(slopes[n+1], dz)
			}
			return ofLeaf(leaf)
		})
	}
	a := c.of(slopes[0], func(e Expr, along ...string) Expr {
		for _, x := range along {
			e = through(e, Field("z", x), func(leaf Expr) Expr { return leafDerivative(leaf, x) })
		}
		return e
	})
	if c.Laplacian != nil {
		a = c.collapse([]string{"z"}, a)
	}
	z, seeds := c.Leaves("z"), c.Leaves("adjoint")
	byValue := zero
	for i := range z {
		inputs[z[i]], inputs[seeds[i]] = rows.Z+i*rows.Pitch, rows.Adjoint+i*rows.Pitch
		forward = append(forward, Assignment{rows.A + i*rows.Pitch, a[i]})
		// A channel feeds only itself and later ones, so the adjoint can overwrite them in order.
		adjoint = append(adjoint, Assignment{rows.Adjoint + i*rows.Pitch, Pullback(a, seeds, z[i])})
		byValue = add(byValue, Mul(seeds[i], through(a[i], one, func(Expr) Expr { return zero })))
	}
	adjoint[0].Value = byValue
	return forward[1:], adjoint, inputs
}

// Forward computes the jet at A from the jet at Z.
func (j *Jet[T]) Forward(arena []T) {
	if j.rule != nil {
		j.rule.Forward(arena)
		return
	}
	lanes := kernels.Lanes[T]()
	slopes := kernels.Tile[T]{Data: arena[j.rows.Slopes*lanes:], Rows: j.rows.Width, Channels: j.slopes, Stride: j.rows.Pitch * lanes}
	j.set.Activate(j.f, arena[j.rows.A*lanes:], slopes, arena[j.rows.Z*lanes:][:j.rows.Width*lanes])
	j.run(j.forward, arena)
}

// Adjoint turns ∂L/∂a, in the Adjoint rows, into ∂L/∂z. It follows Forward.
func (j *Jet[T]) Adjoint(arena []T) {
	if j.rule != nil {
		j.rule.Adjoint(arena)
	} else {
		j.run(j.adjoint, arena)
	}
}

func (j *Jet[T]) run(program *kernels.Program[T], arena []T) {
	for row := 0; row < j.rows.Width; row += jetChunk {
		program.Run(arena[row*kernels.Lanes[T]():], min(jetChunk, j.rows.Width-row))
	}
}
