package cluster_test

import (
	"context"
	"fmt"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/cluster/clustertest"
)

func ExampleDeal() {
	clustertest.Run(2, func(ranks cluster.Cluster) {
		results, err := cluster.Deal(context.Background(), ranks, 3, 1, func(_ context.Context, job cluster.Job) (string, error) {
			return fmt.Sprintf("job %d on rank %d", job.Index, ranks.Rank()), nil
		})
		if ranks.Rank() == 0 {
			fmt.Printf("%q %v\n", results, err)
		}
	})
	// Output: ["job 0 on rank 0" "job 1 on rank 1" "job 2 on rank 0"] <nil>
}
