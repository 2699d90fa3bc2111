package problem_test

import (
	"context"
	"fmt"
	"log"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

func ExampleProblem() {
	p := problem.Problem{
		Fields:    []string{"u"},
		Constants: map[string]problem.Value{"radius": 0.25},
		Domain: problem.Domain{
			Coordinates: []problem.Range{{Name: "x", Min: -1, Max: 1}, {Name: "y", Min: -1, Max: "pi/2"}},
			Shape:       "box - hole",
		},
		Shapes:     map[string]string{"hole": "disk(0, 0, radius)"},
		Equations:  problem.Everywhere("lap(u) = 0"),
		Conditions: []problem.Rule{problem.On("hole", "dn(u) = 1"), problem.On("rest", "u = 0")},
	}
	system, err := p.Compile(context.Background(), problem.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, term := range system.Conditions {
		fmt.Printf("%s on a length of %.3f\n", term.Relations[0].Name, term.Region.Measure())
	}
	// Output:
	// hole.1 on a length of 1.571
	// rest.1 on a length of 9.142
}

func ExampleParse() {
	const text = `fields = ["u"]
equations = [
  "u_t = -rat*u",
]
[domain]
t = [0, 1]
`
	p, err := problem.Parse("decay.toml", []byte(text), nil, "constants.rate=2")
	if err != nil {
		log.Fatal(err)
	}
	_, err = p.Compile(context.Background(), problem.Options{})
	fmt.Println(err)
	// Output:
	// decay.toml:3: unknown name "rat"; did you mean "rate"?
	//     u_t = -rat*u
	//            ^
}
