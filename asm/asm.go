package asm

import "unsafe"

// MaxOuterChannels is the most channels that one call of Outer sums.
const MaxOuterChannels = 6

// Kernels is the entry points of one instruction set and precision. The assembly fills it in.
type Kernels struct {
	matMul     uintptr
	dot        uintptr
	outer      [MaxOuterChannels]uintptr
	peak       uintptr
	peakFlops  int
	activate   [4][6]uintptr // by activation and number of derivatives
	jetForward [4]jetKernels // by activation
	jetAdjoint [2]jetKernels // for any activation, and for logistic ones
	interpret  uintptr
	stop       uintptr
	ops        [22]uintptr // in the order of kernels.Op
}

// Form says what follows a jet's first derivatives.
type Form int

// The forms: nothing, a weighted Laplacian, and one whose weights are all 1.
const (
	FirstOrder Form = iota
	Weighted
	Laplacian
)

// jetKernels are by form and number of axes.
type jetKernels [3][5]uintptr

// Lookup returns this build's kernels for an instruction set ("avx2", "avx512" or "neon") and an
// element size (4 or 8), or nil. It does not ask whether the processor can run them.
func Lookup(isa string, elementBytes int) *Kernels { return tables[isa][elementBytes/8] }

// MatMulArgs describes weights times a tile.
type MatMulArgs struct {
	Dst, Weights, Src    unsafe.Pointer
	Bias                 unsafe.Pointer // may be nil
	Rows, Channels       int
	Depth                int // rows of Src; may be 0
	DstStride, SrcStride int
	RowStride, ColStride int
	Mode                 int // 0 stores, 1 adds, 2 subtracts
}

// MatMul multiplies a tile by weights.
func (k *Kernels) MatMul(args *MatMulArgs) { call(k.matMul, unsafe.Pointer(args)) }

// PairArgs describes the products of each row of A with each row of B.
type PairArgs struct {
	Dst, A, B        unsafe.Pointer
	ARows, BRows     int
	Channels         int
	AStride, BStride int
	DstStride        int // Dot only
	Mode             int // Outer only: 0 stores, 1 adds
}

// Dot sums the products over channels and lanes.
func (k *Kernels) Dot(args *PairArgs) { call(k.dot, unsafe.Pointer(args)) }

// Outer sums the products over channels.
func (k *Kernels) Outer(args *PairArgs) { call(k.outer[args.Channels-1], unsafe.Pointer(args)) }

// Peak runs a loop of multiply-adds in registers and returns the operations that it did.
func (k *Kernels) Peak(iterations int) (flops float64) {
	call(k.peak, unsafe.Pointer(&iterations))
	return float64(k.peakFlops) * float64(iterations)
}

// ActivateArgs describes an activation of whole rows.
type ActivateArgs struct {
	Value, Derivatives, Z unsafe.Pointer
	Stride                int
	Bytes                 int
}

// Activate applies an activation. It stops short of an argument that is out of its range, and
// returns the number of bytes that it has left untouched.
func (k *Kernels) Activate(activation, derivatives int, args *ActivateArgs) (bytesLeft int) {
	call(k.activate[activation][derivatives], unsafe.Pointer(args))
	return args.Bytes
}

// JetArgs describes a Taylor rule, or its adjoint, on whole rows.
type JetArgs struct {
	A, Z          unsafe.Pointer // the jet that is written, and the one that is only read
	F             unsafe.Pointer // the activation's derivatives, or its value if it is logistic
	Constants     unsafe.Pointer // four weights of the Laplacian, then a logistic activation's c₀ and c₁
	Stride, Bytes int
	Keep          int // 1 if JetForward is to write F
}

// JetForward applies an activation and its rule, for at least one axis. It stops as Activate does.
func (k *Kernels) JetForward(activation, axes int, form Form, args *JetArgs) (bytesLeft int) {
	call(k.jetForward[activation][form][axes], unsafe.Pointer(args))
	return args.Bytes
}

// JetAdjoint applies the rule's adjoint. A Laplacian needs at least one axis.
func (k *Kernels) JetAdjoint(logistic bool, axes int, form Form, args *JetArgs) {
	family := &k.jetAdjoint[0]
	if logistic {
		family = &k.jetAdjoint[1]
	}
	call(family[form][axes], unsafe.Pointer(args))
}

// Instruction is threaded code: each handler ends by jumping to the next one.
type Instruction struct {
	Handler      uintptr
	Dst, A, B, C int // offsets into the arena
	Imm64        float64
	Imm32        float32
}

// Handler returns the handler of a kernels.Op, or Stop if it has none.
func (k *Kernels) Handler(op int) uintptr {
	if op < len(k.ops) {
		return k.ops[op]
	}
	return k.stop
}

// Stop returns the handler that makes Interpret return.
func (k *Kernels) Stop() uintptr { return k.stop }

type programArgs struct {
	next  *Instruction
	arena unsafe.Pointer
	bytes int
}

// Interpret runs code, which ends in Stop, on operands of the given length. It returns the index of
// the first instruction that it could not finish, and how much of that one is left.
func (k *Kernels) Interpret(code []Instruction, arena unsafe.Pointer, bytes int) (index, bytesLeft int) {
	args := programArgs{next: &code[0], arena: arena, bytes: bytes}
	call(k.interpret, unsafe.Pointer(&args))
	offset := uintptr(unsafe.Pointer(args.next)) - uintptr(unsafe.Pointer(&code[0]))
	return int(offset / unsafe.Sizeof(code[0])), args.bytes
}
