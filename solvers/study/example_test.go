package study_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jetpinn/jetpinn/solvers/problem"
	"github.com/jetpinn/jetpinn/solvers/study"
)

// This compares two budgets over three seeds. By default Problem is the path of a problem file.
func Example() {
	const decay = `
		fields = ["u"]
		equations = ["u_t = -u"]
		domain = { t = [0, 1] }
		conditions = { "t = 0" = "u = 1" }
		exact = { u = "exp(-t)" }`
	load := func(name string, overrides ...string) (*problem.Problem, error) {
		return problem.Parse(name, []byte(decay), nil, overrides...)
	}

	s := study.Study{Problem: "decay", Set: []string{"network.hidden=[6]"}, Seeds: 3}
	if err := s.Vary("train.iterations=1,40"); err != nil {
		log.Fatal(err)
	}
	plan, err := s.Plan(context.Background(), study.Options{Load: load})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "study")
	if err != nil {
		log.Fatal(err)
	}
	results, err := plan.Run(context.Background(), dir)
	if _ = os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
	for _, cell := range results.Cells {
		fmt.Printf("%s: %d runs, mean squared error below 1e-10: %t\n", cell.Describe(results.Factors), cell.Runs, cell.Error.Mean < 1e-10)
	}
	// Output:
	// train.iterations=1: 3 runs, mean squared error below 1e-10: false
	// train.iterations=40: 3 runs, mean squared error below 1e-10: true
}
