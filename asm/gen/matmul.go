package main

const matMulRows = 6

// matMul is the registers of weights times a tile. Prefetching the rows that the activation
// takes next gained only 1 % on Zen 5, as did huge pages, even with a tile larger than L2.
type matMul struct {
	*kernel
	dst, weights, bias, rowStride, colStride register
	src, column, count                       register
	cursors                                  []register // into the weights of a block's rows
}

func describeMatMul(k *kernel) {
	m := matMul{
		kernel: k, dst: k.integer("block of Dst"), weights: k.integer("block of Weights"),
		bias:      k.argument("MatMulArgs_Bias"),
		rowStride: k.argument("MatMulArgs_RowStride"), colStride: k.argument("MatMulArgs_ColStride"),
		src: k.integer("row of Src"), column: k.integer("bytes done in a row"), count: k.integer("counter"),
		cursors: each(matMulRows/k.weightsPerPointer(), func(int) register { return k.integer("weight") }),
	}
	left := k.integer("rows left")
	k.loop("channel", func(top label) {
		k.loadInt(m.dst, k.args.field("MatMulArgs_Dst"))
		k.loadInt(m.weights, k.args.field("MatMulArgs_Weights"))
		k.loadInt(left, k.args.field("MatMulArgs_Rows"))
		k.inBlocks(left, matMulRows, m.block)
		k.setInt(m.bias, 0)
		for _, tile := range []string{"MatMulArgs_Dst", "MatMulArgs_Src"} {
			k.loadInt(m.count, k.args.field(tile))
			k.addLoaded(m.count, k.args.field(tile+"Stride"))
			k.storeInt(k.args.field(tile), m.count)
		}
		k.loadInt(m.count, k.args.field("MatMulArgs_Channels"))
		k.addConst(m.count, -1)
		k.storeInt(k.args.field("MatMulArgs_Channels"), m.count)
		k.unlessZero(m.count, func() { k.jump(top) })
	})
	k.ret()
}

// block does some whole rows of one channel, as many vectors at a time as the registers hold.
func (m matMul) block(rows int) {
	vectors := rowBytes / m.vectorBytes
	for rows*vectors+min(rows, vectors)+1 > m.vectorRegisters {
		vectors /= 2
	}
	m.setInt(m.column, 0)
	m.loop("strip", func(top label) {
		sums := m.zeros(rows, vectors)
		m.multiply(sums)
		m.finish(sums)
		m.addConst(m.dst, vectors*m.vectorBytes)
		if vectors*m.vectorBytes < rowBytes {
			m.addConst(m.column, vectors*m.vectorBytes)
			m.jumpIf(m.column, less, rowBytes, top)
		}
	})
	m.addConst(m.dst, (rows-1)*rowBytes)
	for range rows {
		m.addInt(m.weights, m.rowStride)
	}
	m.unlessZero(m.bias, func() { m.addConst(m.bias, rows*m.elementBytes) })
}

func (m matMul) multiply(sums [][]*vector) {
	group := m.weightsPerPointer()
	cursors := m.cursors[:(len(sums)+group-1)/group]
	m.moveInt(cursors[0], m.weights)
	for i, cursor := range cursors[1:] {
		m.moveInt(cursor, cursors[i])
		for range group {
			m.addInt(cursor, m.rowStride)
		}
	}
	m.loadInt(m.src, m.args.field("MatMulArgs_Src"))
	m.addInt(m.src, m.column)
	m.loadInt(m.count, m.args.field("MatMulArgs_Depth"))
	m.unlessZero(m.count, func() {
		m.repeat("depth", m.count, 1, func() {
			rankOne(sums,
				func(i int) *vector {
					return m.weight(address{base: cursors[i/group], index: m.rowStride, scale: i % group})
				},
				func(j int) *vector { return m.load(m.src.at(j * m.vectorBytes)) },
				m.accumulateWeighted)
			m.addConst(m.src, rowBytes)
			for _, cursor := range cursors {
				m.addInt(cursor, m.colStride)
			}
		})
	})
}

func (m matMul) finish(sums [][]*vector) {
	eachSum := func(do func(sum *vector, place address)) {
		for i, row := range sums {
			for j, sum := range row {
				do(sum, m.dst.at(i*rowBytes+j*m.vectorBytes))
			}
		}
	}
	combine := func(op operation) {
		eachSum(func(sum *vector, place address) { m.store(place, m.binary(op, m.load(place), sum)) })
	}
	storing, adding, done := m.newLabel("store"), m.newLabel("add"), m.newLabel("done")
	m.loadInt(m.count, m.args.field("MatMulArgs_Mode"))
	m.jumpIf(m.count, equal, modeStore, storing)
	m.jumpIf(m.count, equal, modeAdd, adding)
	combine(minus)
	m.jump(done)
	m.place(adding)
	combine(plus)
	m.jump(done)
	m.place(storing)
	m.unlessZero(m.bias, func() {
		for i, row := range sums {
			bias := m.broadcast(m.bias.at(i * m.elementBytes))
			for _, sum := range row {
				m.update(plus, sum, bias)
			}
		}
	})
	eachSum(func(sum *vector, place address) { m.store(place, sum) })
	m.place(done)
}
