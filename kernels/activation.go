package kernels

import (
	"slices"

	"github.com/jetpinn/jetpinn/asm"
)

// Activation is a network's non-linearity.
type Activation int

// The activations. Swish is x·sigmoid(x).
const (
	Sigmoid Activation = iota
	Swish
	Tanh
	Sin
)

const (
	// MaxDerivative is the highest derivative that Activate supplies.
	MaxDerivative = 5
	// MaxJetAxes is the most first derivatives that JetForward and JetAdjoint carry.
	MaxJetAxes = 4
)

var activationNames = []string{"sigmoid", "swish", "tanh", "sin"}

// String returns the name that ParseActivation takes.
func (f Activation) String() string { return activationNames[f] }

// ParseActivation returns the activation with the given lower-case name.
func ParseActivation(name string) (Activation, bool) {
	i := slices.Index(activationNames, name)
	return Activation(max(i, 0)), i >= 0
}

// Activate sets value to f(z), and channel n-1 of derivatives to the nth derivative of f at z for
// each of its 0 to MaxDerivative channels. z is whole rows, and value may be z itself.
//
// Values are within 4 ulp (for Sin, 4 ulp of 1), and derivatives within a few ulp of their largest
// size. Sigmoid and Swish are flushed to zero where exp(z) would not be a normal number.
func (s *Set[T]) Activate(f Activation, value []T, derivatives Tile[T], z []T) {
	size, lanes, n := sizeOf[T](), Lanes[T](), len(z)
	require(uint(f) < uint(len(activationNames)) && n%lanes == 0 && len(value) >= n && derivatives.Channels <= MaxDerivative &&
		spans(len(derivatives.Data), derivatives.Channels, derivatives.Stride, n),
		"kernels: Activate's operands are out of bounds")
	if s.native == nil {
		portableActivate(f, value, derivatives, z, 0, n)
		return
	}
	for done := 0; done < n; {
		var args asm.ActivateArgs
		args.Value, args.Z = start(value[done:]), start(z[done:])
		args.Stride, args.Bytes = derivatives.Stride*size, (n-done)*size
		if derivatives.Channels > 0 {
			args.Derivatives = start(derivatives.Data[done:])
		}
		left := s.native.Activate(int(f), derivatives.Channels, &args) / size
		if left == 0 {
			return
		}
		// The kernel met a sine that it cannot reduce. The twin finishes that row.
		done = n - (left-1)/lanes*lanes
		portableActivate(f, value, derivatives, z, n-left, done)
	}
}

// JetForward applies the Taylor rule of a = f(z) to the common channel sets. Channel 0 is the value,
// and the next 0 to MaxJetAxes are first derivatives. If laplacian is not nil it has a weight w_i for
// each of those, and the last channel is Σ w_i ∂²/∂x_i²:
//
//	a_i = f′z_i    a_lap = f′z_lap + f″Σ w_i z_i²
//
// z gives the numbers of rows and channels, and f holds the derivatives from Activate. Channel 0 of
// a is left as it is. a may be z itself.
func (s *Set[T]) JetForward(a, z, f Tile[T], laplacian []T) {
	if z.Channels == 1 || z.Rows == 0 {
		return
	}
	axes, laplacians := checkJet(&a, &z, &f, laplacian, 0)
	if s.native == nil {
		portableJetForward(a, z, f, laplacian)
		return
	}
	args := jetArgs(&a, &z, &f, laplacian)
	s.native.JetForward(axes, laplacians, &args)
}

// JetAdjoint is the adjoint of Activate and JetForward together: in every channel, adjoint holds
// ∂L/∂a on entry and ∂L/∂z on return. It needs one more derivative in f than JetForward does.
func (s *Set[T]) JetAdjoint(adjoint, z, f Tile[T], laplacian []T) {
	if z.Rows == 0 {
		return
	}
	axes, laplacians := checkJet(&adjoint, &z, &f, laplacian, 1)
	if s.native == nil {
		portableJetAdjoint(adjoint, z, f, laplacian)
		return
	}
	args := jetArgs(&adjoint, &z, &f, laplacian)
	s.native.JetAdjoint(axes, laplacians, &args)
}

// checkJet returns a rule's shape. A Laplacian over no axes follows the rule of a first derivative.
func checkJet[T Float](a, z, f *Tile[T], laplacian []T, extraDerivatives int) (axes, laplacians int) {
	laplacians = min(len(laplacian), 1)
	axes = z.Channels - 1 - laplacians
	derivatives, width := min(axes, 1)+laplacians+extraDerivatives, z.Rows*Lanes[T]()
	require(uint(axes) <= MaxJetAxes && (laplacians == 0 || len(laplacian) == axes) &&
		a.Channels >= z.Channels && f.Channels >= derivatives,
		"kernels: a jet's channels do not match")
	require(uint(z.Rows) <= maxExtent && spans(len(a.Data), z.Channels, a.Stride, width) &&
		(axes == 0 || spans(len(z.Data), z.Channels, z.Stride, width)) &&
		spans(len(f.Data), derivatives, f.Stride, width),
		"kernels: a jet's tiles are out of bounds")
	return axes, laplacians
}

func jetArgs[T Float](a, z, f *Tile[T], laplacian []T) (args asm.JetArgs) {
	size := sizeOf[T]()
	args.A, args.Z, args.F, args.Weights = start(a.Data), start(z.Data), start(f.Data), start(laplacian)
	args.AStride, args.ZStride, args.FStride, args.Bytes = a.Stride*size, z.Stride*size, f.Stride*size, z.Rows*RowBytes
	return args
}
