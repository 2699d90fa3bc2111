package cases_test

import (
	"fmt"
	"log"

	"github.com/jetpinn/jetpinn/cases"
)

func ExampleLoad() {
	p, err := cases.Load("poisson", "train.seed=7")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Fields, p.Train.Seed)
	// Output: [u] 7
}
