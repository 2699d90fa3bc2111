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

// MaxDerivative is the highest derivative that Activate supplies.
const MaxDerivative = 5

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
	lanes, n := Lanes[T](), len(z)
	require(uint(f) < uint(len(activationNames)) && n%lanes == 0 && len(value) >= n && derivatives.Channels <= MaxDerivative &&
		spans(len(derivatives.Data), derivatives.Channels, derivatives.Stride, n),
		"kernels: Activate's operands are out of bounds")
	s.activate(f, value, &derivatives, z)
}

func (s *Set[T]) activate(f Activation, value []T, derivatives *Tile[T], z []T) {
	size, lanes, n := sizeOf[T](), Lanes[T](), len(z)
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
