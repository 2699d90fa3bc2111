package main

// The interpreter of element-wise programs is threaded code: a handler sweeps its operands and
// jumps to the next instruction's handler. Every handler reserves the same registers first.

type operands struct {
	a, b, c, imm bundle
	leave        label // where to go with arguments that Go must handle
}

type handler struct {
	name     string
	operands int
	hasImm   bool
	result   func(k *kernel, in operands) bundle
}

// handlers are in the order of kernels.Op.
var handlers = []handler{
	{"Fill", 0, true, func(_ *kernel, in operands) bundle { return in.imm }},
	{"Copy", 1, false, func(_ *kernel, in operands) bundle { return in.a }},
	{"Add", 2, false, func(k *kernel, in operands) bundle { return k.add(in.a, in.b) }},
	{"Sub", 2, false, func(k *kernel, in operands) bundle { return k.sub(in.a, in.b) }},
	{"Mul", 2, false, func(k *kernel, in operands) bundle { return k.mul(in.a, in.b) }},
	{"Div", 2, false, func(k *kernel, in operands) bundle { return k.div(in.a, in.b) }},
	{"MulAdd", 3, false, func(k *kernel, in operands) bundle { return k.fma(in.a, in.b, in.c) }},
	{"Scale", 1, true, func(k *kernel, in operands) bundle { return k.mul(in.a, in.imm) }},
	{"ScaleAdd", 2, true, func(k *kernel, in operands) bundle { return k.fma(in.a, in.imm, in.b) }},
	{"Shift", 1, true, func(k *kernel, in operands) bundle { return k.add(in.a, in.imm) }},
	{"Abs", 1, false, func(k *kernel, in operands) bundle { return k.abs(in.a) }},
	{"Sqrt", 1, false, func(k *kernel, in operands) bundle {
		return each(k.width, func(i int) *vector { return k.squareRoot(in.a[i]) })
	}},
	{"Min", 2, false, func(k *kernel, in operands) bundle { return k.minimum(in.a, in.b) }},
	{"Max", 2, false, func(k *kernel, in operands) bundle { return k.negate(k.minimum(k.negate(in.a), k.negate(in.b))) }},
	{"Less", 2, false, func(k *kernel, in operands) bundle { return k.indicator(in.a, less, in.b) }},
	{"LessEqual", 2, false, func(k *kernel, in operands) bundle { return k.indicator(in.a, lessEqual, in.b) }},
	{"Select", 3, false, func(k *kernel, in operands) bundle { return k.choose(in.a, equal, k.constant(0), in.c, in.b) }},
	{"Exp", 1, false, func(k *kernel, in operands) bundle { return k.exp(in.a) }},
	{"Log", 1, false, func(k *kernel, in operands) bundle { return k.log(in.a) }},
	{"Sin", 1, false, func(k *kernel, in operands) bundle { return k.turnedSin(in.a, 0, in.leave) }},
	{"Cos", 1, false, func(k *kernel, in operands) bundle { return k.turnedSin(in.a, 1, in.leave) }},
	{"Tanh", 1, false, func(k *kernel, in operands) bundle { return k.tanh(in.a) }},
}

// minimum joins the bits of both orders, so that a NaN on either side survives and -0 is below 0.
func (k *kernel) minimum(a, b bundle) bundle {
	return k.do(bitOr, k.do(atMost, a, b), k.do(atMost, b, a))
}

func (k *kernel) indicator(a bundle, is relation, b bundle) bundle {
	return k.choose(a, is, b, k.constant(1), k.constant(0))
}

// interpreter is the registers that last from one handler to the next.
type interpreter struct {
	*kernel
	next, arena, bytes register
}

func newInterpreter(k *kernel) interpreter {
	return interpreter{k, k.integer("instruction"), k.integer("arena"), k.integer("bytes in an operand")}
}

func addInterpreter(f *file) {
	f.add("interpret", "interpret", func(k *kernel) {
		p := newInterpreter(k)
		k.loadInt(p.next, k.args.field("programArgs_next"))
		k.loadInt(p.arena, k.args.field("programArgs_arena"))
		k.loadInt(p.bytes, k.args.field("programArgs_bytes"))
		p.dispatch()
	})
	f.add("stop", "stop", func(k *kernel) {
		p := newInterpreter(k)
		p.stop(p.bytes)
	})
	for i, h := range handlers {
		f.addWidest("ops", i, "op"+h.name, widestBundle, func(k *kernel) { newInterpreter(k).handle(h) })
	}
}

func (p interpreter) dispatch() { p.jumpThrough(p.next.field("Instruction_Handler")) }

func (p interpreter) stop(bytesLeft register) {
	p.storeInt(p.args.field("programArgs_next"), p.next)
	p.storeInt(p.args.field("programArgs_bytes"), bytesLeft)
	p.ret()
}

func (p interpreter) handle(h handler) {
	pointers := each(1+h.operands, func(i int) register {
		field := []string{"Instruction_Dst", "Instruction_A", "Instruction_B", "Instruction_C"}[i]
		pointer := p.integer(field)
		p.loadInt(pointer, p.next.field(field))
		p.addInt(pointer, p.arena)
		return pointer
	})
	left, in := p.integer("bytes left"), operands{leave: p.newLabel("leave")}
	p.moveInt(left, p.bytes)
	if h.hasImm {
		in.imm = bundle{p.broadcast(p.next.field(byPrecision(p.precision, "Instruction_Imm32", "Instruction_Imm64")))}
	}
	p.sweep(left, pointers, func() {
		for i, operand := range []*bundle{&in.a, &in.b, &in.c}[:h.operands] {
			*operand = p.read(pointers[1+i])
		}
		p.write(pointers[0], h.result(p.kernel, in))
	})
	p.addSize(p.next, "Instruction")
	p.dispatch()
	if p.mayLeave {
		p.place(in.leave)
		p.stop(left)
	}
}
