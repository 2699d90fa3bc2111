package kernels

// Instruction is Dst = Op(A, B, C, Imm). Dst and the operands are row numbers in an arena.
type Instruction struct {
	Op           Op
	Dst, A, B, C int
	Imm          float64
}

// Program is a compiled list of instructions.
type Program[T Float] struct{ code []Instruction }

// Compile checks and encodes code.
func (s *Set[T]) Compile(code []Instruction) *Program[T] {
	p := &Program[T]{}
	for _, in := range code {
		for _, unused := range []*int{&in.A, &in.B, &in.C}[in.Op.operands():] {
			*unused = 0
		}
		p.code = append(p.code, in)
	}
	return p
}

// Run applies each instruction in turn to rows consecutive rows.
func (p *Program[T]) Run(arena []T, rows int) {
	for i := range p.code {
		portableInstruction(&p.code[i], arena, rows)
	}
}
