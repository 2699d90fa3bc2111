// Package asm holds the assembly kernels.
package asm

// Kernels is the entry points of one instruction set and precision.
type Kernels struct{}

// Lookup returns the kernels in this build for an instruction set and element size, or nil.
func Lookup(string, int) *Kernels { return nil }
