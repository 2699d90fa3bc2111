//go:build (!amd64 && !arm64) || purego

package asm

import "unsafe"

var tables map[string][2]*Kernels

func call(uintptr, unsafe.Pointer) { panic("asm: this build has no kernels") }
