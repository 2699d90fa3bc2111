package kernels

// MatMul computes dst[c][i][:] (=, +=, -=) Σ_k w(i,k)·src[c][k][:] for every channel c and row i of dst.
func (s *Set[T]) MatMul(dst Tile[T], w Matrix[T], src Tile[T], bias []T, mode Mode) {
	portableMatMul(dst, w, src, bias, mode)
}

// Dot computes dst[i*dstStride+j] += Σ_c Σ_l a[c][i][l]·b[c][j][l].
func (s *Set[T]) Dot(dst []T, dstStride int, a, b Tile[T]) { portableDot(dst, dstStride, a, b) }

// Outer sets, or adds to, row i*b.Rows+j of dst: Σ_c a[c][i][:]·b[c][j][:].
func (s *Set[T]) Outer(dst []T, a, b Tile[T], mode Mode) { portableOuter(dst, a, b, mode) }

// Peak runs a loop of multiply-adds in registers and returns the operations that it did.
func (s *Set[T]) Peak(iterations int) (flops float64) { return portablePeak[T](iterations) }
