package optim

import (
	"cmp"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/kernels"
)

const (
	// A pass of Gram-Schmidt that removes less than cleanPass of a vector's squared length
	// leaves it orthogonal to rounding. A vector that needs over maxPasses is dependent.
	cleanPass = 1.0 / 16
	maxPasses = 4
	// A vector whose squared length is below negligibleSquare has no direction.
	negligibleSquare = 0x1p-40
)

// soapBasis is one factor of a block, and its approximate eigenvectors.
type soapBasis struct {
	// left says that the factor is AAᵀ and acts on A from the left. Otherwise it is AᵀA.
	left    bool
	factor  panels
	vectors panels // in rows
	// After iterate, vector i descends from row order[i] of previous.
	previous panels
	order    []int

	scratch      panels
	values, dots []float32
	decay, round *kernels.Program[float32]
}

func newSOAPBasis(n int, left bool, beta float64) soapBasis {
	m, _ := newPanels(4, n, n)
	b := soapBasis{
		left: left, factor: m[0], vectors: m[1], previous: m[2], scratch: m[3],
		order: make([]int, n), values: make([]float32, n), dots: make([]float32, n),
		decay: m[0].set.Compile(append([]kernels.Instruction{{Op: kernels.OpScale, Imm: beta}}, rounding(0)...)),
		round: m[0].set.Compile(rounding(0)),
	}
	for i := range n {
		b.vectors.data[b.vectors.index(i, i)] = 1
	}
	return b
}

// observe decays the factor and adds the gradient a to it.
func (b *soapBasis) observe(a *panels) {
	b.factor.run(b.decay)
	if b.left {
		b.factor.addRowDots(a, a)
	} else {
		b.factor.addColumnDots(a, a)
	}
}

// project sets dst to the components of a along the rows of q, on this side.
func (b *soapBasis) project(dst, q, a *panels) {
	clear(dst.data)
	if b.left {
		dst.addProduct(q, a)
	} else {
		dst.addRowDots(a, q)
	}
}

// restore undoes project.
func (b *soapBasis) restore(dst, q, a *panels) {
	clear(dst.data)
	if b.left {
		dst.addColumnDots(q, a)
	} else {
		dst.addProduct(a, q)
	}
}

// refresh improves the vectors. The mean is carried over exactly, and the squares follow
// their vectors to their new places. It overwrites work.
func (b *soapBasis) refresh(mean, squares, work *panels) {
	b.iterate()
	b.restore(work, &b.previous, mean)
	b.project(mean, &b.vectors, work)
	if slices.IsSorted(b.order) {
		return
	}
	permutation := &b.scratch
	clear(permutation.data)
	for i, from := range b.order {
		permutation.data[permutation.index(i, from)] = 1
	}
	b.project(work, permutation, squares)
	copy(squares.data, work.data)
}

// iterate multiplies the vectors by the factor, and orthonormalises them in order of
// falling Rayleigh quotient.
func (b *soapBasis) iterate() {
	b.previous, b.vectors = b.vectors, b.previous
	images := &b.scratch
	clear(images.data)
	images.addProduct(&b.previous, &b.factor)
	clear(b.values)
	for i := range b.order {
		b.order[i] = i
		images.set.Dot(b.values[i:], 1, images.band(i, 1), b.previous.band(i, 1))
	}
	slices.SortStableFunc(b.order, func(i, j int) int { return cmp.Compare(b.values[j], b.values[i]) })

	for i, from := range b.order {
		if !b.extend(i, images.band(from, 1)) && !b.extend(i, b.previous.band(from, 1)) {
			b.complete(i)
		}
	}
	b.vectors.run(b.round)
}

// complete sets vector i from any of the previous vectors. They span the space, so one serves.
func (b *soapBasis) complete(i int) {
	for _, from := range slices.Backward(b.order) {
		if b.extend(i, b.previous.band(from, 1)) {
			return
		}
	}
}

// extend sets vector i to the direction of candidate that is orthogonal to the vectors
// before it, and reports whether there is one. It overwrites a spent row of scratch.
func (b *soapBasis) extend(i int, candidate kernels.Tile[float32]) bool {
	set, dots := b.vectors.set, b.dots[:i+1]
	vector, spare := b.vectors.band(i, 1), b.scratch.band(b.order[i], 1)
	weights := kernels.Matrix[float32]{Data: dots, ColStride: 1}
	dots[0] = 1
	set.MatMul(vector, weights, candidate, nil, kernels.Store)
	for range maxPasses {
		clear(dots)
		set.Dot(dots, 0, vector, b.vectors.band(0, i+1))
		square, removed := dots[i], float32(0)
		if square < negligibleSquare {
			return false
		}
		for _, dot := range dots[:i] {
			removed += dot * dot
		}
		set.MatMul(vector, weights, b.vectors.band(0, i), nil, kernels.Subtract)
		if removed < cleanPass*square {
			// MatMul cannot scale in place.
			dots[0] = float32(1 / math.Sqrt(float64(square-removed)))
			set.MatMul(spare, weights, vector, nil, kernels.Store)
			dots[0] = 1
			set.MatMul(vector, weights, spare, nil, kernels.Store)
			return true
		}
	}
	return false
}
