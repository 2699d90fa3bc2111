package kernels

import "unsafe"

// Float is an element type of the kernels.
type Float interface{ float32 | float64 }

// RowBytes is the length of a row on every instruction set.
const RowBytes = 256

const cacheLine = 64

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// Lanes returns the number of points in a row: 64 for float32 and 32 for float64.
func Lanes[T Float]() int { return RowBytes / int(unsafe.Sizeof(T(0))) }

// Alloc returns n zeros that start on a cache line and share their last line with nothing else.
func Alloc[T Float](n int) []T {
	block := make([]T, n+2*cacheLine/sizeOf[T]())
	skip := int(-uintptr(unsafe.Pointer(&block[0]))%cacheLine) / sizeOf[T]()
	return block[skip : skip+n : skip+n]
}

// Tile is a view of rows in channels.
// Element (channel c, row r, lane l) is Data[c*Stride + r*Lanes + l].
type Tile[T Float] struct {
	Data                   []T
	Rows, Channels, Stride int
}

// Matrix is a view of weights. Element (i, k) is Data[i*RowStride + k*ColStride].
type Matrix[T Float] struct {
	Data                 []T
	RowStride, ColStride int
}

// Mode says how a result is combined with what its destination holds.
type Mode int

// The modes: =, += and -=.
const (
	Store Mode = iota
	Add
	Subtract
)

// spans reports whether count runs of width elements, stride apart, fit in length elements.
func spans(length, count, stride, width int) bool {
	return uint(count|stride|width) <= maxExtent &&
		(count == 0 || width == 0 || int64(count-1)*int64(stride)+int64(width) <= int64(length))
}

// maxExtent bounds sizes and strides, so that the products in spans cannot overflow.
const maxExtent = 1<<31 - 1

func require(ok bool, mistake string) {
	if !ok {
		panic(mistake)
	}
}

// Convert sets dst[i] = src[i] for each element of src.
func Convert[D, S Float](dst []D, src []S) {
	dst = dst[:len(src):len(dst)]
	for i, x := range src {
		dst[i] = D(x)
	}
}

// Accumulate adds each element of src to dst, and clears src.
func Accumulate[S Float](dst []float64, src []S) {
	dst = dst[:len(src):len(dst)]
	for i, x := range src {
		dst[i] += float64(x)
	}
	clear(src)
}
