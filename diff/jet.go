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

// JetRows says where an activation's jets lie in an arena. Each has Width rows in a channel, and channels Pitch rows apart.
type JetRows struct {
	Width, Pitch int
	Z, A         int // the activation's input and output; the same if there is one channel
	Slopes       int // f', f'' and so on: Order of them, and one more for the adjoint
	Adjoint      int // negative if only Forward is wanted
}

// Jet applies an activation to a jet, and takes the adjoint back. It holds no state of its own.
type Jet[T kernels.Float] struct {
	set              *kernels.Set[T]
	f                kernels.Activation
	rows             JetRows
	channels, slopes int
	laplacian        []T
	forward, adjoint *kernels.Program[T] // nil where the fused kernels serve
}

// jetChunk is how many rows a register program takes at a time, so that its temporaries stay in L1.
const jetChunk = 4

// NewJet prepares an activation. It may use the rows from scratch up to end, but keeps nothing in them.
func NewJet[T kernels.Float](set *kernels.Set[T], f kernels.Activation, c Channels, rows JetRows, scratch int) (jet *Jet[T], end int) {
	jet = &Jet[T]{set: set, f: f, rows: rows, channels: c.Len(), slopes: c.Order()}
	if rows.Adjoint >= 0 {
		jet.slopes++
	}
	if len(c.Partials) <= 1+kernels.MaxJetAxes && len(c.Partials[len(c.Partials)-1]) <= 1 {
		for _, weight := range c.Laplacian {
			jet.laplacian = append(jet.laplacian, T(weight))
		}
		return jet, scratch
	}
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

func (j *Jet[T]) tile(arena []T, row, channels int) kernels.Tile[T] {
	lanes := kernels.Lanes[T]()
	return kernels.Tile[T]{Data: arena[row*lanes:], Rows: j.rows.Width, Channels: channels, Stride: j.rows.Pitch * lanes}
}

// Forward computes the jet at A from the jet at Z.
func (j *Jet[T]) Forward(arena []T) {
	z, a, slopes := j.tile(arena, j.rows.Z, j.channels), j.tile(arena, j.rows.A, j.channels), j.tile(arena, j.rows.Slopes, j.slopes)
	n := j.rows.Width * kernels.Lanes[T]()
	j.set.Activate(j.f, a.Data[:n], slopes, z.Data[:n])
	if j.forward != nil {
		j.run(j.forward, arena)
	} else if j.channels > 1 {
		j.set.JetForward(a, z, slopes, j.laplacian)
	}
}

// Adjoint turns ∂L/∂a, in the Adjoint rows, into ∂L/∂z. It follows Forward.
func (j *Jet[T]) Adjoint(arena []T) {
	if j.adjoint != nil {
		j.run(j.adjoint, arena)
		return
	}
	j.set.JetAdjoint(j.tile(arena, j.rows.Adjoint, j.channels), j.tile(arena, j.rows.Z, j.channels), j.tile(arena, j.rows.Slopes, j.slopes), j.laplacian)
}

func (j *Jet[T]) run(program *kernels.Program[T], arena []T) {
	for row := 0; row < j.rows.Width; row += jetChunk {
		program.Run(arena[row*kernels.Lanes[T]():], min(jetChunk, j.rows.Width-row))
	}
}
