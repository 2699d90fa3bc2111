package kernels

import (
	"slices"
	"strings"
	"testing"
	"unsafe"
)

func TestEnvironmentOnlyLowersTheISA(t *testing.T) {
	best := Supported()[0]
	for word, want := range map[string]ISA{"": best, "avx512": best, "generic": Generic, " Generic\n": Generic} {
		t.Setenv("JETPINN_ISA", word)
		if got, err := Active(), CheckEnvironment(); got != want || err != nil {
			t.Errorf("%q gives %v, %v; want %v", word, got, err, want)
		}
	}
	t.Setenv("JETPINN_ISA", "sse2")
	if err := CheckEnvironment(); err == nil || !strings.Contains(err.Error(), "sse2") || Active() != best {
		t.Errorf("an unknown word gives %v, %v", Active(), err)
	}
}

func TestAllocIsAligned(t *testing.T) {
	for n := 1; n < 200; n++ {
		if data := Alloc[float32](n); len(data) != n || uintptr(unsafe.Pointer(&data[0]))%cacheLine != 0 {
			t.Fatalf("Alloc(%d) gives %d elements at %p", n, len(data), data)
		}
	}
}

func TestConvertAndAccumulate(t *testing.T) {
	narrow, total := make([]float32, 2), []float64{1, 2, 3}
	Convert(narrow, []float64{0.5, -4})
	Accumulate(total, narrow)
	if !slices.Equal(total, []float64{1.5, -2, 3}) || !slices.Equal(narrow, []float32{0, 0}) {
		t.Errorf("total is %v, leaving %v", total, narrow)
	}
}

func TestPeakCountsItsOperations(t *testing.T) {
	onEveryISA(t, func(t *testing.T, s *Set[float32]) {
		if one, ten := s.Peak(1), s.Peak(10); one < 16 || ten != 10*one || s.Peak(0) != 0 {
			t.Errorf("1 and 10 iterations give %v and %v", one, ten)
		}
	})
}

// The operands are on the stack, so any that escaped would count as an allocation.
func TestKernelsDoNotAllocate(t *testing.T) {
	const lanes = RowBytes / 8
	onEveryISA(t, func(t *testing.T, s *Set[float64]) {
		program := s.Compile([]Instruction{{Op: OpSin}, {Op: OpErf}})
		rule := s.NewRule(Tanh, JetRows{Width: 1, Pitch: 1, Adjoint: 1}, 1, nil)
		allocations := testing.AllocsPerRun(5, func() {
			var x, y, z [3 * lanes]float64
			a, b, f := Tile[float64]{x[:], 1, 3, lanes}, Tile[float64]{y[:], 1, 3, lanes}, Tile[float64]{z[:], 1, 3, lanes}
			s.MatMul(a, Matrix[float64]{z[:], 1, 1}, b, z[:1], Store)
			s.Dot(z[:], 1, a, b)
			s.Outer(z[:], a, b, Add)
			s.Activate(Sin, x[:lanes], f, y[:lanes])
			rule.Forward(x[:])
			rule.Adjoint(x[:])
			s.Peak(1)
			program.Run(x[:], 3)
		})
		if allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}

func TestMistakesPanicBeforeAnyKernelRuns(t *testing.T) {
	const lanes = RowBytes / 8
	data := make([]float64, 6*lanes)
	good, w := Tile[float64]{data, 2, 3, 2 * lanes}, Matrix[float64]{data, 2, 1}
	short, backwards := Tile[float64]{data[1:], 2, 3, 2 * lanes}, Tile[float64]{data, 2, 3, -lanes}
	onEveryISA(t, func(t *testing.T, s *Set[float64]) {
		for name, mistake := range map[string]func(){
			"MatMul dst":           func() { s.MatMul(short, w, good, nil, Store) },
			"MatMul src":           func() { s.MatMul(good, w, backwards, nil, Store) },
			"MatMul weights":       func() { s.MatMul(good, Matrix[float64]{data[:3], 2, 1}, good, nil, Store) },
			"MatMul bias":          func() { s.MatMul(good, w, good, data[:1], Store) },
			"MatMul bias with Add": func() { s.MatMul(good, w, good, data, Add) },
			"Dot dst":              func() { s.Dot(data[:3], 2, good, good) },
			"Dot b":                func() { s.Dot(data, 2, good, short) },
			"Outer dst":            func() { s.Outer(data[:4*lanes-1], good, good, Store) },
			"Outer mode":           func() { s.Outer(data, good, good, Subtract) },
			"Activate part row":    func() { s.Activate(Tanh, data, good, data[:5]) },
			"Activate derivatives": func() { s.Activate(Tanh, data, short, data[:2*lanes]) },
			"Rule weights":         func() { s.NewRule(Sin, JetRows{Width: 1, Pitch: 1}, 1, data[:2]) },
			"Rule slopes":          func() { s.NewRule(Sin, JetRows{Width: 1, Pitch: 1, Slopes: 5}, 1, nil).Forward(data) },
			"Compile row":          func() { s.Compile([]Instruction{{Op: OpCopy, A: -1}}) },
			"Run arena":            func() { s.Compile([]Instruction{{Op: OpCopy, A: 5}}).Run(data, 2) },
		} {
			func() {
				defer func() {
					if message, _ := recover().(string); !strings.HasPrefix(message, "kernels: ") {
						t.Errorf("%s was not refused", name)
					}
				}()
				mistake()
			}()
		}
	})
}
