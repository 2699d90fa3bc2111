package clustertest_test

import (
	"fmt"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/cluster/clustertest"
)

// Four ranks count themselves, and add up their numbers.
func ExampleRun() {
	clustertest.Run(4, func(ranks cluster.Cluster) {
		values := []float64{1, float64(ranks.Rank())}
		if ranks.Sum(values); ranks.Rank() == 0 {
			fmt.Println(values)
		}
	})
	// Output: [4 6]
}
