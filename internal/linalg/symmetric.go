package linalg

import "github.com/jetpinn/jetpinn/kernels"

// panels is an upper triangle in the layout that the package comment describes.
type panels[T kernels.Float] struct {
	n    int
	data []T
	set  *kernels.Set[T]
}

func newPanels[T kernels.Float](n int) panels[T] {
	size := storedRows[T](n) * int64(kernels.Lanes[T]())
	return panels[T]{n: n, data: kernels.Alloc[T](int(size)), set: kernels.For[T]()}
}

// storedRows returns the sum of the panels' heights.
func storedRows[T kernels.Float](n int) int64 {
	lanes := int64(kernels.Lanes[T]())
	full := (int64(n) - 1) / lanes // the panels before the last
	return lanes*full*(full+1)/2 + int64(n)
}

// count returns the number of panels.
func (m *panels[T]) count() int { return (m.n + kernels.Lanes[T]() - 1) / kernels.Lanes[T]() }

// columns returns the range of columns in panel p. Its end is also the panel's height.
func (m *panels[T]) columns(p int) (from, to int) {
	from = p * kernels.Lanes[T]()
	return from, min(m.n, from+kernels.Lanes[T]())
}

func (m *panels[T]) panel(p int) []T {
	lanes := kernels.Lanes[T]()
	_, height := m.columns(p)
	return m.data[lanes*lanes*(p*(p+1)/2):][:height*lanes]
}

// rows views rows from to to−1 of data as a tile of one channel.
func rows[T kernels.Float](data []T, from, to int) kernels.Tile[T] {
	lanes := kernels.Lanes[T]()
	return kernels.Tile[T]{Data: data[from*lanes : to*lanes], Rows: to - from, Channels: 1}
}

// rowVector views data as a matrix of one row.
func rowVector[T kernels.Float](data []T) kernels.Matrix[T] {
	return kernels.Matrix[T]{Data: data, ColStride: 1}
}

func checkOrder(got, n int) {
	if got != n {
		panic("linalg: an operand's size differs from the matrix's order")
	}
}

// workers returns how many of pool's workers to use when the work can feed at most limit.
func workers(pool *kernels.Pool, limit int) int {
	if pool == nil {
		return 1
	}
	return max(1, min(pool.Workers(), limit))
}

// run does task on pool, without waking it if the task cannot feed two workers.
func run(pool *kernels.Pool, limit int, task kernels.Task) {
	if pool == nil || limit < 2 {
		task.Do(0)
		return
	}
	pool.Run(task)
}

// Symmetric is a symmetric matrix.
type Symmetric[T kernels.Float] struct{ panels[T] }

// NewSymmetric returns the zero matrix of order n.
func NewSymmetric[T kernels.Float](n int) *Symmetric[T] { return &Symmetric[T]{newPanels[T](n)} }

// Bytes returns the memory that a Symmetric of order n takes. A Cholesky takes about as much.
func Bytes[T kernels.Float](n int) int64 { return storedRows[T](n) * kernels.RowBytes }

// At returns the element in row i and column j.
func (a *Symmetric[T]) At(i, j int) T {
	if i > j {
		i, j = j, i
	}
	if i < 0 || j >= a.n {
		panic("linalg: index out of range")
	}
	return *a.element(i, j)
}

func (a *Symmetric[T]) element(i, j int) *T {
	lanes := kernels.Lanes[T]()
	return &a.panel(j / lanes)[i*lanes+j%lanes]
}

// Data returns the storage. Scaling it, or adding that of another matrix of the
// same order, does the same to the matrix.
func (a *Symmetric[T]) Data() []T { return a.data }

// Zero sets every element to zero.
func (a *Symmetric[T]) Zero() { clear(a.data) }

// SetIdentity makes a the identity.
func (a *Symmetric[T]) SetIdentity() {
	a.Zero()
	for i := range a.n {
		*a.element(i, i) = 1
	}
}

// Diagonal overwrites dst with the diagonal.
func (a *Symmetric[T]) Diagonal(dst []float64) {
	checkOrder(len(dst), a.n)
	for i := range dst {
		dst[i] = float64(*a.element(i, i))
	}
}
