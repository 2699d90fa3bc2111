package optim_test

import (
	"fmt"

	"github.com/jetpinn/jetpinn/solvers/optim"
)

// rosenbrock is a curved valley whose floor is lowest at (1, 1).
type rosenbrock struct{}

func (rosenbrock) Loss(x []float64) float64 {
	across, along := x[1]-x[0]*x[0], 1-x[0]
	return 100*across*across + along*along
}

func (f rosenbrock) Gradient(x, gradient []float64) float64 {
	across, along := x[1]-x[0]*x[0], 1-x[0]
	gradient[0], gradient[1] = -400*across*x[0]-2*along, 200*across
	return f.Loss(x)
}

func ExampleNewBFGS() {
	x := []float64{-1.2, 1}
	bfgs := optim.NewBFGS(rosenbrock{}, len(x), nil, optim.QuasiNewtonOptions{})
	var err error
	for err == nil {
		_, err = bfgs.Step(x)
	}
	fmt.Printf("%.6f: %v\n", x, err)
	// Output: [1.000000 1.000000]: optim: no step lowers the loss
}

func ExampleAdam_SetRate() {
	const steps = 5000
	x := []float64{-1.2, 1}
	adam := optim.NewAdam(rosenbrock{}, len(x), optim.AdamOptions{})
	schedule := optim.Schedule{Decay: optim.Cosine, WarmUp: 0.02}
	for i := range steps {
		adam.SetRate(0.05 * schedule.Factor((float64(i)+0.5)/steps))
		if _, err := adam.Step(x); err != nil {
			fmt.Println(err)
			return
		}
	}
	fmt.Printf("%.3f\n", x)
	// Output: [1.000 1.000]
}
