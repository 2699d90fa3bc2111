package kernels

import (
	"math"
	"slices"
	"testing"
)

func TestRules(t *testing.T) { inBothPrecisions(t, testRules[float32], testRules[float64]) }

// taylor is the rule's definition at one element.
func taylor(f Activation, z, laplacian []float64) []float64 {
	series := f.series(z[0], 700)
	a := []float64{series[0]}
	for _, zi := range z[1:] {
		a = append(a, series[1]*zi)
	}
	for i, weight := range laplacian {
		a[len(a)-1] += series[2] * weight * z[1+i] * z[1+i]
	}
	return a
}

// pulledBack differentiates Σ bar·taylor by a five-point difference.
func pulledBack(f Activation, z, bar, laplacian []float64) (adjoint []float64) {
	const step = 1e-3
	for c := range z {
		sum := 0.0
		for k, weight := range []float64{1, -8, 0, 8, -1} {
			moved := slices.Clone(z)
			moved[c] += float64(k-2) * step
			for i, a := range taylor(f, moved, laplacian) {
				sum += weight * bar[i] * a
			}
		}
		adjoint = append(adjoint, sum/(12*step))
	}
	return adjoint
}

func testRules[T Float](t *testing.T) {
	onEveryISA(t, func(t *testing.T, s *Set[T]) {
		for f := range Activation(len(activationNames)) {
			for axes := range MaxJetAxes + 1 {
				for _, laplacian := range [][]float64{nil, []float64{1, 1, 1, 1}[:axes], []float64{-2, 1, 0.5, 0}[:axes]} {
					const height = 4 * (MaxJetAxes + 2)
					rows := JetRows{Width: 1 + axes%3, Pitch: 4, Z: 0, A: height, Adjoint: 2 * height, Slopes: 3 * height}
					checkRule(t, s, f, rows, axes, laplacian)
					if rows.A = rows.Z; !f.Logistic() && axes > 0 {
						rows.Adjoint = -1
					}
					checkRule(t, s, f, rows, axes, laplacian)
				}
			}
		}
	})
}

// Go takes over in mid-row, and the kernel goes on from the next.
func TestRuleWithAHugeSine(t *testing.T) {
	const lanes = RowBytes / 8
	onEveryISA(t, func(t *testing.T, s *Set[float64]) {
		arena := newBuffer[float64](seeded(), 9*lanes).data
		arena[lanes+20] = 1e22
		z := slices.Clone(arena)
		s.NewRule(Sin, JetRows{Width: 3, Pitch: 3, Slopes: 6, Adjoint: -1}, 1, nil).Forward(arena)
		for e, x := range z[:3*lanes] {
			if !agrees(arena[e], math.Sin(x), 1e-15) || !agrees(arena[3*lanes+e], math.Cos(x)*z[3*lanes+e], 1e-14) {
				t.Fatalf("the jet of sin(%v) is %v, %v", x, arena[e], arena[3*lanes+e])
			}
		}
	})
}

func checkRule[T Float](t *testing.T, s *Set[T], f Activation, rows JetRows, axes int, laplacian []float64) {
	lanes, channels := Lanes[T](), 1+axes+min(len(laplacian), 1)
	got := newBuffer[T](seeded(), (rows.Slopes+3*rows.Pitch)*lanes)
	for i := range got.data {
		got.data[i] /= 7
	}
	want, rule := got.clone(), s.NewRule(f, rows, axes, laplacian)
	if rule.Forward(got.data); rows.Adjoint >= 0 {
		rule.Adjoint(got.data)
	}
	// Inputs are at most about 1, so a result sums terms of at most 16 in all, each within promisedULP of a derivative
	// that magnifies them by up to 8. The differences add their own error.
	tolerance := 16*8*promisedULP*epsilon[T]() + 1e-9
	for e := range rows.Width * lanes {
		at := func(row, channel int) int { return (row+channel*rows.Pitch)*lanes + e }
		read := func(row int) (jet []float64) {
			for c := range channels {
				jet = append(jet, float64(want.data[at(row, c)]))
			}
			return jet
		}
		expect := func(row int, jet []float64) {
			for c, x := range jet {
				if y := got.data[at(row, c)]; !(math.Abs(float64(y)-x) <= tolerance) {
					t.Fatalf("%v, %+v, %d axes, %v: channel %d of row %d is %v, want %v", f, rows, axes, laplacian, c, row, y, x)
				}
				want.data[at(row, c)] = got.data[at(row, c)]
			}
		}
		z := read(rows.Z)
		if expect(rows.A, taylor(f, z, laplacian)); rows.Adjoint >= 0 {
			expect(rows.Adjoint, pulledBack(f, z, read(rows.Adjoint), laplacian))
		}
		for n := 0; n < 3 && !f.Logistic(); n++ {
			want.data[at(rows.Slopes, n)] = got.data[at(rows.Slopes, n)]
		}
	}
	got.mustEqual(t, want, "outside the jets ", f, axes, laplacian)
}
