package nn

import (
	"maps"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// pass takes a tile of jets through one network, and the adjoint back.
type pass[T kernels.Float] struct {
	set      *kernels.Set[T]
	channels diff.Channels
	inputs   *kernels.Program[T]
	tuning   *kernels.Program[T] // adds to the adjoints of the parameters that the inputs hold
	network  *Network
	nodes    []node[T]
	live     []*node[T] // the layers that the wanted outputs depend on, in order
	overhead int        // the cycles that its inputs take
	points   int        // 0 unless the pass is packed
}

// node is a layer's place in the weights and in the arena.
type node[T kernels.Float] struct {
	Shape
	Layer   Layer
	sources []*node[T]
	rows    diff.JetRows
	live    bool
	trained bool // its value depends on weights, so it needs an adjoint
	jet     *diff.Jet[T]
	packed  packing[T]

	// A dense layer's product, the one that takes its adjoint back, and the derivatives for its weights and biases.
	dense, transposed   *kernels.Dense[T]
	byWeights, byBiases *kernels.Pair[T]

	// port is the first row where expressions meet the inputs or outputs, and portPitch the rows between its channels.
	port, portPitch int

	// block is the layers before a sum that go forward again on the way back. Each of them is inBlock.
	block   []*node[T]
	inBlock bool

	// modes says, for each source, whether this node is the first to give it an adjoint.
	modes             []kernels.Mode
	sum, sumAdjoint   *kernels.Program[T]
	channels          int
	varying           int // the channels after these are zero
	lastReader, index int
}

// layout hands out the rows of an arena.
type layout struct {
	rows int
	free map[int][]int // released blocks, by their height
}

func (l *layout) take(height int) int {
	if free := l.free[height]; len(free) > 0 {
		l.free[height] = free[:len(free)-1]
		return free[len(free)-1]
	}
	return l.extend(height)
}

// extend is take for rows that nothing has used before.
func (l *layout) extend(height int) int {
	l.rows += height
	return l.rows - height
}

func (l *layout) release(row, height int) { l.free[height] = append(l.free[height], row) }

// newPass lays out the layers that lead to the wanted outputs. The network's weights start at offset.
func newPass[T kernels.Float](set *kernels.Set[T], network *Network, offset int, channels diff.Channels, wanted []string) *pass[T] {
	p := &pass[T]{set: set, channels: channels, network: network, nodes: make([]node[T], len(network.Layers)+1)}
	for i, shape := range network.Shapes() {
		shape.Weights, shape.Biases = shape.Weights+offset, shape.Biases+offset
		// An odd pitch keeps the channels out of each other's cache sets.
		rows := diff.JetRows{Width: shape.Width, Pitch: shape.Width | 1, Adjoint: -1}
		p.nodes[i] = node[T]{Shape: shape, rows: rows, index: i, channels: channels.Len(), varying: channels.Len()}
		p.nodes[i].trained = i > 0 || diff.Find(diff.KindVariable, network.Inputs...) != nil
	}
	for i, layer := range slices.Backward(network.Layers) {
		n := &p.nodes[i+1]
		n.Layer = layer
		if n.live || slices.ContainsFunc(layer.Outputs, func(name string) bool { return slices.Contains(wanted, name) }) {
			p.live = append(p.live, n)
			for _, from := range layer.From {
				source := &p.nodes[from]
				source.live, source.lastReader = true, max(source.lastReader, n.index)
				n.sources = append(n.sources, source)
			}
		}
	}
	slices.Reverse(p.live)
	return p
}

func (n *node[T]) height() int { return n.rows.Pitch * n.channels }

func (n *node[T]) portRow(channel, unit int) int { return n.port + channel*n.portPitch + unit }

// placeForward gives each node its rows. Without an adjoint, rows are reused as soon as they have been read.
func (p *pass[T]) placeForward(arena *layout, keep bool) {
	arena.free = map[int][]int{}
	p.nodes[0].rows.A = arena.take(p.nodes[0].height())
	if keep {
		p.findBlocks()
	}
	var shared [][2]int // the rows and heights that the present block has taken
	for _, n := range p.live {
		take := func(height int) int {
			if keep && !n.inBlock {
				return arena.extend(height)
			}
			shared = append(shared, [2]int{arena.take(height), height})
			return shared[len(shared)-1][0]
		}
		apart, slopes := false, 0
		if f, ok := kernels.ParseActivation(n.Layer.Activation); ok {
			apart, slopes = diff.JetNeeds(f, p.channels, keep)
		}
		n.rows.A = take(n.height())
		n.rows.Z = n.rows.A
		if apart {
			n.rows.Z = take(n.height())
		}
		n.rows.Slopes = take(slopes * n.rows.Pitch)
		if !keep {
			shared = shared[1:] // A has yet to be read
		}
		if !n.inBlock {
			for _, taken := range shared {
				arena.release(taken[0], taken[1])
			}
			shared = nil
		}
		if keep {
			continue
		}
		for _, source := range n.sources {
			if source.lastReader == n.index {
				arena.release(source.rows.A, source.height())
				source.lastReader = 0
			}
		}
	}
	if keep {
		clear(arena.free) // The blocks need their rows again.
	}
	p.placePorts(arena)
}

// placePorts lets expressions use a tile's inputs and outputs where they lie. In a packed pass they get
// fresh rows, so that their unused lanes never hold an earlier call's values.
func (p *pass[T]) placePorts(arena *layout) {
	for _, n := range append([]*node[T]{&p.nodes[0]}, p.live...) {
		if p.points == 0 {
			n.port, n.portPitch = n.rows.A, n.rows.Pitch
		} else if n.index == 0 || n.Layer.Outputs != nil {
			n.port, n.portPitch = arena.extend(n.Width*n.channels), n.Width
		}
	}
}

// placeBackward gives each node rows for its adjoint, which are free again once it has been passed on.
func (p *pass[T]) placeBackward(arena *layout) {
	for _, n := range p.live {
		if n.Layer.Outputs != nil {
			n.rows.Adjoint = arena.take(n.height())
		}
	}
	for _, n := range slices.Backward(p.live) {
		for _, source := range n.sources {
			mode := kernels.Add
			if source.rows.Adjoint < 0 && source.trained {
				source.rows.Adjoint, mode = arena.take(source.height()), kernels.Store
			}
			n.modes = append(n.modes, mode)
		}
		arena.release(n.rows.Adjoint, n.height())
	}
}

// compile makes the pass's programs, which may use the rows from scratch up to end.
// rows gives those of the coordinates and parameters, and parameters the row of each one's adjoint.
func (p *pass[T]) compile(rows map[diff.Expr]int, parameters []diff.Assignment, ones kernels.Place, scratch int) (end int) {
	rows, first := maps.Clone(rows), p.nodes[0].rows
	var assignments, tuning []diff.Assignment
	var jets, adjoints []diff.Expr
	p.nodes[0].varying = 1
	for i, input := range p.network.Inputs {
		for c, value := range p.channels.Of(input) {
			if value != diff.Const(0) {
				p.nodes[0].varying = max(p.nodes[0].varying, c+1)
			}
			assignments = append(assignments, diff.Assignment{Row: p.nodes[0].portRow(c, i), Value: value})
			jets, adjoints = append(jets, value), append(adjoints, diff.Hidden("input", len(adjoints)))
			rows[adjoints[len(adjoints)-1]] = first.Adjoint + c*first.Pitch + i
		}
	}
	for i, parameter := range parameters {
		if sum := diff.Hidden("adjoint", i); first.Adjoint >= 0 {
			rows[sum] = parameter.Row
			tuning = append(tuning, diff.Assignment{Row: parameter.Row, Value: diff.Add(sum, diff.Pullback(jets, adjoints, parameter.Value))})
		}
	}
	forward, end := diff.Compile(rows, scratch, 1, assignments)
	backward, tuningEnd := diff.Compile(rows, scratch, 1, tuning)
	p.inputs, p.tuning, end = p.set.Compile(forward[0]), p.set.Compile(backward[0]), max(end, tuningEnd)
	p.overhead = programCycles[T](forward[0])
	for _, n := range p.live {
		if p.points > 0 && n.Sources > 0 {
			end = max(end, p.compileRegroup(n, scratch))
		} else if n.Sources > 0 {
			n.compileDense(p.set, ones)
		}
		if f, ok := kernels.ParseActivation(n.Layer.Activation); ok {
			jet, jetEnd := diff.NewJet(p.set, f, p.channels, n.rows, scratch)
			n.jet, end = jet, max(end, jetEnd)
		} else if n.Sources == 0 {
			n.compileSum(p.set)
		}
	}
	return end
}

func (n *node[T]) compileSum(set *kernels.Set[T]) {
	var forward, backward []kernels.Instruction
	partial := n.sources[0].rows.A
	for _, source := range n.sources[1:] {
		forward = append(forward, kernels.Instruction{Op: kernels.OpAdd, Dst: n.rows.A, A: partial, B: source.rows.A})
		partial = n.rows.A
	}
	for i, mode := range n.modes {
		pass := kernels.Instruction{Op: kernels.OpAdd, Dst: n.sources[i].rows.Adjoint, A: n.rows.Adjoint, B: n.sources[i].rows.Adjoint}
		if mode == kernels.Store {
			pass.Op = kernels.OpCopy
		}
		if n.sources[i].trained {
			backward = append(backward, pass)
		}
	}
	n.sum, n.sumAdjoint = set.Compile(forward), set.Compile(backward)
}

func (n *node[T]) compileDense(set *kernels.Set[T], ones kernels.Place) {
	source, adjoint := n.sources[0], n.place(n.rows.Adjoint)
	if n.dense = set.NewDense(n.place(n.rows.Z), source.place(source.rows.A)); n.rows.Adjoint < 0 {
		return
	}
	if source.trained {
		n.transposed = set.NewTransposed(source.place(source.rows.Adjoint), adjoint, n.modes[0])
	}
	n.byBiases = set.NewPair(ones, adjoint) // In this order, Dot sums the lanes of several rows together.
	adjoint.Channels = source.varying
	n.byWeights = set.NewPair(adjoint, source.place(source.rows.A))
}

func (n *node[T]) place(row int) kernels.Place {
	return kernels.Place{Row: row, Rows: n.Width, Channels: n.channels, Pitch: n.rows.Pitch}
}

func (p *pass[T]) forward(arena, weights []T) {
	p.inputs.Run(arena, 1)
	advance(p.live, arena, weights)
}

// advance takes a tile through some layers.
func advance[T kernels.Float](nodes []*node[T], arena, weights []T) {
	for _, n := range nodes {
		if n.sum != nil {
			n.sum.Run(arena, n.height())
			continue
		}
		n.dense.Run(arena, weights[n.Weights:])
		if n.jet != nil {
			n.jet.Forward(arena)
		}
	}
}

func (p *pass[T]) backward(arena, weights []T, to *sink[T]) {
	for i := len(p.live) - 1; i >= 0; i-- {
		n := p.live[i]
		if n.sum != nil {
			n.sumAdjoint.Run(arena, n.height())
			advance(n.block, arena, weights)
			continue
		}
		if n.jet != nil {
			n.jet.Adjoint(arena)
		}
		to.take(n.Weights, n.byWeights, arena)
		to.take(n.Biases, n.byBiases, arena)
		if n.transposed != nil {
			n.transposed.Run(arena, weights[n.Weights:])
		}
	}
	p.tuning.Run(arena, 1)
}

// sink takes the derivatives with respect to the weights: summed over the lanes into a gradient, or kept apart as a Jacobian.
type sink[T kernels.Float] struct {
	data     []T
	jacobian bool
	mode     kernels.Mode
}

// take has a pair give the derivatives for the weights at that offset.
func (s *sink[T]) take(offset int, pair *kernels.Pair[T], arena []T) {
	if s.jacobian {
		pair.Outer(s.data[offset*kernels.Lanes[T]():], arena, s.mode)
	} else {
		pair.Dot(s.data[offset:], arena)
	}
}
