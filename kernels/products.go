package kernels

import (
	"unsafe"

	"github.com/jetpinn/jetpinn/asm"
)

// MatMul computes, for every channel c and row i of dst,
//
//	dst[c][i][:] (=, +=, -=) Σ_k w(i,k)·src[c][k][:]
//
// over the rows k of src, of which there may be none. With Store, a bias that is not nil has one
// element for each row of dst and is added to channel 0. The rows of dst and src do not overlap,
// but may lie in one slice.
func (s *Set[T]) MatMul(dst Tile[T], w Matrix[T], src Tile[T], bias []T, mode Mode) {
	size, lanes := sizeOf[T](), Lanes[T]()
	if dst.Rows == 0 || dst.Channels == 0 {
		return
	}
	require(uint(mode) <= uint(Subtract) && (bias == nil || mode == Store && len(bias) >= dst.Rows),
		"kernels: MatMul's mode or bias is wrong")
	require(uint(dst.Rows|src.Rows|w.ColStride) <= maxExtent &&
		spans(len(dst.Data), dst.Channels, dst.Stride, dst.Rows*lanes) &&
		(src.Rows == 0 || src.Channels >= dst.Channels &&
			spans(len(src.Data), dst.Channels, src.Stride, src.Rows*lanes) &&
			spans(len(w.Data), dst.Rows, w.RowStride, (src.Rows-1)*w.ColStride+1)),
		"kernels: MatMul's operands are out of bounds")
	if s.native == nil {
		portableMatMul(dst, w, src, bias, mode)
		return
	}
	var args asm.MatMulArgs // A composite literal would be built aside and copied.
	args.Dst, args.Weights, args.Src, args.Bias = start(dst.Data), start(w.Data), start(src.Data), start(bias)
	args.Rows, args.Channels, args.Depth, args.Mode = dst.Rows, dst.Channels, src.Rows, int(mode)
	args.DstStride, args.SrcStride = dst.Stride*size, src.Stride*size
	args.RowStride, args.ColStride = w.RowStride*size, w.ColStride*size
	s.native.MatMul(&args)
}

// Dot computes, over the channels c of a and the lanes l,
//
//	dst[i*dstStride+j] += Σ_c Σ_l a[c][i][l]·b[c][j][l]
//
// for every row i of a and j of b. This is a weight gradient, or a block of JᵀJ. a and b may overlap.
func (s *Set[T]) Dot(dst []T, dstStride int, a, b Tile[T]) {
	if a.Rows == 0 || b.Rows == 0 || a.Channels == 0 {
		return
	}
	checkPair(&a, &b)
	require(spans(len(dst), a.Rows, dstStride, b.Rows), "kernels: Dot's dst is too short")
	if s.native == nil {
		portableDot(dst, dstStride, a, b)
		return
	}
	var args asm.PairArgs
	args.Dst, args.A, args.B = start(dst), start(a.Data), start(b.Data)
	args.ARows, args.BRows, args.Channels = a.Rows, b.Rows, a.Channels
	args.AStride, args.BStride, args.DstStride = a.Stride*sizeOf[T](), b.Stride*sizeOf[T](), dstStride*sizeOf[T]()
	s.native.Dot(&args)
}

// Outer is Dot before its sum over lanes, which gives rows of a Jacobian. With Store or Add,
//
//	row i*b.Rows+j of dst (=, +=) Σ_c a[c][i][:]·b[c][j][:]
func (s *Set[T]) Outer(dst []T, a, b Tile[T], mode Mode) {
	if a.Rows == 0 || b.Rows == 0 {
		return
	}
	checkPair(&a, &b)
	width := b.Rows * Lanes[T]()
	require(uint(mode) <= uint(Add) && spans(len(dst), a.Rows, width, width), "kernels: Outer's mode or dst is wrong")
	if s.native == nil || a.Channels == 0 {
		portableOuter(dst, a, b, mode)
		return
	}
	var args asm.PairArgs
	args.Dst, args.ARows, args.BRows, args.Mode = start(dst), a.Rows, b.Rows, int(mode)
	args.AStride, args.BStride = a.Stride*sizeOf[T](), b.Stride*sizeOf[T]()
	for c := 0; c < a.Channels; c += asm.MaxOuterChannels {
		args.A, args.B = start(a.Data[c*a.Stride:]), start(b.Data[c*b.Stride:])
		args.Channels = min(a.Channels-c, asm.MaxOuterChannels)
		s.native.Outer(&args)
		args.Mode = int(Add)
	}
}

// AddRows adds src to dst, which are the same number of whole rows.
func (s *Set[T]) AddRows(dst, src []T) {
	lanes, one := Lanes[T](), [1]T{1}
	require(len(dst) == len(src) && len(src)%lanes == 0, "kernels: AddRows needs whole rows")
	rows := len(src) / lanes
	s.MatMul(Tile[T]{dst, 1, rows, lanes}, Matrix[T]{Data: one[:]}, Tile[T]{src, 1, rows, lanes}, nil, Add)
}

// Peak runs a loop of multiply-adds in registers, some nanoseconds an iteration, and returns the
// floating-point operations that it did. Timing it measures one core's peak.
func (s *Set[T]) Peak(iterations int) (flops float64) {
	if s.native == nil || iterations <= 0 {
		return portablePeak[T](max(iterations, 0))
	}
	return s.native.Peak(iterations)
}

func start[T Float](data []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(data)) }

// checkPair panics unless a and b both hold their rows in every channel of a.
func checkPair[T Float](a, b *Tile[T]) {
	require(uint(a.Rows|b.Rows) <= maxExtent && b.Channels >= a.Channels &&
		spans(len(a.Data), a.Channels, a.Stride, a.Rows*Lanes[T]()) &&
		spans(len(b.Data), a.Channels, b.Stride, b.Rows*Lanes[T]()),
		"kernels: a tile is out of bounds")
}
