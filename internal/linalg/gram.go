package linalg

import "github.com/jetpinn/jetpinn/kernels"

const (
	// A strip of J stays in L1 while a band of J, which stays in L2, passes by it.
	// Narrow strips also follow the diagonal closely.
	gramStrip     = 8
	gramBandBytes = 384 << 10
	// gramBandUnit is a multiple of the strip and of the kernels' register blocks.
	gramBandUnit = 24
)

// Span is the range of parameters From to To−1.
type Span struct{ From, To int }

func (s Span) intersect(t Span) Span { return Span{max(s.From, t.From), min(s.To, t.To)} }

// AddGram adds J·Jᵀ, where j has one row for each parameter, and its channels and
// lanes run over residuals. Rows outside spans, which are sorted and disjoint,
// are not read and count as zero.
func (a *Symmetric[T]) AddGram(j kernels.Tile[T], spans []Span) {
	checkOrder(j.Rows, a.n)
	end := 0
	for _, span := range spans {
		if span.From < end || span.To < span.From || span.To > a.n {
			panic("linalg: spans must be sorted, disjoint and within the matrix")
		}
		end = span.To
	}
	if j.Channels == 0 {
		return
	}
	height := max(1, gramBandBytes/(j.Channels*kernels.RowBytes*gramBandUnit)) * gramBandUnit
	for i, span := range spans {
		for from := span.From; from < span.To; from += height {
			band := span.intersect(Span{from, from + height})
			for _, columns := range spans[i:] {
				a.addBand(j, band, columns.intersect(Span{from, a.n}))
			}
		}
	}
	for _, span := range spans {
		a.mirror(span)
	}
}

// addBand adds the part of J·Jᵀ in the given rows and columns, down to the diagonal.
func (a *Symmetric[T]) addBand(j kernels.Tile[T], band, columns Span) {
	lanes := kernels.Lanes[T]()
	for column := columns.From; column < columns.To; {
		strip := columns.intersect(Span{column, (column/gramStrip + 1) * gramStrip})
		above := band.intersect(Span{0, strip.To})
		dst := a.panel(column / lanes)[band.From*lanes+column%lanes:]
		a.set.Dot(dst, lanes, rowsOf(j, above), rowsOf(j, strip))
		column = strip.To
	}
}

func rowsOf[T kernels.Float](j kernels.Tile[T], span Span) kernels.Tile[T] {
	j.Data, j.Rows = j.Data[span.From*kernels.Lanes[T]():], span.To-span.From
	return j
}

// mirror copies the given columns of the diagonal blocks to the rows below the diagonal.
func (a *Symmetric[T]) mirror(columns Span) {
	lanes := kernels.Lanes[T]()
	for column := columns.From; column < columns.To; column++ {
		p, lane := column/lanes, column%lanes
		block := a.panel(p)[p*lanes*lanes:]
		row := block[lane*lanes:][:lane]
		for i := range row {
			row[i] = block[i*lanes+lane]
		}
	}
}
