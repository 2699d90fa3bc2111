package solvers_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// A problem needs no file. The solution of this one is sin(πx).
func ExampleSolve() {
	p := &problem.Problem{
		Fields:     []string{"u"},
		Equations:  problem.Everywhere("-u_xx = pi^2 * sin(pi*x)"),
		Domain:     problem.Domain{Coordinates: []problem.Range{{Name: "x", Min: 0, Max: 1}}},
		Conditions: []problem.Rule{problem.On("boundary", "u = 0")},
	}

	// If the context ends first, Solve returns the best model so far with the context's error.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	result, err := solvers.Solve(ctx, p, solvers.Options{
		Threads: 2,
		Progress: func(now solvers.Progress) {
			if now.Iteration == 1 {
				fmt.Println("training with", now.Optimizer)
			}
		},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("warnings:", result.Warnings)

	predictor, err := nn.NewPredictor[float64](result.Model, "u", "u_x")
	if err != nil {
		log.Panic(err)
	}
	values := make([]float64, 2)
	predictor.Predict(values, []float64{0.25})
	fmt.Printf("u = %.4f, u_x = %.3f\n", values[0], values[1])
	// Output:
	// training with lm
	// warnings: []
	// u = 0.7071, u_x = 2.221
}

// An unknown is fitted with the fields. These readings are of a cup that cools at the rate 0.05, rounded to a tenth of a degree.
func ExampleSolve_inverse() {
	p := &problem.Problem{
		Fields:     []string{"T"},
		Equations:  problem.Everywhere("T_t = -k*(T - 20)"),
		Unknowns:   []problem.Unknown{{Name: "k", Start: 0.01, Min: 0}},
		Domain:     problem.Domain{Coordinates: []problem.Range{{Name: "t", Min: 0, Max: 30}}},
		Conditions: []problem.Rule{problem.On("t = 0", "T = 90")},
		Data: []problem.Data{{
			Values: map[string][]float64{"t": {5, 10, 15, 20, 25, 30}, "T": {74.5, 62.5, 53.1, 45.8, 40.1, 35.6}},
			Sigma:  0.5,
		}},
	}
	result, err := solvers.Solve(context.Background(), p, solvers.Options{Threads: 2})
	if err != nil {
		log.Fatal(err)
	}
	// StdErr is nil if the data do not determine the unknown.
	if k := result.Unknowns["k"]; k.StdErr != nil {
		fmt.Printf("k = %.3f ± %.4f\n", k.Value, *k.StdErr)
	}
	// Output: k = 0.050 ± 0.0004
}
