package kernels

import "slices"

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

// Activate sets value to f(z), and channel n-1 of derivatives to the nth derivative.
func (s *Set[T]) Activate(f Activation, value []T, derivatives Tile[T], z []T) {
	portableActivate(f, value, derivatives, z)
}

// JetForward applies the Taylor rule.
func (s *Set[T]) JetForward(a, z, f Tile[T], laplacian []T) { portableJetForward(a, z, f, laplacian) }

// JetAdjoint applies the adjoint of the Taylor rule.
func (s *Set[T]) JetAdjoint(adjoint, z, f Tile[T], laplacian []T) {
	portableJetAdjoint(adjoint, z, f, laplacian)
}
