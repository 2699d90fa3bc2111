package kernels

import "math"

// This file holds the portable twins. Their callers have checked the operands.

func (t Tile[T]) row(channel, row int) []T {
	return t.Data[channel*t.Stride+row*Lanes[T]():][:Lanes[T]()]
}

func portableMatMul[T Float](dst Tile[T], w Matrix[T], src Tile[T], bias []T, mode Mode) {
	lanes := Lanes[T]()
	for c := range dst.Channels {
		for i := range dst.Rows {
			var start T
			if c == 0 && bias != nil {
				start = bias[i]
			}
			out := dst.row(c, i)
			for l := 0; l < lanes; l += 4 {
				s0, s1, s2, s3 := start, start, start, start
				for k := range src.Rows {
					weight := w.Data[i*w.RowStride+k*w.ColStride]
					x := (*[4]T)(src.Data[c*src.Stride+k*lanes+l:])
					s0, s1, s2, s3 = s0+weight*x[0], s1+weight*x[1], s2+weight*x[2], s3+weight*x[3]
				}
				y := (*[4]T)(out[l:])
				switch mode {
				case Store:
					y[0], y[1], y[2], y[3] = s0, s1, s2, s3
				case Add:
					y[0], y[1], y[2], y[3] = y[0]+s0, y[1]+s1, y[2]+s2, y[3]+s3
				case Subtract:
					y[0], y[1], y[2], y[3] = y[0]-s0, y[1]-s1, y[2]-s2, y[3]-s3
				}
			}
		}
	}
}

func portableDot[T Float](dst []T, dstStride int, a, b Tile[T]) {
	for i := range a.Rows {
		for j := range b.Rows {
			var s0, s1, s2, s3 T
			for c := range a.Channels {
				x, y := a.row(c, i), b.row(c, j)
				for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
					s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
				}
			}
			dst[i*dstStride+j] += (s0 + s1) + (s2 + s3)
		}
	}
}

func portableOuter[T Float](dst []T, a, b Tile[T], mode Mode) {
	for i := range a.Rows {
		for j := range b.Rows {
			out := dst[(i*b.Rows+j)*Lanes[T]():][:Lanes[T]()]
			if mode == Store {
				clear(out)
			}
			for c := range a.Channels {
				x, y := a.row(c, i), b.row(c, j)
				for l := range out {
					out[l] += x[l] * y[l]
				}
			}
		}
	}
}

func portablePeak[T Float](iterations int) (flops float64) {
	x := T(1) / T(iterations+2)
	s0, s1, s2, s3, s4, s5, s6, s7 := x, 2*x, 3*x, 4*x, 5*x, 6*x, 7*x, 8*x
	for range iterations {
		s0, s1, s2, s3, s4, s5, s6, s7 = s0*x+x, s1*x+x, s2*x+x, s3*x+x, s4*x+x, s5*x+x, s6*x+x, s7*x+x
	}
	// The sum is positive; using its sign keeps the compiler from dropping the loop.
	return math.Copysign(16*float64(iterations), float64(s0+s1+s2+s3+s4+s5+s6+s7))
}

func portableActivate[T Float](f Activation, value []T, derivatives *Tile[T], z []T, from, to int) {
	for i := from; i < to; i++ {
		series := f.series(float64(z[i]), flushBeyond[T]())
		value[i] = T(series[0])
		for n := range derivatives.Channels {
			derivatives.Data[n*derivatives.Stride+i] = T(series[n+1])
		}
	}
}

// flushBeyond is the x beyond which exp(-x) is taken for zero, so that no subnormals arise.
func flushBeyond[T Float]() float64 {
	if sizeOf[T]() == 4 {
		return 87
	}
	return 708
}

// series returns f(x) and its derivatives.
func (f Activation) series(x, limit float64) [MaxDerivative + 1]float64 {
	switch f {
	case Sigmoid:
		return sigmoidSeries(x, limit)
	case Swish:
		s := sigmoidSeries(x, limit)
		near := max(-limit, min(x, limit)) // Keeps Inf·0 out of the products.
		series := [MaxDerivative + 1]float64{max(x, near) * s[0]}
		for n := 1; n <= MaxDerivative; n++ {
			series[n] = near*s[n] + float64(n)*s[n-1]
		}
		return series
	case Tanh:
		t := math.Tanh(x)
		p := (1 - t) * (1 + t)
		return [...]float64{t, p, -2 * t * p, p * (4 - 6*p), -2 * t * p * (4 - 12*p), p * (16 + p*(120*p-120))}
	default:
		sin, cos := math.Sincos(x)
		return [...]float64{sin, cos, -sin, -cos, sin, cos}
	}
}

func sigmoidSeries(x, limit float64) [MaxDerivative + 1]float64 {
	e := math.Exp(-math.Abs(x))
	if math.Abs(x) >= limit {
		e = 0
	}
	s, rest := 1/(1+e), e/(1+e)
	if x < 0 {
		s, rest = rest, s
	}
	p, d := s*rest, rest-s
	return [...]float64{s, p, p * d, p * (1 - 6*p), p * d * (1 - 12*p), p * (1 + p*(120*p-30))}
}

// derivatives returns f′ at an element. For a logistic activation it also gives f″/f′ and −2, which the
// adjoint takes with the output's channels, and for others f″ and f‴ as far as Forward keeps them.
func (r *Rule[T]) derivatives(arena []T, e int) (f [3]T) {
	if r.f.Logistic() {
		a, c0, c1 := arena[r.rows.A*Lanes[T]()+e], r.constants[MaxJetAxes], r.constants[MaxJetAxes+1]
		return [3]T{c0 + a*(c1-a), c1 - 2*a, -2}
	}
	for n := range r.slopes {
		f[n] = arena[(r.rows.Slopes+n*r.rows.Pitch)*Lanes[T]()+e]
	}
	return f
}

func (r *Rule[T]) portableForward(arena []T, from, to int) {
	lanes, last := Lanes[T](), r.axes+r.laplacians
	a, z, stride := arena[r.rows.A*lanes:], arena[r.rows.Z*lanes:], r.rows.Pitch*lanes
	portableActivate(r.f, a, &Tile[T]{Data: arena[r.rows.Slopes*lanes:], Channels: r.slopes, Stride: stride}, z, from, to)
	for e := from; e < to; e++ {
		f := r.derivatives(arena, e)
		if r.f.Logistic() {
			f[1] *= f[0]
		}
		var squares T
		for i, weight := range r.constants[:r.axes*r.laplacians] {
			zi := z[(i+1)*stride+e]
			squares += weight * zi * zi
		}
		for c := 1; c <= last; c++ {
			a[c*stride+e] = f[0] * z[c*stride+e]
		}
		if r.laplacians > 0 {
			a[last*stride+e] += f[1] * squares
		}
	}
}

func (r *Rule[T]) portableAdjoint(arena []T) {
	lanes, last := Lanes[T](), r.axes+r.laplacians
	adjoint, z, stride := arena[r.rows.Adjoint*lanes:], arena[r.kept()*lanes:], r.rows.Pitch*lanes
	for e := range r.rows.Width * lanes {
		f, lapAdjoint := r.derivatives(arena, e), adjoint[last*stride+e]
		adjoint[e] *= f[0]
		for c := 1; c <= last; c++ {
			at := c*stride + e
			adjoint[e] += f[1] * z[at] * adjoint[at]
			adjoint[at] *= f[0]
		}
		for i, weight := range r.constants[:r.axes*r.laplacians] {
			at := (i+1)*stride + e
			adjoint[e] += f[2] * lapAdjoint * weight * z[at] * z[at]
			adjoint[at] += 2 * f[1] * lapAdjoint * weight * z[at]
		}
	}
}

// portableInstruction applies one instruction to n elements of each operand.
func portableInstruction[T Float](in *Instruction, arena []T, n int) {
	lanes := Lanes[T]()
	dst, a, b, c := arena[in.Dst*lanes:][:n], arena[in.A*lanes:][:n], arena[in.B*lanes:][:n], arena[in.C*lanes:][:n]
	imm := float64(T(in.Imm))
	for i := range dst {
		dst[i] = T(in.Op.Apply(float64(a[i]), float64(b[i]), float64(c[i]), imm))
	}
}
