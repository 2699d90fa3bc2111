// Package asm holds the generated assembly kernels and their calling convention. Nothing here checks
// anything: use package kernels, which states what each kernel computes.
//
// A kernel takes one pointer, to a struct of arguments that it may overwrite. Strides and lengths
// are in bytes, counts are positive unless a field says otherwise, and a row is 256 bytes. Kernels
// have no frame and are reached through a table by one trampoline, so that choosing an instruction
// set at run time makes no argument escape to the heap.
//
// The files named after instruction sets are written by the module in gen; do not edit them.
package asm

//go:generate go run -C gen .
