package kernels

import (
	"fmt"
	"testing"
	"time"
)

func BenchmarkFloat32(b *testing.B) { benchmark[float32](b) }
func BenchmarkFloat64(b *testing.B) { benchmark[float64](b) }

func benchmark[T Float](b *testing.B) {
	for _, isa := range Supported() {
		b.Run(isa.String(), func(b *testing.B) {
			benchmarkProducts(b, ForISA[T](isa))
			benchmarkElementwise(b, ForISA[T](isa))
		})
	}
}

func filledTile[T Float](rows, channels int) Tile[T] {
	t := Tile[T]{Alloc[T](rows * channels * Lanes[T]()), rows, channels, rows * Lanes[T]()}
	for i := range t.Data {
		t.Data[i] = T(i%17-8) / 7
	}
	return t
}

// againstPeak reports the kernel's share of the peak. It times short bursts of the two in turn and
// keeps the fastest of each, so that other work on the machine does not move the ratio.
func againstPeak[T Float](b *testing.B, s *Set[T], name string, flops int, kernel func()) {
	b.Run(name, func(b *testing.B) {
		calls := min(1+2_000_000/flops, 50)
		var rate, peak float64
		for b.Loop() {
			begin := time.Now()
			peak = max(peak, s.Peak(4000)/time.Since(begin).Seconds())
			begin = time.Now()
			for range calls {
				kernel()
			}
			rate = max(rate, float64(calls*flops)/time.Since(begin).Seconds())
		}
		b.ReportMetric(1e9*float64(flops)/rate, "ns/op")
		b.ReportMetric(rate/1e9, "GFLOP/s")
		b.ReportMetric(100*rate/peak, "%peak")
	})
}

func benchmarkProducts[T Float](b *testing.B, s *Set[T]) {
	for _, shape := range [][3]int{{16, 16, 4}, {20, 20, 4}, {20, 2, 4}, {1, 20, 4}, {100, 100, 5}, {512, 512, 5}, {32, 500, 1}, {480, 32, 8}, {480, 32, 16}} {
		m, n, channels := shape[0], shape[1], shape[2]
		left, right, w := filledTile[T](m, channels), filledTile[T](n, channels), filledTile[T](m*n/Lanes[T]()+1, 1).Data
		name, flops := fmt.Sprintf("%dx%dx%d", m, n, channels), 2*m*n*channels*Lanes[T]()
		againstPeak(b, s, "MatMul/"+name, flops, func() { s.MatMul(left, Matrix[T]{w, n, 1}, right, w[:m], Store) })
		againstPeak(b, s, "Transposed/"+name, flops, func() { s.MatMul(left, Matrix[T]{w, 1, m}, right, nil, Store) })
		againstPeak(b, s, "Dot/"+name, flops, func() { s.Dot(w, n, left, right) })
		if m*n <= 400 {
			rows := Alloc[T](m * n * Lanes[T]())
			againstPeak(b, s, "Outer/"+name, flops, func() { s.Outer(rows, left, right, Store) })
		}
	}
}

// benchmarkElementwise times one layer of 20 neurons, and a residual of 60 instructions.
func benchmarkElementwise[T Float](b *testing.B, s *Set[T]) {
	z := filledTile[T](20, 4+4+4+3)
	// Each counts as one multiply-add an element, so that 100/%peak is its cost in multiply-adds.
	run := func(name string, kernel func()) { againstPeak(b, s, name, 2*z.Stride, kernel) }
	for activation := range Activation(len(activationNames)) {
		rule := s.NewRule(activation, JetRows{Width: 20, Pitch: 20, A: 80, Adjoint: 160, Slopes: 240}, 2, []float64{1, 1})
		clear(z.Data[8*z.Stride:]) // Any other adjoint would decay to subnormals.
		run("Activate/"+activation.String(), func() { s.Activate(activation, z.Data[4*z.Stride:], Tile[T]{}, z.Data[:z.Stride]) })
		run("Forward/"+activation.String(), func() { rule.Forward(z.Data) })
		run("Adjoint/"+activation.String(), func() { rule.Adjoint(z.Data) })
	}
	code := make([]Instruction, 60)
	for i := range code {
		code[i] = Instruction{Op: []Op{OpMul, OpAdd, OpMulAdd, OpScale}[i%4], Dst: i + 3, A: i + 2, B: i % 3, C: 1, Imm: 2}
	}
	program := s.Compile(code)
	run("Program", func() { program.Run(z.Data, 1) })
}
