package kernels

import "github.com/jetpinn/jetpinn/asm"

// Instruction is Dst = Op(A, B, C, Imm). Dst and the operands are row numbers in an arena, and
// Dst may equal an operand. Fields that Op does not read are ignored.
type Instruction struct {
	Op           Op
	Dst, A, B, C int
	Imm          float64
}

// Program is a compiled list of instructions. It never changes, and is safe for concurrent use.
type Program[T Float] struct {
	native   *asm.Kernels
	code     []Instruction
	threaded []asm.Instruction // code for the assembly interpreter, and then a stop
	lastRow  int
}

// Compile checks and encodes a copy of code.
func (s *Set[T]) Compile(code []Instruction) *Program[T] {
	p := &Program[T]{native: s.native, code: make([]Instruction, len(code))}
	for i, in := range code {
		require(in.Op <= OpPow, "kernels: unknown operation")
		for _, unused := range []*int{&in.A, &in.B, &in.C}[in.Op.operands():] {
			*unused = 0
		}
		require(uint(in.Dst|in.A|in.B|in.C) <= maxExtent, "kernels: a row number is out of range")
		p.code[i], p.lastRow = in, max(p.lastRow, in.Dst, in.A, in.B, in.C)
	}
	if s.native == nil {
		return p
	}
	for _, in := range p.code {
		p.threaded = append(p.threaded, asm.Instruction{
			Handler: s.native.Handler(int(in.Op)),
			Dst:     in.Dst * RowBytes, A: in.A * RowBytes, B: in.B * RowBytes, C: in.C * RowBytes,
			Imm64: in.Imm, Imm32: float32(in.Imm),
		})
	}
	p.threaded = append(p.threaded, asm.Instruction{Handler: s.native.Stop()})
	return p
}

// Run applies each instruction in turn to rows consecutive rows, starting at its operands' rows.
func (p *Program[T]) Run(arena []T, rows int) {
	if rows == 0 || len(p.code) == 0 {
		return
	}
	require(rows > 0 && rows <= len(arena)/Lanes[T]()-p.lastRow, "kernels: the arena is too short")
	n := rows * Lanes[T]()
	for i := 0; i < len(p.code); i++ {
		left := n
		if p.native != nil {
			// The interpreter stops at what it leaves to Go: a scalar operation, or a huge sine.
			finished, bytesLeft := p.native.Interpret(p.threaded[i:], start(arena), rows*RowBytes)
			if i += finished; i == len(p.code) {
				return
			}
			left = bytesLeft / sizeOf[T]()
		}
		portableInstruction(&p.code[i], arena[n-left:], left)
	}
}
