package main

import "math/bits"

const (
	dotColumns = 4
	// dotUnroll is the vectors of a row that one turn of the inner loop covers.
	dotUnroll = 4
)

// dot is the registers of a tile times a transposed tile.
// A block of A's rows stays in the first-level cache while all of B passes it. On Zen 4,
// prefetching B's next channel and blocks of three columns were both slower. On Zen 5, neither prefetching
// Dst nor overlapping the last channel with the sums over lanes gained more than 2 %.
type dot struct {
	*kernel
	a, b, dst, aCursor, bCursor, out  register
	columns, channels, bytes, dstRows register
}

func describeDot(k *kernel) {
	d := dot{
		kernel: k, a: k.argument("PairArgs_A"), dstRows: k.argument("PairArgs_Dst"),
		b: k.integer("block of B"), dst: k.integer("block of Dst"), out: k.integer("row of Dst"),
		aCursor: k.integer("vector of A"), bCursor: k.integer("vector of B"),
		columns: k.integer("rows of B left"), channels: k.integer("channels left"), bytes: k.integer("bytes left in a row"),
	}
	k.inBlocks(k.argument("PairArgs_ARows"), k.dotRows, d.band)
	k.ret()
}

// band does some rows of A against every row of B.
func (d dot) band(rows int) {
	d.loadInt(d.b, d.args.field("PairArgs_B"))
	d.loadInt(d.columns, d.args.field("PairArgs_BRows"))
	d.moveInt(d.dst, d.dstRows)
	edge, done := d.newLabel("edge"), d.newLabel("done")
	d.repeat("columns", d.columns, dotColumns, func() {
		d.jumpIf(d.columns, less, dotColumns, edge)
		d.block(rows, dotColumns)
		d.addConst(d.b, dotColumns*rowBytes)
		d.addConst(d.dst, dotColumns*d.elementBytes)
	})
	d.jump(done)
	d.place(edge)
	for columns := 1; columns < dotColumns; columns++ {
		wider := d.newLabel("wider")
		d.countDown(d.columns, 1, wider)
		d.block(rows, columns)
		d.jump(done)
		d.place(wider)
	}
	d.place(done)
	d.addConst(d.a, rows*rowBytes)
	for range rows {
		d.addLoaded(d.dstRows, d.args.field("PairArgs_DstStride"))
	}
}

func (d dot) block(rows, columns int) {
	sums := d.zeros(rows, columns)
	d.moveInt(d.aCursor, d.a)
	d.moveInt(d.bCursor, d.b)
	d.loadInt(d.channels, d.args.field("PairArgs_Channels"))
	d.repeat("channel", d.channels, 1, func() {
		d.multiplyRows(sums)
		d.addLoaded(d.aCursor, d.args.field("PairArgs_AStride"))
		d.addLoaded(d.bCursor, d.args.field("PairArgs_BStride"))
	})
	d.moveInt(d.out, d.dst)
	for i, row := range sums {
		if i > 0 {
			d.addLoaded(d.out, d.args.field("PairArgs_DstStride"))
		}
		for j := 0; j < columns; {
			n := min(1<<(bits.Len(uint(columns-j))-1), min(32, d.vectorBytes)/d.elementBytes)
			d.addSums(d.out.at(j*d.elementBytes), row[j:j+n])
			j += n
		}
	}
}

// multiplyRows accumulates one channel and leaves the cursors where they were.
func (d dot) multiplyRows(sums [][]*vector) {
	step := dotUnroll * d.vectorBytes
	unrolled := func() {
		for offset := 0; offset < step; offset += d.vectorBytes {
			rankOne(sums,
				func(i int) *vector { return d.load(d.aCursor.at(i*rowBytes + offset)) },
				func(j int) *vector { return d.load(d.bCursor.at(j*rowBytes + offset)) },
				d.accumulate)
		}
	}
	if step == rowBytes {
		unrolled()
		return
	}
	d.setInt(d.bytes, rowBytes)
	d.repeat("vectors", d.bytes, step, func() {
		unrolled()
		d.addConst(d.aCursor, step)
		d.addConst(d.bCursor, step)
	})
	d.addConst(d.aCursor, -rowBytes)
	d.addConst(d.bCursor, -rowBytes)
}
