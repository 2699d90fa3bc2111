package kernels

import (
	"slices"
	"unsafe"

	"github.com/jetpinn/jetpinn/asm"
)

// MaxJetAxes is the most first derivatives that a Rule carries.
const MaxJetAxes = 4

// JetRows says where an activation's jets lie in an arena. Each has Width rows in a channel, and channels Pitch rows apart.
type JetRows struct {
	Width, Pitch int
	Z, A         int // the activation's input and output
	Slopes       int // f′, f″ and so on: as many as the jet's order, and one more for the adjoint
	Adjoint      int // negative if only Forward is wanted
}

// Logistic reports whether f′ = c₀ + c₁f − f², as for sigmoid and tanh. The Rule of such an activation and its
// adjoint follow from the output alone, so it leaves the Slopes rows unused, and A may be Z even with an adjoint.
func (f Activation) Logistic() bool { return f == Sigmoid || f == Tanh }

// Rule applies a = f(z) to a jet with one of the common channel sets. Channel 0 is the value, the next 0 to
// MaxJetAxes are first derivatives, and a last one may be the weighted Laplacian Σ w_i ∂²/∂x_i²:
//
//	a_i = f′z_i    a_lap = f′z_lap + f″Σ w_i z_i²
//
// A may be Z if there is one channel or no adjoint. Its operands are checked once, as a call can
// last under 100 ns. It never changes, and is safe for concurrent use.
type Rule[T Float] struct {
	set                      *Set[T]
	f                        Activation
	rows                     JetRows
	axes, laplacians, slopes int
	form                     asm.Form
	end                      int               // of the elements that it uses
	constants                [MaxJetAxes + 2]T // the Laplacian's weights, then c₀ and c₁
}

// NewRule prepares a rule for that many first derivatives. laplacian has a weight for each, or is empty.
func (s *Set[T]) NewRule(f Activation, rows JetRows, axes int, laplacian []float64) *Rule[T] {
	require(uint(f) < uint(len(activationNames)) && uint(axes) <= MaxJetAxes && (len(laplacian) == 0 || len(laplacian) == axes),
		"kernels: a rule's activation or channels are wrong")
	require(uint(rows.Width|rows.Pitch|rows.Z|rows.A|rows.Slopes|max(rows.Adjoint, 0)) <= maxExtent && 0 < rows.Width && rows.Width <= rows.Pitch,
		"kernels: a rule's rows are wrong")
	rows.Adjoint = max(rows.Adjoint, -1)
	r := &Rule[T]{set: s, f: f, rows: rows, axes: axes, laplacians: min(len(laplacian), 1)}
	Convert(r.constants[:], laplacian)
	if slices.ContainsFunc(laplacian, func(weight float64) bool { return weight != 1 }) {
		r.form = asm.Weighted
	} else if len(laplacian) > 0 {
		r.form = asm.Laplacian
	}
	switch f {
	case Tanh:
		r.constants[MaxJetAxes] = 1
	case Sigmoid:
		r.constants[MaxJetAxes+1] = 1
	default:
		if r.slopes = min(axes, 1) + r.laplacians; rows.Adjoint >= 0 {
			r.slopes++
		}
	}
	last := max(rows.Z, rows.A, rows.Adjoint) + (axes+r.laplacians)*rows.Pitch
	if r.slopes > 0 {
		last = max(last, rows.Slopes+(r.slopes-1)*rows.Pitch)
	} else {
		r.rows.Slopes = 0
	}
	r.end = (last + rows.Width) * Lanes[T]()
	return r
}

// Forward computes the jet at A from the jet at Z.
func (r *Rule[T]) Forward(arena []T) {
	require(len(arena) >= r.end, "kernels: the arena is too short")
	lanes, rows := Lanes[T](), &r.rows
	n, done := rows.Width*lanes, 0
	if r.axes == 0 {
		var slopes Tile[T]
		slopes.Data, slopes.Channels = arena[rows.Slopes*lanes:], r.slopes
		r.set.activate(r.f, arena[rows.A*lanes:], &slopes, arena[rows.Z*lanes:][:n])
		return
	}
	for done < n {
		if r.set.native != nil {
			var args asm.JetArgs
			args.A, args.Z, args.F, args.Constants = r.operands(arena[done:], rows.A, rows.Z)
			args.Stride, args.Bytes, args.Keep = rows.Pitch*RowBytes, (n-done)*sizeOf[T](), min(rows.Adjoint+1, 1)
			if done = n - r.set.native.JetForward(int(r.f), r.axes, r.form, &args)/sizeOf[T](); done == n {
				return
			}
		}
		// The twin finishes a row in which the kernel met a sine that it cannot reduce.
		end := (done/lanes + 1) * lanes
		r.portableForward(arena, done, end)
		done = end
	}
}

// Adjoint turns ∂L/∂a, in every channel of the Adjoint rows, into ∂L/∂z. It follows Forward.
func (r *Rule[T]) Adjoint(arena []T) {
	require(len(arena) >= r.end && r.rows.Adjoint >= 0, "kernels: the arena is too short, or the rule has no adjoint")
	if r.set.native == nil {
		r.portableAdjoint(arena)
		return
	}
	var args asm.JetArgs
	args.A, args.Z, args.F, args.Constants = r.operands(arena, r.rows.Adjoint, r.kept())
	args.Stride, args.Bytes = r.rows.Pitch*RowBytes, r.rows.Width*RowBytes
	r.set.native.JetAdjoint(r.f.Logistic(), r.axes, r.form, &args)
}

// kept returns the jet that the adjoint reads.
func (r *Rule[T]) kept() int {
	if r.f.Logistic() {
		return r.rows.A
	}
	return r.rows.Z
}

func (r *Rule[T]) operands(arena []T, written, read int) (a, z, f, constants unsafe.Pointer) {
	slopes := r.rows.Slopes
	if r.f.Logistic() {
		slopes = r.rows.A
	}
	return rowAt(arena, written), rowAt(arena, read), rowAt(arena, slopes), unsafe.Pointer(&r.constants)
}
