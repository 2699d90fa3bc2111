package kernels

import (
	"math"
	"slices"
	"testing"
)

func TestOpsFollowTheirDefinitions(t *testing.T) {
	inBothPrecisions(t, testOps[float32], testOps[float64])
}

func testOps[T Float](t *testing.T) {
	values := []float64{
		0, math.Copysign(0, -1), 1, -1, 0.375, -2.5, 88.5, 89, -100, -110, 709.75, 710, -740, -800, 3e5, -1e22,
		1e-40, 1e-310, math.Inf(1), math.Inf(-1), math.NaN(),
	}
	var as, bs, cs []float64
	for i, a := range values {
		for j, b := range values {
			as, bs, cs = append(as, a), append(bs, b), append(cs, values[(i+2*j+1)%len(values)])
		}
	}
	a, b, c := wholeRows[T](as), wholeRows[T](bs), wholeRows[T](cs)
	rows := len(a) / Lanes[T]()
	onEveryISA(t, func(t *testing.T, s *Set[T]) {
		for op := OpFill; op <= OpPow; op++ {
			arena := slices.Concat(a, b, c)
			s.Compile([]Instruction{{Op: op, Dst: 0, A: 0, B: rows, C: 2 * rows, Imm: 0.5}}).Run(arena, rows)
			for i, got := range arena[:len(a)] {
				want := float64(T(op.Apply(float64(a[i]), float64(b[i]), float64(c[i]), 0.5)))
				tolerance := 0.0
				if op == OpMulAdd || op == OpScaleAdd { // These may be fused.
					tolerance = ulp[T](want)
				} else if op >= OpExp {
					tolerance = promisedULP * ulp[T](want)
				}
				if !agrees(float64(got), want, tolerance) {
					t.Fatalf("op %d of %v, %v, %v is %v, want %v", op, a[i], b[i], c[i], got, want)
				}
			}
		}
	})
}

func TestElementaryFunctions(t *testing.T) {
	inBothPrecisions(t, testElementaryFunctions[float32], testElementaryFunctions[float64])
}

func testElementaryFunctions[T Float](t *testing.T) {
	n, overflow := samples(1500), math.Log(2/smallestNormal[T]())+0.69
	positive := spread[T](n, overflow)
	for i, x := range positive {
		positive[i] = T(math.Exp(float64(x)/2) * math.Exp(float64(x)/2))
	}
	positive[0] = T(smallestNormal[T]() * epsilon[T]())
	for _, test := range []struct {
		name  string
		op    Op
		exact func(number) number
		xs    []T
	}{
		{"exp", OpExp, preciseExp, append(spread[T](n, overflow), wholeRows[T]([]float64{overflow, -overflow - 9})...)},
		{"log", OpLog, preciseLog, positive},
		{"sin", OpSin, preciseSin, spread[T](n, 1e4)},
		{"cos", OpCos, preciseCos, spread[T](n, 1e4)},
		{"tanh", OpTanh, preciseTanh, spread[T](n, 25)},
	} {
		want := applyPrecisely(test.exact, test.xs)
		t.Run(test.name, func(t *testing.T) {
			onEveryISA(t, func(t *testing.T, s *Set[T]) {
				arena := slices.Clone(test.xs)
				s.Compile([]Instruction{{Op: test.op}}).Run(arena, len(arena)/Lanes[T]())
				worst, at := worstULP(arena, want, 0)
				t.Logf("%.2f ulp at %v", worst, test.xs[at])
				if worst > promisedULP {
					t.Fail()
				}
			})
		})
	}
}

func TestPrograms(t *testing.T) { inBothPrecisions(t, testPrograms[float32], testPrograms[float64]) }

// Random programs pass control between the interpreter and Go. Their operations round alike on
// every instruction set.
func testPrograms[T Float](t *testing.T) {
	ops := []Op{OpFill, OpCopy, OpAdd, OpSub, OpScale, OpShift, OpAbs, OpMin, OpMax, OpLess, OpSelect, OpAtan, OpAtan2}
	const slots = 6
	onEveryISA(t, func(t *testing.T, s *Set[T]) {
		random := seeded()
		for length := range 40 {
			rows := length % 4
			row := func() int { return rows * random.IntN(slots) }
			code := make([]Instruction, length)
			for i := range code {
				code[i] = Instruction{ops[random.IntN(len(ops))], row(), row(), row(), row(), random.Float64()}
			}
			got := newBuffer[T](random, slots*rows*Lanes[T]())
			want := got.clone()
			for i := range code {
				portableInstruction(&code[i], want.data, rows*Lanes[T]())
			}
			s.Compile(code).Run(got.data, rows)
			got.mustEqual(t, want, code)
		}
	})
}
