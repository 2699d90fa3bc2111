package main

import (
	"fmt"
	"strconv"
)

// machine is the vocabulary in which kernels are described. An instruction set implements it.
type machine interface {
	integerUnit
	vectorUnit
}

type integerUnit interface {
	// registers lists the integer registers that kernels may use. The first holds the arguments.
	registers() []register
	loadInt(dst register, from address)
	storeInt(to address, src register)
	setInt(dst register, n int)
	moveInt(dst, src register)
	addInt(dst, src register)
	addConst(dst register, n int)
	// addSize adds the size of a struct of package asm.
	addSize(dst register, name string)
	addLoaded(dst register, from address)
	jump(to label)
	jumpIf(r register, is relation, n int, to label)
	// countDown subtracts step from r and jumps while r is positive.
	countDown(r register, step int, to label)
	// jumpThrough may overwrite the last of the registers.
	jumpThrough(pointer address)
	ret()
}

type vectorUnit interface {
	load(from address) *vector
	store(to address, v *vector)
	broadcast(from address) *vector
	pooled(offset int) *vector
	zero() *vector
	binary(op operation, a, b *vector) *vector
	// update sets a to a op b in place.
	update(op operation, a, b *vector)
	squareRoot(a *vector) *vector
	// shift moves each lane's bits left, or right if bits is negative, bringing in zeros.
	shift(a *vector, bits int) *vector
	// fused returns a·b + c with one rounding, and accumulate does the same to c in place.
	fused(a, b, c *vector) *vector
	accumulate(c, a, b *vector)
	// weight loads one element for accumulateWeighted, in whichever way is cheapest.
	// The address may have an index, whose scale is less than weightsPerPointer.
	weight(from address) *vector
	weightsPerPointer() int
	accumulateWeighted(c, a, weight *vector)
	// blend returns yes in the lanes where a is in that relation to b, and no elsewhere or for NaN.
	blend(a *vector, is relation, b, yes, no *vector) *vector
	jumpUnlessAllLess(a, b *vector, to label)
	// addSums adds the sum of the lanes of vs[i] to element i in memory.
	// The number of vectors is a power of two, and their sums fit in one vector and in 32 bytes.
	addSums(to address, vs []*vector)
}

type operation int

const (
	plus operation = iota
	minus
	times
	over
	atMost  // the smaller; NaN if the first operand is
	atLeast // the larger; NaN if the first operand is
	bitAnd
	bitOr
	bitXor
	integerPlus
)

type relation int

const (
	equal relation = iota
	less
	lessEqual
)

// register is an integer register.
type register string

// address is base + index·scale, or base + offset, or a field of the struct at base.
type address struct {
	base, index   register
	scale, offset int
	field         string
}

func (r register) at(offset int) address     { return address{base: r, offset: offset} }
func (r register) field(name string) address { return address{base: r, field: name} }

func (a address) String() string {
	switch {
	case a.scale > 0:
		return fmt.Sprintf("(%s)(%s*%d)", a.base, a.index, a.scale)
	case a.field != "":
		return fmt.Sprintf("%s(%s)", a.field, a.base)
	default:
		return strconv.Itoa(a.offset) + "(" + string(a.base) + ")"
	}
}

// kernel is a kernel being described.
type kernel struct {
	*listing
	machine
	width    int // vectors in a bundle
	args     register
	free     []register
	mayLeave bool // whether some arguments make it stop early
}

func newKernel(f *file, width int) *kernel {
	l := &listing{file: f}
	m := f.newMachine(l)
	return &kernel{listing: l, machine: m, width: width, args: m.registers()[0], free: m.registers()[1:]}
}

// integer reserves an integer register for the rest of the kernel.
func (k *kernel) integer(role string) register {
	if len(k.free) == 0 {
		panic("no integer register is left for " + role)
	}
	r := k.free[0]
	k.free = k.free[1:]
	k.emit("// %s: %s", r, role)
	return r
}

// argument reserves a register and loads a field of the arguments into it.
func (k *kernel) argument(field string) register {
	r := k.integer(field)
	k.loadInt(r, k.args.field(field))
	return r
}

// repeat runs body, and again while counter, less step each time, is positive.
func (k *kernel) repeat(role string, counter register, step int, body func()) {
	k.loop(role, func(top label) {
		body()
		k.countDown(counter, step, top)
	})
}

// unlessZero skips body when r is 0.
func (k *kernel) unlessZero(r register, body func()) {
	skip := k.newLabel("skip")
	k.jumpIf(r, equal, 0, skip)
	body()
	k.place(skip)
}

// sweep runs body for each bundle in the given number of bytes, and advances the pointers.
func (k *kernel) sweep(bytes register, pointers []register, body func()) {
	step := k.width * k.vectorBytes
	k.repeat("bundle", bytes, step, func() {
		body()
		for _, p := range pointers {
			k.addConst(p, step)
		}
	})
}

// each returns the results of f for 0 to n-1.
func each[T any](n int, f func(i int) T) []T {
	results := make([]T, n)
	for i := range results {
		results[i] = f(i)
	}
	return results
}
