package nn

import "github.com/jetpinn/jetpinn/kernels"

// boundRoute is a route with an arena, and with its kernels' operands worked out.
// For one point, building those afresh would take longer than a small network's arithmetic.
type boundRoute[T kernels.Float] struct {
	coordinates, values []T // rows of the arena
	steps               []func()
	points              int // the lanes of the coordinates that may not be zero
}

func (r *route[T]) bind(inputs int) boundRoute[T] {
	arena := r.plan.NewArena()
	return boundRoute[T]{coordinates: r.plan.tile(arena, 0, inputs).Data, values: r.plan.Values(arena).Data, steps: r.plan.bind(arena, r.weights)}
}

// run evaluates at the first n lanes of the coordinates. It clears the others, since a NaN
// left by an earlier call would send sines the slow way, which also rounds differently.
func (b *boundRoute[T]) run(n int) {
	if n != b.points {
		for row := 0; n < b.points && row < len(b.coordinates); row += kernels.Lanes[T]() {
			clear(b.coordinates[row+n : row+b.points])
		}
		b.points = n
	}
	for _, step := range b.steps {
		step()
	}
}

// bind returns the steps of Forward, for a plan that reads no parameter.
func (p *Plan[T]) bind(arena, weights []T) (steps []func()) {
	for _, pass := range p.passes {
		packed := pass.points > 0
		steps = append(steps, bindProgram(pass.inputs, arena, 1))
		if packed {
			steps = append(steps, pass.bindPort(&pass.nodes[0], arena))
		}
		for _, n := range pass.live {
			switch {
			case n.sum != nil:
				steps = append(steps, bindProgram(n.sum, arena, n.height()))
			case packed:
				steps = append(steps, pass.bindPacked(n, arena, weights))
			default:
				steps = append(steps, func() { n.dense.Run(arena, weights[n.Weights:]) })
			}
			if n.jet != nil {
				steps = append(steps, n.jet.BindForward(arena))
			}
			if packed && n.Layer.Outputs != nil {
				steps = append(steps, pass.bindPort(n, arena))
			}
		}
	}
	return append(steps, bindProgram(p.values, arena, 1))
}

func bindProgram[T kernels.Float](program *kernels.Program[T], arena []T, rows int) func() {
	return func() { program.Run(arena, rows) }
}
