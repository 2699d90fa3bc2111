package nn

import "github.com/jetpinn/jetpinn/kernels"

// Costs are rough cycles of a core with two 512-bit multiply-add units. There a multiply-add of a row takes two,
// so a tile's cycles are also one point's operations. Only their ratios matter.

// Flops returns the operations of the dense layers for one point, going forward.
func (p *Plan[T]) Flops() int {
	return p.sumLayers(func(_ *pass[T], n *node[T]) int { return n.flops() })
}

// Cost is Flops plus as many operations as would take the time that the layers' other work does.
func (p *Plan[T]) Cost() int {
	return p.sumLayers(func(_ *pass[T], n *node[T]) int { return n.flops() + n.elementwiseCycles() })
}

// cycles estimates the time of Forward, for a choice between plans.
func (p *Plan[T]) cycles() int {
	const (
		perCall        = 60
		perPackedLayer = 120 // it has too few rows to hide any latency
		perWeightRow   = 5   // at least: each sum waits for its last multiply-add, and the weights for the cache
	)
	total := perCall + p.overhead
	for _, pass := range p.passes {
		total += pass.overhead
	}
	return total + p.sumLayers(func(pass *pass[T], n *node[T]) int {
		if pass.points == 0 {
			return n.flops() + n.elementwiseCycles()
		}
		return perPackedLayer + n.packed.blocks*n.Sources*max(perWeightRow, 2*pass.vectors()) + n.elementwiseCycles()
	})
}

func (p *Plan[T]) sumLayers(of func(*pass[T], *node[T]) int) (sum int) {
	for _, pass := range p.passes {
		for _, n := range pass.live {
			sum += of(pass, n)
		}
	}
	return sum
}

func (n *node[T]) flops() int { return 2 * n.Width * n.Sources * n.channels }

func (n *node[T]) elementwiseCycles() int {
	const perActivation, perChannel = 32, 10
	return n.rows.Width * (perActivation + perChannel*n.channels)
}

func programCycles[T kernels.Float](code []kernels.Instruction) (cycles int) {
	const arithmetic, elementary, perScalarLane = 10, 80, 40
	for _, in := range code {
		switch {
		case in.Op > kernels.OpTanh:
			cycles += perScalarLane * kernels.Lanes[T]()
		case in.Op >= kernels.OpExp:
			cycles += elementary
		default:
			cycles += arithmetic
		}
	}
	return cycles
}
