//go:build (amd64 || arm64) && !purego

package asm

import "unsafe"

// call jumps to a kernel with args in the register where it expects them.
//
//go:noescape
func call(kernel uintptr, args unsafe.Pointer)
