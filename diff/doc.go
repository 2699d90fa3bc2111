// Package diff holds the expression language and everything that differentiates it. It knows no networks.
//
// A [Scope] parses text into an [Expr], which is immutable, safe to share, and == to any other of the same structure.
// [D] differentiates along coordinates and [Partial] with respect to a leaf, both symbolically and branch by branch.
// [Compile] turns expressions into register code for package kernels.
//
// Derivatives of a network are carried forward as jets. [Carry] finds the fewest [Channels] that a set of
// expressions needs, and a [Jet] takes them through an activation and back.
//
// A [Stencil] gives a filter's weights, and [Groups] sums values over stencils.
//
// Code acts on an arena: a slice of rows of kernels.Lanes values, with one point in each lane. Callers own arenas,
// so compiled code can run on many goroutines at once.
package diff
