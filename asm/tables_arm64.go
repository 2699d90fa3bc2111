//go:build !purego

package asm

var neonFloat32, neonFloat64 Kernels

var tables = map[string][2]*Kernels{"neon": {&neonFloat32, &neonFloat64}}
