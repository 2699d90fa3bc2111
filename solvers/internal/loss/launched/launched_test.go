//go:build (linux || darwin) && (amd64 || arm64)

package launched

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/mpi"
	"github.com/jetpinn/jetpinn/internal/mpi/mpitest"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/internal/loss"
)

// evaluate returns the loss, its gradient, Jᵀr, the diagonal of JᵀJ, a solve with all of JᵀJ, and the residuals.
func evaluate[T kernels.Float](t *testing.T, ranks cluster.Cluster, points int) [][]float64 {
	random := rand.New(rand.NewPCG(1, 1))
	uniform := func(n int) (values []float64) {
		for range n {
			values = append(values, 2*random.Float64()-1)
		}
		return values
	}
	residual, err := (&diff.Scope{Axes: []diff.Axis{{Name: "x", Space: true}}, Fields: []string{"u"}}).Parse("u_xx + u*u_x - sin(x)")
	if err != nil {
		t.Fatal(err)
	}
	x := diff.Coordinates([]string{"x"})
	network := nn.Network{Inputs: x}
	network.Output(network.Dense(0, "tanh", 30), "u")
	graph, pool := &nn.Graph{Networks: []nn.Network{network}}, kernels.NewPool(1)
	defer pool.Close()
	o, n := loss.New[T](graph, x, []loss.Term{{Residuals: []diff.Expr{residual}, Leaves: x}}, pool, ranks), graph.Size()
	o.SetPoints(0, [][]float64{uniform(points)})

	weights, gradient, jtr, diagonal, solved := uniform(n), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	losses := []float64{o.Loss(weights), o.Gradient(weights, gradient), o.Linearize(weights, jtr, diagonal)}
	if !o.Factor(slices.Repeat([]float64{10}, n)) {
		t.Fatal("the shifted JᵀJ is not positive definite")
	}
	o.Solve(solved, weights)
	return [][]float64{losses, gradient, jtr, diagonal, solved, o.Residuals(weights, 0)[0]}
}

func compare[T kernels.Float](t *testing.T, ranks cluster.Cluster, points int, tolerance float64) {
	got := evaluate[T](t, ranks, points)
	first := got
	if err := cluster.Share(ranks, &first, 0); err != nil || !slices.EqualFunc(got, first, slices.Equal) {
		t.Errorf("with %d points rank %d has other bits than rank 0 (%v)", points, ranks.Rank(), err)
	}
	for i, want := range evaluate[T](t, cluster.Alone{}, points) {
		if distance := floats.Distance(got[i], want, math.Inf(1)); !(distance <= tolerance*floats.Norm(want, math.Inf(1))) {
			t.Errorf("with %d points part %d is %v from a lone process's", points, i, distance)
		}
	}
}

func TestRanksAgree(t *testing.T) {
	if !mpitest.IsRank() {
		mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
			for ranks := 1; ranks <= 3; ranks++ {
				l.OnRanks(t, ranks)
			}
		})
		return
	}
	world, err := mpi.Start(mpi.Launched())
	if err != nil {
		t.Fatal(err)
	}
	for _, points := range []int{1, 65, 407} { // fewer than the ranks, and uneven shares
		compare[float64](t, world, points, 1e-13)
		compare[float32](t, world, points, 1e-5)
	}
	world.Leave(0, time.Minute, func([]int) {}, func() { t.Error("the ranks did not meet") })
}
