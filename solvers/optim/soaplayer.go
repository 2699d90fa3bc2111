package optim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/kernels"
)

const (
	// firstIterations of the power method turn the identity into the first bases.
	firstIterations = 10
	// A block's gradients are scaled to keep their running norm within a factor normSlack of
	// scaledNorm. Then its fourth power, met in Gram-Schmidt, fits in a float32.
	scaledNorm = 0x1p20
	normSlack  = 0x1p5
	// leastNorm bounds the scale when gradients vanish.
	leastNorm = 1e-100
	// squareFloor keeps the sums of squares normal, and the padding from 0/0.
	squareFloor = 0x1p-40
	// greatestEpsilon, once scaled, already stops all movement.
	greatestEpsilon = 0x1p80
)

// soapLayer is the state of one block.
type soapLayer struct {
	block         Block
	period, phase int
	cost          float64
	// places has the index in a matrix of each parameter.
	places []int32
	// norm is the root of a decaying sum of the squared norms of the gradients, which
	// are multiplied by scale, a power of two, on their way to float32.
	norm, normDecay, scale float64

	left, right soapBasis
	// arena holds the matrices. The decaying sums, mean and squares, are in the bases.
	arena                                  []float32
	gradient, work, halfway, mean, squares panels

	accumulate, divide *kernels.Program[float32]
	ones               kernels.Tile[float32]
	epsilon            [1]float32
}

// soapCost estimates the multiply-adds in a step for a matrix of the given shape.
func soapCost(rows, columns, period int) float64 {
	padded := func(n int) float64 { return float64(panelCount(n) * panelWidth) }
	r, c := float64(rows), float64(columns)
	return 3*r*(r+c)*padded(columns) + 8*(r*r*padded(rows)+c*c*padded(columns))/float64(period)
}

func newSOAPLayer(block Block, options SOAPOptions, phase int) *soapLayer {
	// SOAP treats a matrix and its transpose alike, so take the one with the cheaper padding.
	rows, columns := block.Rows, block.Columns+1
	transposed := soapCost(columns, rows, options.Period) < soapCost(rows, columns, options.Period)
	if transposed {
		rows, columns = columns, rows
	}
	m, arena := newPanels(5, rows, columns)
	work, mean, squares := m[0].tileRows(), 3*m[0].tileRows(), 4*m[0].tileRows()
	l := &soapLayer{
		block: block, period: options.Period, phase: phase, cost: soapCost(rows, columns, options.Period),
		places:    make([]int32, rows*columns),
		normDecay: math.Sqrt(max(options.Beta1, options.Beta2)), scale: 1,
		left:  newSOAPBasis(rows, true, options.Beta2),
		right: newSOAPBasis(columns, false, options.Beta2),
		arena: arena, gradient: m[0], work: m[1], halfway: m[2], mean: m[3], squares: m[4],
		accumulate: m[0].set.Compile(append(
			[]kernels.Instruction{
				{Op: kernels.OpScaleAdd, Dst: mean, A: mean, B: work, Imm: options.Beta1},
				{Op: kernels.OpMul, Dst: work, A: work, B: work},
				{Op: kernels.OpScaleAdd, Dst: squares, A: squares, B: work, Imm: options.Beta2},
				{Op: kernels.OpShift, Dst: squares, A: squares, Imm: squareFloor},
				{Op: kernels.OpSqrt, Dst: work, A: squares},
			}, rounding(mean)...)),
		divide: m[0].set.Compile(append(
			[]kernels.Instruction{{Op: kernels.OpDiv, Dst: work, A: mean, B: work}}, rounding(work)...)),
		ones: kernels.Tile[float32]{Data: slices.Repeat([]float32{1}, panelWidth), Rows: 1, Channels: panelCount(columns)},
	}
	for k := range l.places {
		i, j := k-block.Rows*block.Columns, block.Columns
		if i < 0 {
			i, j = k/block.Columns, k%block.Columns
		}
		if transposed {
			i, j = j, i
		}
		l.places[k] = int32(l.work.index(i, j)) //nolint:gosec // The kernels take no larger matrix.
	}
	return l
}

func (l *soapLayer) step(t *soapTask) {
	l.load(t.gradient[l.block.Offset:l.block.end()])
	l.left.observe(&l.gradient)
	l.right.observe(&l.gradient)
	if t.updates == 0 {
		for range firstIterations {
			l.left.iterate()
			l.right.iterate()
		}
		return
	}
	l.precondition(t.epsilon)
	x, direction, rate := t.x[l.block.Offset:][:len(l.places)], l.work.data, t.rate
	for k, place := range l.places {
		x[k] -= rate * float64(direction[place])
	}
	if (t.updates+l.phase)%l.period == 0 {
		l.left.refresh(&l.mean, &l.squares, &l.work)
		l.right.refresh(&l.mean, &l.squares, &l.work)
	}
}

// load scales the block's gradient and lays it out as a matrix.
func (l *soapLayer) load(gradient []float64) {
	l.norm = max(math.Hypot(l.normDecay*l.norm, math.Sqrt(floats.Dot(gradient, gradient))), leastNorm)
	if excess := l.norm * l.scale / scaledNorm; excess > normSlack || excess < 1/normSlack {
		l.rescale(math.Ldexp(1, -math.Ilogb(excess)))
	}
	matrix, scale := l.gradient.data, l.scale
	for k, place := range l.places[:len(gradient)] {
		matrix[place] = float32(scale * gradient[k])
	}
	l.gradient.run(l.left.round)
}

// rescale multiplies the scale by ratio, and restates the sums to match.
func (l *soapLayer) rescale(ratio float64) {
	l.scale *= ratio
	multiply := func(m *panels, by float64) {
		for i, v := range m.data {
			m.data[i] = float32(float64(v) * ratio * by)
		}
	}
	multiply(&l.mean, 1)
	multiply(&l.squares, ratio)
	multiply(&l.left.factor, ratio)
	multiply(&l.right.factor, ratio)
}

// precondition makes a step of Adam in the bases, and leaves its direction in work.
func (l *soapLayer) precondition(epsilon float64) {
	l.left.project(&l.halfway, &l.left.vectors, &l.gradient)
	l.right.project(&l.work, &l.right.vectors, &l.halfway)

	l.accumulate.Run(l.arena, l.work.tileRows())
	// A program's constants are fixed, so a product adds this one.
	l.epsilon[0] = float32(min(epsilon*l.scale, greatestEpsilon))
	l.work.set.MatMul(l.work.whole(), kernels.Matrix[float32]{Data: l.epsilon[:]}, l.ones, nil, kernels.Add)
	l.divide.Run(l.arena, l.work.tileRows())

	l.right.restore(&l.halfway, &l.right.vectors, &l.work)
	l.left.restore(&l.work, &l.left.vectors, &l.halfway)
}
