//go:build !purego

#include "textflag.h"

// func call(kernel uintptr, args unsafe.Pointer)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ kernel+0(FP), AX
	MOVQ args+8(FP), DI
	JMP  AX
