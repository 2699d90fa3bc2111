package kernels_test

import (
	"fmt"

	"github.com/jetpinn/jetpinn/kernels"
)

// One neuron, tanh(2x + 1), and its derivative in x, for a row of points.
func Example() {
	set, lanes := kernels.For[float64](), kernels.Lanes[float64]()
	tile := func(channels int) kernels.Tile[float64] {
		return kernels.Tile[float64]{Data: kernels.Alloc[float64](channels * lanes), Rows: 1, Channels: channels, Stride: lanes}
	}
	x, z := tile(2), tile(2)
	x.Data[0], x.Data[lanes] = -0.25, 1 // The first point, and dx/dx.

	set.MatMul(z, kernels.Matrix[float64]{Data: []float64{2}}, x, []float64{1}, kernels.Store)
	set.NewRule(kernels.Tanh, kernels.JetRows{Width: 1, Pitch: 1, Adjoint: -1}, 1, nil).Forward(z.Data)
	fmt.Printf("%.6f %.6f\n", z.Data[0], z.Data[lanes])
	// Output: 0.462117 1.572895
}

func ExampleProgram() {
	hypotenuse := kernels.For[float32]().Compile([]kernels.Instruction{
		{Op: kernels.OpMul, Dst: 0, A: 0, B: 0},
		{Op: kernels.OpMulAdd, Dst: 0, A: 1, B: 1, C: 0},
		{Op: kernels.OpSqrt, Dst: 0, A: 0},
	})
	lanes := kernels.Lanes[float32]()
	arena := kernels.Alloc[float32](2 * lanes)
	arena[0], arena[lanes] = 3, 4
	hypotenuse.Run(arena, 1)
	fmt.Println(arena[0])
	// Output: 5
}
