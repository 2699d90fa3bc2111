//go:build !purego

package asm

var avx2Float32, avx2Float64, avx512Float32, avx512Float64 Kernels

var tables = map[string][2]*Kernels{
	"avx2":   {&avx2Float32, &avx2Float64},
	"avx512": {&avx512Float32, &avx512Float64},
}
