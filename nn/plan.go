package nn

import (
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// Plan evaluates expressions of a graph on one tile of points, with their derivatives with respect to the weights.
// A tile goes through every layer, the expressions and back again while it is in the cache.
//
// A plan is immutable. All that changes is in an arena from NewArena, whose first rows the caller fills
// with the inputs, in the order given to NewPlan.
type Plan[T kernels.Float] struct {
	set                *kernels.Set[T]
	passes             []*pass[T]
	values, pullback   *kernels.Program[T]
	byParameters       *kernels.Pair[T] // nil if none is used
	count              int              // of expressions
	parameters, offset int              // their number, and where they start in the weights
	overhead           int              // the cycles that the expressions take
	packedSize         int              // of a packed plan's weights

	// Rows of the arena.
	valueRow, seedRow, onesRow, parameterRow, parameterAdjointRow, rows int
}

// NewPlan compiles expressions of the graph's network outputs and parameters, and of the inputs.
// The inputs are leaves, and include the coordinates. Without adjoint the plan can only go forward, in less memory.
func NewPlan[T kernels.Float](g *Graph, inputs, exprs []diff.Expr, adjoint bool) *Plan[T] {
	return newPlan[T](g, inputs, exprs, adjoint, 0)
}

// newPlan makes a packed plan if points is not 0. That evaluates only so many lanes, and only through bind.
func newPlan[T kernels.Float](g *Graph, inputs, exprs []diff.Expr, adjoint bool, points int) *Plan[T] {
	p := &Plan[T]{set: kernels.For[T](), count: len(exprs), offset: g.Offset(len(g.Networks))}
	arena, rows := &layout{}, map[diff.Expr]int{}
	for _, input := range inputs {
		rows[input] = arena.take(1)
	}
	p.valueRow, p.seedRow, p.onesRow = arena.take(p.count), arena.take(p.count), arena.take(1)
	parameters := p.placeParameters(g, exprs, arena, rows)
	targets := slices.Clone(parameters)
	for i := range g.Networks {
		network := &g.Networks[i]
		var wanted []string
		for _, leaf := range diff.Find(diff.KindField, exprs...) {
			if slices.Contains(network.Outputs(), leaf.Name()) {
				wanted = append(wanted, leaf.Name())
			}
		}
		if wanted == nil {
			continue
		}
		var channels diff.Channels
		channels, exprs = diff.Carry(wanted, exprs)
		pass := newPass(p.set, network, g.Offset(i), channels, wanted)
		if points > 0 {
			p.packedSize = pass.pack(points, p.packedSize)
		}
		if pass.placeForward(arena, adjoint); adjoint {
			pass.placeBackward(arena)
		}
		p.passes, targets = append(p.passes, pass), append(targets, p.bindOutputs(pass, rows)...)
	}

	values, seeds := make([]diff.Assignment, p.count), make([]diff.Expr, p.count)
	for i, e := range exprs {
		values[i], seeds[i] = diff.Assignment{Row: p.valueRow + i, Value: e}, diff.Hidden("seed", i)
		rows[seeds[i]] = p.seedRow + i
	}
	if !adjoint {
		targets = nil
	}
	for i, target := range targets {
		targets[i].Value = diff.Pullback(exprs, seeds, target.Value)
	}
	code, scratch := diff.Compile(rows, arena.rows, 1, values, targets)
	p.values, p.pullback, p.rows = p.set.Compile(code[0]), p.set.Compile(code[1]), scratch
	p.overhead = programCycles[T](code[0])
	ones := kernels.Place{Row: p.onesRow, Rows: 1, Channels: 1}
	for _, pass := range p.passes {
		p.rows = max(p.rows, pass.compile(rows, parameters, ones, scratch))
	}
	if p.parameters > 0 {
		p.byParameters = p.set.NewPair(ones, kernels.Place{Row: p.parameterAdjointRow, Rows: p.parameters, Channels: 1})
	}
	return p
}

// placeParameters gives the parameters rows, if any is used, and pairs each with the row of its adjoint.
func (p *Plan[T]) placeParameters(g *Graph, exprs []diff.Expr, arena *layout, rows map[diff.Expr]int) (targets []diff.Assignment) {
	for _, network := range g.Networks {
		exprs = slices.Concat(exprs, network.Inputs)
	}
	if !slices.ContainsFunc(diff.Find(diff.KindVariable, exprs...), func(v diff.Expr) bool { return slices.Contains(g.Parameters, v.Name()) }) {
		return nil
	}
	p.parameters = len(g.Parameters)
	p.parameterRow, p.parameterAdjointRow = arena.take(p.parameters), arena.take(p.parameters)
	for i, name := range g.Parameters {
		rows[diff.Variable(name)] = p.parameterRow + i
		targets = append(targets, diff.Assignment{Row: p.parameterAdjointRow + i, Value: diff.Variable(name)})
	}
	return targets
}

// bindOutputs notes the row of each channel of a pass's outputs, and pairs each with the row of its adjoint.
func (p *Plan[T]) bindOutputs(pass *pass[T], rows map[diff.Expr]int) (targets []diff.Assignment) {
	for _, n := range pass.live {
		for unit, name := range n.Layer.Outputs {
			for c, leaf := range pass.channels.Leaves(name) {
				rows[leaf] = n.portRow(c, unit)
				targets = append(targets, diff.Assignment{Row: n.rows.Adjoint + c*n.rows.Pitch + unit, Value: leaf})
			}
		}
	}
	return targets
}

// NewArena returns the working memory for one tile.
func (p *Plan[T]) NewArena() []T {
	arena := kernels.Alloc[T](p.rows * kernels.Lanes[T]())
	fill(p.tile(arena, p.onesRow, 1).Data, 1)
	return arena
}

// Spans returns the sorted, disjoint ranges [from, to) of the weights that the expressions depend on.
func (p *Plan[T]) Spans() [][2]int { return p.spans(func(string) bool { return true }) }

// SpansOf is Spans for an expression of only some of the plan's network outputs.
func (p *Plan[T]) SpansOf(e diff.Expr) [][2]int {
	leaves := diff.Find(diff.KindField, e)
	return p.spans(func(output string) bool {
		return slices.ContainsFunc(leaves, func(leaf diff.Expr) bool { return leaf.Name() == output })
	})
}

func (p *Plan[T]) spans(wanted func(output string) bool) [][2]int {
	var spans [][2]int
	include := func(from, to int) {
		if last := len(spans) - 1; last >= 0 && spans[last][1] == from {
			spans[last][1] = to
		} else if from < to {
			spans = append(spans, [2]int{from, to})
		}
	}
	for _, pass := range p.passes {
		feeds := map[*node[T]]bool{} // a layer that leads to a wanted output
		needed := func(n *node[T]) bool { return feeds[n] || slices.ContainsFunc(n.Layer.Outputs, wanted) }
		for _, n := range slices.Backward(pass.live) {
			for _, source := range n.sources {
				feeds[source] = feeds[source] || needed(n)
			}
		}
		for _, n := range pass.live {
			if !needed(n) {
				continue
			}
			for unit := range n.Width {
				if feeds[n] || wanted(n.Layer.Outputs[unit]) {
					include(n.Weights+unit*n.Sources, n.Weights+(unit+1)*n.Sources)
				}
			}
			include(n.Biases, n.End())
		}
	}
	include(p.offset, p.offset+p.parameters)
	return spans
}

func (p *Plan[T]) tile(arena []T, row, rows int) kernels.Tile[T] {
	lanes := kernels.Lanes[T]()
	return kernels.Tile[T]{Data: arena[row*lanes : (row+rows)*lanes], Rows: rows, Channels: 1}
}

// Values returns the rows where Forward leaves the expressions. They are for reading only.
func (p *Plan[T]) Values(arena []T) kernels.Tile[T] { return p.tile(arena, p.valueRow, p.count) }

// Seeds returns the rows where the caller puts each expression's adjoint before going backward.
func (p *Plan[T]) Seeds(arena []T) kernels.Tile[T] { return p.tile(arena, p.seedRow, p.count) }

// Forward evaluates the expressions.
func (p *Plan[T]) Forward(arena, weights []T) {
	for i := range p.parameters {
		fill(p.tile(arena, p.parameterRow+i, 1).Data, weights[p.offset+i])
	}
	for _, pass := range p.passes {
		pass.forward(arena, weights)
	}
	p.values.Run(arena, 1)
}

// Gradient adds the gradient of Σ seed·value, over expressions and lanes, to gradient.
// It follows Forward with the same weights, and may be repeated with other seeds.
func (p *Plan[T]) Gradient(arena, weights, gradient []T) {
	p.backward(arena, weights, &sink[T]{data: gradient})
}

// Jacobian is Gradient without the sum over lanes: row i of jacobian is set to, or gains, the derivative
// with respect to weight i. Rows outside Spans are left alone.
func (p *Plan[T]) Jacobian(arena, weights, jacobian []T, mode kernels.Mode) {
	p.backward(arena, weights, &sink[T]{data: jacobian, jacobian: true, mode: mode})
}

func (p *Plan[T]) backward(arena, weights []T, to *sink[T]) {
	p.pullback.Run(arena, 1)
	for _, pass := range p.passes {
		pass.backward(arena, weights, to)
	}
	if p.parameters > 0 {
		to.take(p.offset, p.byParameters, arena)
	}
}

func fill[T kernels.Float](row []T, value T) {
	for i := range row {
		row[i] = value
	}
}
