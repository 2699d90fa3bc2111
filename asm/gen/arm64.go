package main

import (
	"fmt"
	"strings"
)

// neon is the arm64 back end. R23 and R24 are its scratch and R25 points to the constants.
type neon struct {
	*listing
	hasConstants bool
}

func newNEON(l *listing) machine {
	m := &neon{listing: l}
	l.use(func() string {
		if m.hasConstants {
			return "MOVD $constants<>(SB), R25"
		}
		return ""
	})
	return m
}

// registers stops short of R16 to R18 and R26 to R30, which belong to the linker, the system and Go.
func (*neon) registers() []register {
	return each(16, func(i int) register { return register(fmt.Sprint("R", i)) })
}

func (m *neon) loadInt(dst register, from address)   { m.emit("MOVD %s, %s", from, dst) }
func (m *neon) storeInt(to address, src register)    { m.emit("MOVD %s, %s", src, to) }
func (m *neon) setInt(dst register, n int)           { m.emit("MOVD $%d, %s", n, dst) }
func (m *neon) moveInt(dst, src register)            { m.emit("MOVD %s, %s", src, dst) }
func (m *neon) addInt(dst, src register)             { m.emit("ADD %s, %s", src, dst) }
func (m *neon) addConst(dst register, n int)         { m.emit("ADD $%d, %s", n, dst) }
func (m *neon) addLoaded(dst register, from address) { m.emit("MOVD %s, R24\nADD R24, %s", from, dst) }
func (m *neon) addSize(dst register, name string)    { m.emit("ADD $%s__size, %s", name, dst) }
func (m *neon) jump(to label)                        { m.emit("B %s", to) }
func (m *neon) jumpThrough(pointer address)          { m.emit("MOVD %s, R24\nJMP (R24)", pointer) }
func (m *neon) ret()                                 { m.emit("RET") }

func (m *neon) jumpIf(r register, is relation, n int, to label) {
	m.emit("CMP $%d, %s\nB%s %s", n, r, conditionCodes[is], to)
}

func (m *neon) countDown(r register, step int, to label) { m.emit("SUBS $%d, %s\nBGT %s", step, r, to) }

// encoding is an instruction that Go's assembler lacks, with its bits for four float32 lanes.
type encoding struct {
	mnemonic string
	bits     uint32
}

var (
	neonArithmetic = map[operation]encoding{
		plus: {"fadd", 0x4e20d400}, minus: {"fsub", 0x4ea0d400}, times: {"fmul", 0x6e20dc00},
		over: {"fdiv", 0x6e20fc00}, atMost: {"fmin", 0x4ea0f400}, atLeast: {"fmax", 0x4e20f400},
	}
	// neonConverses hold for (b, a) when the relation holds for (a, b).
	neonConverses = [...]encoding{
		equal: {"fcmeq", 0x4e20e400}, less: {"fcmgt", 0x6ea0e400}, lessEqual: {"fcmge", 0x6e20e400},
	}
	neonPairwiseAdd = encoding{"faddp", 0x6e20d400}
	neonSquareRoot  = encoding{"fsqrt", 0x6ea1f800}
	neonByElement   = encoding{"fmla", 0x4f801000}
	neonLogic       = map[operation]string{bitAnd: "VAND", bitOr: "VORR", bitXor: "VEOR"}
)

// word encodes an instruction. Its comment is in GNU syntax, with the destination first.
func (m *neon) word(e encoding, operands ...*vector) string {
	bits := e.bits | byPrecision[uint32](m.precision, 0, 1<<22)
	names := each(len(operands), func(i int) string {
		bits |= uint32(operands[i].number) << []int{0, 5, 16}[i]
		lanes := byPrecision(m.precision, "4s", "2d")
		if e == neonByElement && i == 2 {
			lanes = byPrecision(m.precision, "s[0]", "d[0]")
		}
		return fmt.Sprintf("v%d.%s", operands[i].number, lanes)
	})
	return fmt.Sprintf("WORD $0x%08x // %s %s", bits, e.mnemonic, strings.Join(names, ", "))
}

func (m *neon) encoded(e encoding, a, b *vector) *vector {
	return m.define(func(result *vector) string { return m.word(e, result, a, b) }, a, b)
}

func (m *neon) lanes() string { return byPrecision(m.precision, "S4", "D2") }

// arranged lists registers in Go's syntax.
func arranged(lanes string, vs ...*vector) string {
	return strings.Join(each(len(vs), func(i int) string { return fmt.Sprintf("V%d.%s", vs[i].number, lanes) }), ", ")
}

var neonMoves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

func (m *neon) loadBytes(bytes int, from address) *vector {
	source := from.String()
	if from.scale > 0 {
		source = fmt.Sprintf("(%s)(%s)", from.base, from.index)
	}
	return m.define(func(v *vector) string { return fmt.Sprintf("%s %s, F%d", neonMoves[bytes], source, v.number) })
}

func (m *neon) storeBytes(bytes int, to address, v *vector) {
	m.use(func() string { return fmt.Sprintf("%s F%d, %s", neonMoves[bytes], v.number, to) }, v)
}

func (m *neon) load(from address) *vector   { return m.loadBytes(m.vectorBytes, from) }
func (m *neon) store(to address, v *vector) { m.storeBytes(m.vectorBytes, to, v) }
func (m *neon) weight(from address) *vector { return m.loadBytes(m.elementBytes, from) }
func (m *neon) weightsPerPointer() int      { return 2 }

func (m *neon) broadcast(from address) *vector {
	m.emit("MOVD $%s, R24", from)
	return m.define(func(v *vector) string { return "VLD1R (R24), [" + arranged(m.lanes(), v) + "]" })
}

func (m *neon) pooled(offset int) *vector {
	m.hasConstants = true
	return m.load(register("R25").at(offset))
}

func (m *neon) zero() *vector {
	return m.define(func(v *vector) string { return "VMOVI $0, " + arranged("B16", v) })
}

func (m *neon) operate(op operation, result, a, b *vector) string {
	if e, ok := neonArithmetic[op]; ok {
		return m.word(e, result, a, b)
	}
	if op == integerPlus {
		return "VADD " + arranged(m.lanes(), b, a, result)
	}
	return neonLogic[op] + " " + arranged("B16", b, a, result)
}

func (m *neon) binary(op operation, a, b *vector) *vector {
	return m.define(func(result *vector) string { return m.operate(op, result, a, b) }, a, b)
}

func (m *neon) update(op operation, a, b *vector) {
	m.use(func() string { return m.operate(op, a, a, b) }, a, b)
}

func (m *neon) squareRoot(a *vector) *vector {
	return m.define(func(result *vector) string { return m.word(neonSquareRoot, result, a) }, a)
}

func (m *neon) shift(a *vector, bits int) *vector {
	mnemonic := "VSHL"
	if bits < 0 {
		mnemonic, bits = "VUSHR", -bits
	}
	return m.define(func(result *vector) string {
		return fmt.Sprintf("%s $%d, %s", mnemonic, bits, arranged(m.lanes(), a, result))
	}, a)
}

func (m *neon) fused(a, b, c *vector) *vector {
	sum := m.define(func(result *vector) string {
		if result.number == c.number {
			return ""
		}
		return "VMOV " + arranged("B16", c, result)
	}, c)
	m.accumulate(sum, a, b)
	return sum
}

func (m *neon) accumulate(c, a, b *vector) {
	m.use(func() string { return "VFMLA " + arranged(m.lanes(), b, a, c) }, c, a, b)
}

func (m *neon) accumulateWeighted(c, a, weight *vector) {
	m.use(func() string { return m.word(neonByElement, c, a, weight) }, c, a, weight)
}

func (m *neon) blend(a *vector, is relation, b, yes, no *vector) *vector {
	mask := m.encoded(neonConverses[is], b, a)
	m.use(func() string { return "VBSL " + arranged("B16", no, yes, mask) }, mask, yes, no)
	return mask
}

func (m *neon) jumpUnlessAllLess(a, b *vector, to label) {
	mask := m.encoded(neonConverses[less], b, a)
	m.use(func() string { return fmt.Sprintf("VMOV V%d.D[0], R23\nVMOV V%[1]d.D[1], R24", mask.number) }, mask)
	m.emit("AND R23, R24\nCMN $1, R24\nBNE %s", to)
}

func (m *neon) addSums(to address, vs []*vector) {
	bytes := len(vs) * m.elementBytes
	for lanes := m.vectorBytes / m.elementBytes; lanes > 1; lanes /= 2 {
		vs = mergePairs(vs, func(a, b *vector) *vector { return m.encoded(neonPairwiseAdd, a, b) })
	}
	m.storeBytes(bytes, to, m.binary(plus, vs[0], m.loadBytes(bytes, to)))
}
