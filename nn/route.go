package nn

import (
	"math"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// packedPoints are the sizes of a window's packed plans. Four points share each weight that is loaded,
// which is enough to keep the multiply-add units busy.
var packedPoints = []int{1, 4}

// route is one way to evaluate a window at up to capacity points.
type route[T kernels.Float] struct {
	plan             *Plan[T]
	weights          []T
	capacity, cycles int
	index            int // among all of a predictor's
}

// compiledWindow is a window's routes, and the times that it covers.
type compiledWindow[T kernels.Float] struct {
	from, to T
	last     bool        // it has no end, and takes a time of NaN too
	routes   []*route[T] // the tile, then the packed ones
	next     []*route[T] // by the number of points left, up to a tile's: where the cheapest way through them starts
}

func (w *compiledWindow[T]) compile(x Expansion, coordinates []diff.Expr, memory *budget) error {
	graph, exprs := &Graph{Networks: x.Networks}, x.Exprs
	weights := kernels.Alloc[T](len(x.Weights))
	kernels.Convert(weights, x.Weights)
	tile := NewPlan[T](graph, coordinates, exprs, false)
	if err := memory.spend(int64(tile.rows) * kernels.RowBytes); err != nil {
		return err
	}
	w.routes = []*route[T]{{plan: tile, weights: weights, capacity: kernels.Lanes[T](), cycles: tile.cycles()}}
	var packed []T
	for _, points := range packedPoints {
		plan := newPlan[T](graph, coordinates, exprs, false, points)
		if plan.cycles() >= tile.cycles() {
			break
		}
		rows := plan.rows
		if packed == nil {
			rows += plan.packedSize / kernels.Lanes[T]()
		}
		if err := memory.spend(int64(rows) * kernels.RowBytes); err != nil {
			return err
		}
		if packed == nil {
			packed = plan.packWeights(weights)
		}
		w.routes = append(w.routes, &route[T]{plan: plan, weights: packed, capacity: points, cycles: plan.cycles()})
	}
	w.next = cheapest(w.routes)
	return nil
}

func (w *compiledWindow[T]) covers(t T) bool {
	if w.last {
		return t >= w.from || math.IsNaN(float64(t))
	}
	return t >= w.from && t < w.to
}

// cheapest returns, for each number of points up to a tile's, the first route of the cheapest series that takes them.
func cheapest[T kernels.Float](routes []*route[T]) []*route[T] {
	lanes := kernels.Lanes[T]()
	first, cycles := make([]*route[T], lanes+1), make([]int, lanes+1)
	for n := 1; n <= lanes; n++ {
		for _, r := range routes {
			if total := r.cycles + cycles[max(0, n-r.capacity)]; first[n] == nil || total < cycles[n] {
				first[n], cycles[n] = r, total
			}
		}
	}
	return first
}
