package nn

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// chainModel is one chain of layers on the last few of t, x and y, with scaled inputs and outputs.
func chainModel(inputs int, activation string, widths []int, fields ...string) *Model {
	n := Network{Name: "main", Inputs: parse("t - 1", "0.5*x + 0.1", "2*y - 0.3")[3-inputs:]}
	n.Output(n.Dense(0, activation, widths...), fields...)
	g := Graph{Networks: []Network{n}, Outputs: map[diff.Expr]diff.Expr{}}
	for _, field := range fields {
		g.Outputs[diff.Field(field)] = parse("0.4*" + field + " + 0.5")[0]
	}
	return &Model{Axes: testAxes[3-inputs:], Fields: fields, Members: [][]Window{{{0, g, randomWeights(&g, seeded(7))}}}}
}

func wideModel() *Model { return chainModel(3, "swish", slices.Repeat([]int{100}, 5), "u", "v", "p") }

func narrowModel() *Model { return chainModel(2, "sigmoid", []int{16, 16}, "u", "v") }

func BenchmarkWideFloat32(b *testing.B)   { benchmarkPredictor[float32](b, wideModel()) }
func BenchmarkNarrowFloat64(b *testing.B) { benchmarkPredictor[float64](b, narrowModel()) }

func benchmarkPredictor[T kernels.Float](b *testing.B, m *Model) {
	const large = 100_000
	fields := must(NewPredictor[T](m))
	run := func(name string, p *Predictor[T], n, workers int) {
		b.Run(name, func(b *testing.B) {
			points, results := converted[T](uniform(seeded(8), n*p.Inputs())), make([]T, n*p.Outputs())
			b.ReportAllocs()
			for b.Loop() {
				p.PredictParallel(results, points, workers)
			}
			b.ReportMetric(float64(b.N*n)/b.Elapsed().Seconds(), "points/s")
		})
	}
	for _, n := range []int{1, 4, 16, large} {
		run(fmt.Sprint("points=", n), fields, n, 1)
	}
	run("parallel", fields, large, 0)
	run("derivatives", must(NewPredictor[T](m, "v_x - u_y", "lap(u)")), 1, 1)
	b.Run("callers", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			point, results := kernels.Alloc[T](fields.Inputs()), kernels.Alloc[T](fields.Outputs())
			for pb.Next() {
				fields.Predict(results, point)
			}
		})
	})
}
