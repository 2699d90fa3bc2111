package main

import "fmt"

const maxOuterChannels = 6

// The values of an argument Mode.
const (
	modeStore = iota
	modeAdd
)

func addProducts(f *file) {
	f.add("matMul", "matMul", describeMatMul)
	f.add("dot", "dot", describeDot)
	for channels := 1; channels <= maxOuterChannels; channels++ {
		f.addWidest("outer", channels-1, fmt.Sprint("outer", channels), widestBundle, func(k *kernel) {
			describeOuter(k, channels)
		})
	}
	accumulators := f.vectorRegisters * 3 / 4
	f.add("peak", "peak", func(k *kernel) {
		iterations := k.integer("iterations")
		k.loadInt(iterations, k.args.at(0))
		a, b, sums := k.constant(0.5)[0], k.constant(0.25)[0], k.zeros(1, accumulators)[0]
		k.repeat("iteration", iterations, 1, func() {
			for _, sum := range sums {
				k.accumulate(sum, a, b)
			}
		})
		k.ret()
	})
	f.enter("peakFlops", 0, 2*accumulators*f.vectorBytes/f.elementBytes)
}

func (k *kernel) zeros(rows, columns int) [][]*vector {
	return each(rows, func(int) []*vector { return each(columns, func(int) *vector { return k.zero() }) })
}

// inBlocks covers left rows with blocks of at most tallest. The last two blocks share their rows
// evenly, since a thin block has too few accumulators to hide latency.
func (k *kernel) inBlocks(left register, tallest int, block func(rows int)) {
	starts := each(tallest+1, func(rows int) label { return k.newLabel(fmt.Sprintf("rows%d_", rows)) })
	few, done := k.newLabel("few"), k.newLabel("done")
	k.loop("block", func(top label) {
		run := func(rows int) {
			k.place(starts[rows])
			block(rows)
			k.countDown(left, rows, top)
			k.jump(done)
		}
		k.jumpIf(left, lessEqual, 2*tallest-2, few)
		run(tallest)
		k.place(few)
		for n := 2*tallest - 2; n > 1; n-- {
			rows := n
			if n > tallest {
				rows = (n + 1) / 2
			}
			k.jumpIf(left, equal, n, starts[rows])
		}
		for rows := 1; rows < tallest; rows++ {
			run(rows)
		}
	})
	k.place(done)
}

// rankOne adds row(i)·column(j) to each sums[i][j]. It holds the shorter side in registers and
// passes the other through one more.
func rankOne(sums [][]*vector, row, column func(int) *vector, accumulate func(sum, column, row *vector)) {
	if len(sums) < len(sums[0]) {
		rows := each(len(sums), row)
		for j := range sums[0] {
			c := column(j)
			for i, r := range rows {
				accumulate(sums[i][j], c, r)
			}
		}
		return
	}
	columns := each(len(sums[0]), column)
	for i := range sums {
		r := row(i)
		for j, c := range columns {
			accumulate(sums[i][j], c, r)
		}
	}
}

// describeOuter holds a bundle of every channel of one row of A while B's rows pass.
// Its stores bound it, so one load for each multiply-add costs nothing.
func describeOuter(k *kernel, channels int) {
	a, aStride, bStride := k.argument("PairArgs_A"), k.argument("PairArgs_AStride"), k.argument("PairArgs_BStride")
	dst, rows, mode := k.argument("PairArgs_Dst"), k.argument("PairArgs_ARows"), k.argument("PairArgs_Mode")
	strip, b, out := k.integer("strip of B"), k.integer("row of B"), k.integer("row of Dst")
	cursor, columns, bytes := k.integer("channel"), k.integer("rows of B left"), k.integer("bytes left in a row")
	k.repeat("row", rows, 1, func() {
		k.loadInt(strip, k.args.field("PairArgs_B"))
		k.setInt(bytes, rowBytes)
		k.sweep(bytes, []register{a, strip, dst}, func() {
			held := each(channels, func(c int) bundle { return k.read(k.walk(cursor, a, aStride, c)) })
			k.moveInt(b, strip)
			k.moveInt(out, dst)
			k.loadInt(columns, k.args.field("PairArgs_BRows"))
			k.repeat("column", columns, 1, func() {
				var sum bundle
				for c := range channels {
					from := k.walk(cursor, b, bStride, c)
					sum = each(k.width, func(i int) *vector {
						x := k.load(from.at(i * k.vectorBytes))
						if c == 0 {
							return k.binary(times, x, held[c][i])
						}
						return k.fused(x, held[c][i], sum[i])
					})
				}
				k.unlessZero(mode, func() { // which is modeStore
					for i, v := range sum {
						k.update(plus, v, k.load(out.at(i*k.vectorBytes)))
					}
				})
				k.write(out, sum)
				k.addConst(b, rowBytes)
				k.addConst(out, rowBytes)
			})
		})
		// The last strip ended one strip short of the end of the next row.
		k.moveInt(dst, out)
		k.addConst(dst, k.width*k.vectorBytes-rowBytes)
	})
	k.ret()
}
