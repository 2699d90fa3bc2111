package main

import (
	"fmt"
	"slices"
	"strings"
)

// x86 is the integer half of the amd64 back ends.
type x86 struct{ *listing }

// registers leaves out BP, the frame pointer, and R15, which dynamic linking uses.
// Go restores R14 and X15 after it calls assembly.
func (x86) registers() []register {
	return []register{"DI", "AX", "BX", "CX", "DX", "SI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}
}

func (m x86) loadInt(dst register, from address)   { m.emit("MOVQ %s, %s", from, dst) }
func (m x86) storeInt(to address, src register)    { m.emit("MOVQ %s, %s", src, to) }
func (m x86) setInt(dst register, n int)           { m.emit("MOVQ $%d, %s", n, dst) }
func (m x86) moveInt(dst, src register)            { m.emit("MOVQ %s, %s", src, dst) }
func (m x86) addInt(dst, src register)             { m.emit("ADDQ %s, %s", src, dst) }
func (m x86) addConst(dst register, n int)         { m.emit("ADDQ $%d, %s", n, dst) }
func (m x86) addLoaded(dst register, from address) { m.emit("ADDQ %s, %s", from, dst) }
func (m x86) addSize(dst register, name string)    { m.emit("ADDQ $%s__size, %s", name, dst) }
func (m x86) jump(to label)                        { m.emit("JMP %s", to) }
func (m x86) jumpThrough(pointer address)          { m.emit("MOVQ %s, R14\nJMP R14", pointer) }
func (m x86) ret()                                 { m.emit("VZEROUPPER\nRET") }

func (m x86) jumpIf(r register, is relation, n int, to label) {
	m.emit("CMPQ %s, $%d\nJ%s %s", r, n, conditionCodes[is], to)
}

func (m x86) countDown(r register, step int, to label) { m.emit("SUBQ $%d, %s\nJGT %s", step, r, to) }

// conditionCodes are spelled alike on amd64 and arm64.
var conditionCodes = [...]string{equal: "EQ", less: "LT", lessEqual: "LE"}

// avx is AVX2 with FMA, or AVX-512 (F, DQ and VL), according to the target's vector length.
type avx struct {
	x86
	bytes int // the length of the registers that it names
}

func newAVX(l *listing) machine { return avx{x86{l}, l.vectorBytes} }

func (m avx) is512() bool { return m.vectorBytes == 64 }

// format writes an instruction. In a mnemonic, ? stands for the precision's letter and # for that
// of an integer of the same size.
func (m avx) format(mnemonic string, operands ...any) string {
	texts := each(len(operands), func(i int) string {
		if v, ok := operands[i].(*vector); ok {
			return fmt.Sprint(map[int]string{16: "X", 32: "Y", 64: "Z"}[m.bytes], v.number)
		}
		return fmt.Sprint(operands[i])
	})
	letters := strings.NewReplacer("?", byPrecision(m.precision, "S", "D"), "#", byPrecision(m.precision, "D", "Q"))
	return letters.Replace(mnemonic) + " " + strings.Join(texts, ", ")
}

func vectorsIn(operands []any) (vectors []*vector) {
	for _, operand := range operands {
		if v, ok := operand.(*vector); ok {
			vectors = append(vectors, v)
		}
	}
	return vectors
}

// produce appends an instruction whose last operand is a new vector.
func (m avx) produce(mnemonic string, operands ...any) *vector {
	return m.define(func(result *vector) string {
		return m.format(mnemonic, append(slices.Clone(operands), result)...)
	}, vectorsIn(operands)...)
}

func (m avx) apply(mnemonic string, operands ...any) {
	m.use(func() string { return m.format(mnemonic, operands...) }, vectorsIn(operands)...)
}

var avxMnemonics = [...]string{
	plus: "VADDP?", minus: "VSUBP?", times: "VMULP?", over: "VDIVP?", atMost: "VMINP?", atLeast: "VMAXP?",
	bitAnd: "VANDP?", bitOr: "VORP?", bitXor: "VXORP?", integerPlus: "VPADD#",
}

// avxPredicates are the ordered, quiet comparisons.
var avxPredicates = [...]string{equal: "$0x00", less: "$0x11", lessEqual: "$0x12"}

func (m avx) load(from address) *vector          { return m.produce("VMOVUP?", from) }
func (m avx) store(to address, v *vector)        { m.apply("VMOVUP?", v, to) }
func (m avx) broadcast(from address) *vector     { return m.produce("VBROADCASTS?", from) }
func (m avx) squareRoot(a *vector) *vector       { return m.produce("VSQRTP?", a) }
func (m avx) update(op operation, a, b *vector)  { m.apply(avxMnemonics[op], b, a, a) }
func (m avx) accumulate(c, a, b *vector)         { m.apply("VFMADD231P?", b, a, c) }
func (m avx) weight(from address) *vector        { return m.broadcast(from) }
func (m avx) weightsPerPointer() int             { return 3 }
func (m avx) accumulateWeighted(c, a, w *vector) { m.accumulate(c, a, w) }

func (m avx) pooled(offset int) *vector {
	return m.produce("VBROADCASTS?", fmt.Sprintf("constants<>+%d(SB)", offset))
}

func (m avx) zero() *vector {
	m.bytes = 16
	return m.define(func(v *vector) string { return m.format("VXORPS", v, v, v) })
}

func (m avx) binary(op operation, a, b *vector) *vector {
	if op == atMost || op == atLeast {
		a, b = b, a // Given a NaN, these return their second source.
	}
	return m.produce(avxMnemonics[op], b, a)
}

func (m avx) shift(a *vector, bits int) *vector {
	if bits < 0 {
		return m.produce("VPSRL#", fmt.Sprint("$", -bits), a)
	}
	return m.produce("VPSLL#", fmt.Sprint("$", bits), a)
}

func (m avx) fused(a, b, c *vector) *vector {
	return m.define(func(result *vector) string {
		switch result.number {
		case c.number:
			return m.format("VFMADD231P?", b, a, result)
		case a.number:
			return m.format("VFMADD213P?", c, b, result)
		case b.number:
			return m.format("VFMADD213P?", c, a, result)
		default:
			return m.format("VMOVAP?", c, result) + "\n" + m.format("VFMADD231P?", b, a, result)
		}
	}, c, a, b)
}

func (m avx) blend(a *vector, is relation, b, yes, no *vector) *vector {
	if m.is512() {
		m.apply("VCMPP?", avxPredicates[is], b, a, "K1")
		return m.produce("VBLENDMP?", yes, no, "K1")
	}
	return m.produce("VBLENDVP?", m.produce("VCMPP?", avxPredicates[is], b, a), yes, no)
}

func (m avx) jumpUnlessAllLess(a, b *vector, to label) {
	const notLess = "$0x15" // unordered, so true for NaN
	if m.is512() {
		m.apply("VCMPP?", notLess, b, a, "K1")
		m.emit("KORTESTW K1, K1")
	} else {
		mask := m.produce("VCMPP?", notLess, b, a)
		m.apply("VTESTP?", mask, mask)
	}
	m.emit("JNE %s", to)
}

func (m avx) addSums(to address, vs []*vector) {
	move := map[int]string{4: "VMOVSS", 8: "VMOVSD", 16: "VMOVUPS", 32: "VMOVUPS"}[len(vs)*m.elementBytes]
	// Transpose and add within each 16 bytes, then fold the register in halves.
	for _, unit := range byPrecision(m.precision, []string{"PS", "PD"}, []string{"PD"}) {
		vs = mergePairs(vs, func(a, b *vector) *vector {
			return m.binary(plus, m.produce("VUNPCKL"+unit, b, a), m.produce("VUNPCKH"+unit, b, a))
		})
	}
	sums := vs[0]
	if len(vs) == 2 {
		sums = m.joinSums(vs[0], vs[1])
	}
	for m.bytes > 16*len(vs) {
		whole, wide, extract := sums, m, "VEXTRACTF128"
		m.bytes /= 2
		if m.is512() {
			extract = fmt.Sprint("VEXTRACTF32X", m.bytes/4)
		}
		narrow := m
		upper := m.define(func(half *vector) string {
			return wide.format(extract, "$1", whole) + "," + narrow.format("", half)
		}, whole)
		sums = m.binary(plus, whole, upper)
	}
	m.apply(move, m.binary(plus, sums, m.produce(move, to)), to)
}

// joinSums takes vectors whose 16-byte parts are to be summed, and returns one
// whose 32-byte parts are, with a's sums before b's.
func (m avx) joinSums(a, b *vector) *vector {
	if !m.is512() {
		return m.binary(plus, m.produce("VPERM2F128", "$0x21", b, a), m.produce("VBLENDPD", "$0x0c", b, a))
	}
	sums := m.binary(plus, m.produce("VSHUFF64X2", "$0x88", b, a), m.produce("VSHUFF64X2", "$0xdd", b, a))
	return m.produce("VSHUFF64X2", "$0xd8", sums, sums)
}

// mergePairs halves a list of vectors. A lone vector is merged with itself.
func mergePairs(vs []*vector, merge func(a, b *vector) *vector) []*vector {
	return each((len(vs)+1)/2, func(i int) *vector { return merge(vs[2*i], vs[min(2*i+1, len(vs)-1)]) })
}
