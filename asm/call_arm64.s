//go:build !purego

#include "textflag.h"

// func call(kernel uintptr, args unsafe.Pointer)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVD kernel+0(FP), R1
	MOVD args+8(FP), R0
	JMP  (R1)
