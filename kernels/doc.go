// Package kernels is the arithmetic of jetpinn: matrix products, activations, Taylor rules and
// element-wise programs in float32 and float64, and the pool of workers that runs them.
//
// Points lie in the vector lanes. A row is [RowBytes] long on every instruction set and holds one
// feature of [Lanes] points; a [Tile] is some rows in each of some channels (a value and its
// derivatives). Weights are broadcast, so no width needs padding.
//
// A [Set] holds the kernels of one instruction set. Its methods check their operands' bounds and
// panic on a mistake, allocate nothing, and are safe for concurrent use. Data may have any
// alignment, but is fastest from [Alloc]. Strides are counted in elements and are never negative.
// Operands do not overlap unless a method says that they may.
//
// Every kernel has a portable twin in Go, which serves other processors and the purego build tag.
// Instruction sets differ from one another by rounding; each one always gives the same bits.
package kernels
