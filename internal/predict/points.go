package predict

// Points is a [Grid] or a [List].
type Points interface {
	// Len returns the number of points.
	Len() int
	// at writes the coordinates of the i-th point, in the model's order.
	at(i int, point []float64)
}

// A List holds a column for each of the model's coordinates.
type List [][]float64

// Len returns the number of points.
func (l List) Len() int { return len(l[0]) }

func (l List) at(i int, point []float64) {
	for axis, column := range l {
		point[axis] = column[i]
	}
}

// A Grid is every combination of some values of each coordinate.
type Grid struct {
	nodes [][]float64 // by coordinate, rising
	order []int       // the coordinates, from the one that changes slowest
}

// Len returns the number of nodes.
func (g Grid) Len() int {
	n := 1
	for _, nodes := range g.nodes {
		n *= len(nodes)
	}
	return n
}

func (g Grid) at(i int, point []float64) {
	for k := len(g.order) - 1; k >= 0; k-- {
		nodes := g.nodes[g.order[k]]
		point[g.order[k]], i = nodes[i%len(nodes)], i/len(nodes)
	}
}

func (g Grid) varies(axis int) bool { return len(g.nodes[axis]) > 1 }
