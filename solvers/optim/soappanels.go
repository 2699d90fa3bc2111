package optim

import "github.com/jetpinn/jetpinn/kernels"

const panelWidth = kernels.RowBytes / 4

// panels is a matrix cut into panels of panelWidth columns, which are the channels of a tile.
// The last panel is padded with zeros. Padding costs time, and extra rows cost only their own.
type panels struct {
	set           *kernels.Set[float32]
	data          []float32
	rows, columns int
}

func panelCount(columns int) int { return (columns + panelWidth - 1) / panelWidth }

// newPanels returns count zero matrices, and the arena in which they follow one another.
func newPanels(count, rows, columns int) (matrices []panels, arena []float32) {
	size := rows * panelCount(columns) * panelWidth
	arena = kernels.Alloc[float32](count * size)
	for i := range count {
		matrices = append(matrices, panels{kernels.For[float32](), arena[i*size : (i+1)*size], rows, columns})
	}
	return matrices, arena
}

func (m *panels) index(i, j int) int { return (j/panelWidth*m.rows+i)*panelWidth + j%panelWidth }

// tileRows is the number of tile rows in all the panels.
func (m *panels) tileRows() int { return len(m.data) / panelWidth }

// band returns the rows from first on: count of them, or as many as there are.
func (m *panels) band(first, count int) kernels.Tile[float32] {
	return kernels.Tile[float32]{
		Data: m.data[first*panelWidth:], Rows: min(count, m.rows-first),
		Channels: panelCount(m.columns), Stride: m.rows * panelWidth,
	}
}

func (m *panels) whole() kernels.Tile[float32] { return m.band(0, m.rows) }

// run applies a program that works in place on row 0.
func (m *panels) run(program *kernels.Program[float32]) { program.Run(m.data, m.tileRows()) }

// addProduct adds a·b to m.
func (m *panels) addProduct(a, b *panels) {
	for j := 0; j < a.columns; j += panelWidth {
		panel := kernels.Matrix[float32]{Data: a.data[a.index(0, j):], RowStride: panelWidth, ColStride: 1}
		m.set.MatMul(m.whole(), panel, b.band(j, panelWidth), nil, kernels.Add)
	}
}

// addColumnDots adds aᵀ·b to m.
func (m *panels) addColumnDots(a, b *panels) {
	for j := 0; j < a.columns; j += panelWidth {
		panel := kernels.Matrix[float32]{Data: a.data[a.index(0, j):], RowStride: 1, ColStride: panelWidth}
		m.set.MatMul(m.band(j, panelWidth), panel, b.whole(), nil, kernels.Add)
	}
}

// addRowDots adds a·bᵀ to m.
func (m *panels) addRowDots(a, b *panels) {
	for j := 0; j < m.columns; j += panelWidth {
		m.set.Dot(m.data[m.index(0, j):], panelWidth, a.whole(), b.band(j, panelWidth))
	}
}

// soapGrain, added and taken away, rounds to a multiple of 2⁻⁴⁰. Products of three such
// numbers are still normal.
const soapGrain = 0x1p-16

// rounding returns the instructions that round away what would later become subnormal.
func rounding(row int) []kernels.Instruction {
	return []kernels.Instruction{
		{Op: kernels.OpShift, Dst: row, A: row, Imm: soapGrain},
		{Op: kernels.OpShift, Dst: row, A: row, Imm: -soapGrain},
	}
}
