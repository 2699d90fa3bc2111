package nn

import "github.com/jetpinn/jetpinn/kernels"

// A tile costs the same however few points it holds, so a packed pass turns the layout round: a row holds
// consecutive units of one point. A channel is each point's rows in turn. Activations, jets and sums are
// element-wise, and do not notice. A dense layer swaps MatMul's roles: the transposed weights are the tile,
// and the source's units are broadcast. Its sums keep their order, so the results keep their bits.
//
// Expressions still have points in the lanes. They meet the network at ports, which are copied across.

// packing is what a node of a packed pass has beyond one of a tile.
type packing[T kernels.Float] struct {
	blocks  int // rows that hold one channel of one point
	weights int // where the layer starts among the packed weights: for each block, a row for each source and one of biases
	product int // MatMul's first row; it writes by block, then by channel and point
	// regroup takes the product to Z. It is nil where the two orders agree, and the product is Z itself.
	regroup *kernels.Program[T]
}

// pack makes the pass a packed one for that many points. Its weights start at offset, and it returns their end.
func (p *pass[T]) pack(points, offset int) (end int) {
	lanes := kernels.Lanes[T]()
	p.points = points
	for i := range p.nodes {
		n := &p.nodes[i]
		n.packed.blocks = (n.Width + lanes - 1) / lanes
		n.rows.Width, n.rows.Pitch = points*n.packed.blocks, points*n.packed.blocks
	}
	for _, n := range p.live {
		if n.Sources > 0 {
			n.packed.weights = offset
			offset += n.packed.blocks * (n.Sources + 1) * lanes
		}
	}
	return offset
}

// vectors returns how many vectors of units a packed layer multiplies: one for each channel of each point.
func (p *pass[T]) vectors() int { return p.points * p.channels.Len() }

// compileRegroup places a dense layer's product, which may take the rows from scratch up to end.
func (p *pass[T]) compileRegroup(n *node[T], scratch int) (end int) {
	vectors, blocks := p.vectors(), n.packed.blocks
	if vectors == 1 || blocks == 1 {
		n.packed.product = n.rows.Z
		return scratch
	}
	code := make([]kernels.Instruction, n.height())
	for i := range code {
		code[i] = kernels.Instruction{Op: kernels.OpCopy, Dst: n.rows.Z + i, A: scratch + i%blocks*vectors + i/blocks}
	}
	n.packed.product, n.packed.regroup = scratch, p.set.Compile(code)
	return scratch + len(code)
}

// packWeights returns a graph's weights as a packed plan's bind takes them, whatever its number of points.
func (p *Plan[T]) packWeights(weights []T) []T {
	lanes, packed := kernels.Lanes[T](), kernels.Alloc[T](p.packedSize)
	for _, pass := range p.passes {
		for _, n := range pass.live {
			if n.Sources == 0 {
				continue
			}
			for unit := range n.Width {
				column := packed[n.packed.weights+unit/lanes*(n.Sources+1)*lanes+unit%lanes:]
				for k, w := range weights[n.Weights+unit*n.Sources:][:n.Sources] {
					column[k*lanes] = w
				}
				column[n.Sources*lanes] = weights[n.Biases+unit]
			}
		}
	}
	return packed
}

// bindPacked returns the step that takes a packed dense layer from its source to Z.
func (p *pass[T]) bindPacked(n *node[T], arena, weights []T) func() {
	lanes, vectors, source := kernels.Lanes[T](), p.vectors(), n.sources[0]
	product := kernels.Tile[T]{Data: arena[n.packed.product*lanes:], Rows: vectors, Channels: n.packed.blocks, Stride: vectors * lanes}
	units := kernels.Matrix[T]{Data: arena[source.rows.A*lanes:], RowStride: source.packed.blocks * lanes, ColStride: 1}
	matrix := kernels.Tile[T]{Data: weights[n.packed.weights:], Rows: n.Sources, Channels: n.packed.blocks, Stride: (n.Sources + 1) * lanes}
	// MatMul's own bias is one number for a row. Ours is a row, which the product starts from in the value channel.
	biases, biased := matrix, kernels.Matrix[T]{Data: make([]T, vectors), RowStride: 1}
	biases.Data, biases.Rows = matrix.Data[n.Sources*lanes:], 1
	fill(biased.Data[:p.points], 1)
	return func() {
		p.set.MatMul(product, biased, biases, nil, kernels.Store)
		p.set.MatMul(product, units, matrix, nil, kernels.Add)
		if n.packed.regroup != nil {
			n.packed.regroup.Run(arena, 1)
		}
	}
}

// bindPort returns the step that copies the inputs from their port, or a layer's outputs to theirs.
func (p *pass[T]) bindPort(n *node[T], arena []T) func() {
	type move struct{ to, from *T }
	var moves []move
	lanes := kernels.Lanes[T]()
	for vector := range p.vectors() {
		for unit := range n.Width {
			packed := &arena[(n.rows.A+vector*n.packed.blocks)*lanes+unit]
			port := &arena[n.portRow(vector/p.points, unit)*lanes+vector%p.points]
			if n.index == 0 {
				moves = append(moves, move{packed, port})
			} else {
				moves = append(moves, move{port, packed})
			}
		}
	}
	return func() {
		for _, m := range moves {
			*m.to = *m.from
		}
	}
}
