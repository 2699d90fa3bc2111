package diff_test

import (
	"fmt"
	"log"

	"github.com/jetpinn/jetpinn/diff"
)

func Example() {
	scope := diff.Scope{Axes: []diff.Axis{{Name: "x", Space: true}}}
	e, err := scope.Parse("x^3 + sin(x)")
	if err != nil {
		log.Fatal(err)
	}
	slope := diff.D(e, "x")
	fmt.Println(slope)
	fmt.Printf("%.4f\n", diff.Tabulate(diff.Coordinates([]string{"x"}), [][]float64{{0, 1, 2}}, 3, slope)[0])
	// Output:
	// 3*x^2 + cos(x)
	// [1.0000 3.5403 11.5839]
}

func ExampleSyntaxError() {
	scope := diff.Scope{Axes: []diff.Axis{{Name: "x"}}}
	_, err := scope.Parse("sin(2x)")
	fmt.Println(err)
	// Output:
	// an operator is missing; for a product write 2*x
	//     sin(2x)
	//          ^
}

// The heat equation reads second derivatives only through their sum, which takes one channel.
func ExampleCarry() {
	scope := diff.Scope{
		Axes:   []diff.Axis{{Name: "t"}, {Name: "x", Space: true}, {Name: "y", Space: true}},
		Fields: []string{"u"},
	}
	left, right, err := scope.ParseRelation("u_t = 0.1*lap(u)")
	if err != nil {
		log.Fatal(err)
	}
	channels, residuals := diff.Carry(scope.Fields, []diff.Expr{diff.Sub(left, right)})
	fmt.Println(channels.Leaves("u"))
	fmt.Println(residuals[0])
	// Output:
	// [u u_x u_y d(u, ∇²)]
	// -0.1*d(u, ∇²)
}

func ExampleStencil_Taps() {
	offsets, weights := diff.Stencil{Kind: diff.Gaussian, Points: 5, Width: 1}.Taps(1)
	fmt.Printf("%v\n%.4f\n", offsets, weights)
	// Output:
	// [[-2] [-1] [0] [1] [2]]
	// [0.0545 0.2442 0.4026 0.2442 0.0545]
}
