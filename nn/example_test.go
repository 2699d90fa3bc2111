package nn_test

import (
	_ "embed"
	"fmt"
	"log"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
)

//go:embed testdata/version1.safetensors
var modelFile []byte

// A model built into the program gives a field and its Laplacian at two points.
func Example() {
	model, err := nn.Decode(modelFile)
	if err != nil {
		log.Fatal(err)
	}
	predictor, err := nn.NewPredictor[float64](model, "u", "lap(u)")
	if err != nil {
		log.Fatal(err)
	}
	points := []float64{
		0, 0.5, -0.4,
		1.5, -0.6, 0.9,
	}
	results := make([]float64, 2*predictor.Outputs())
	predictor.Predict(results, points)
	fmt.Printf("%v\n%.4f\n", model.Coordinates(), results)
	// Output:
	// [t x y]
	// [0.2956 -1.1444 0.0372 0.5459]
}

// Three members agree closely on a rod's temperature while t is at most 1, where they were trained.
func ExampleNewSpreadPredictor() {
	model, err := nn.Load("testdata/ensemble.safetensors")
	if err != nil {
		log.Fatal(err)
	}
	predictor, err := nn.NewSpreadPredictor[float64](model, "u")
	if err != nil {
		log.Fatal(err)
	}
	results := make([]float64, predictor.Outputs())
	for _, t := range []float64{0.5, 3} {
		predictor.Predict(results, []float64{t, 0.5})
		fmt.Printf("%.4f ± %.0e\n", results[0], results[1])
	}
	// Output:
	// 0.6105 ± 2e-05
	// 0.0216 ± 6e-01
}

func ExampleModel_Unknown() {
	model, err := nn.Load("testdata/version1.safetensors")
	if err != nil {
		log.Fatal(err)
	}
	nu, _ := model.Unknown("nu")
	fmt.Printf("%.5f\n", nu)
	// Output: 0.01063
}

// For u = sin(a·x + b), u_x is a·cos(b) at x = 0, and its gradient is (cos b, −a·sin b).
func ExamplePlan() {
	x := []diff.Expr{diff.Coordinate("x")}
	graph := &nn.Graph{Networks: []nn.Network{{
		Inputs: x,
		Layers: []nn.Layer{{From: []int{0}, Width: 1, Activation: "sin", Outputs: []string{"u"}}},
	}}}
	plan := nn.NewPlan[float64](graph, x, []diff.Expr{diff.Field("u", "x")}, true)
	arena, weights, gradient := plan.NewArena(), []float64{2, 1}, make([]float64, graph.Size())

	clear(arena[:kernels.Lanes[float64]()]) // x, at each point of the tile
	plan.Forward(arena, weights)
	plan.Seeds(arena).Data[0] = 1 // only the first point counts
	plan.Gradient(arena, weights, gradient)
	fmt.Printf("%.4f %.4f\n", plan.Values(arena).Data[0], gradient)
	// Output: 1.0806 [0.5403 -1.6829]
}
