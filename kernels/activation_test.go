package kernels

import (
	"math"
	"slices"
	"testing"
)

const promisedULP = 4

func TestActivationValues(t *testing.T) {
	inBothPrecisions(t, testActivationValues[float32], testActivationValues[float64])
}

func testActivationValues[T Float](t *testing.T) {
	limits := [...]float64{Sigmoid: flushBeyond[T]() - 0.01, Swish: flushBeyond[T]() - 0.01, Tanh: 25, Sin: 1e4}
	floors := [...]float64{Sin: 1}
	for f := range Activation(len(activationNames)) {
		z := spread[T](samples(3000), limits[f])
		want := applyPrecisely(preciseActivations[f], z)
		t.Run(f.String(), func(t *testing.T) {
			onEveryISA(t, func(t *testing.T, s *Set[T]) {
				value := slices.Clone(z)
				s.Activate(f, value, Tile[T]{}, value)
				worst, at := worstULP(value, want, floors[f])
				t.Logf("%.2f ulp at %v", worst, z[at])
				if worst > promisedULP {
					t.Fail()
				}
			})
		})
	}
}

func TestActivationDerivatives(t *testing.T) {
	inBothPrecisions(t, testActivationDerivatives[float32], testActivationDerivatives[float64])
}

func testActivationDerivatives[T Float](t *testing.T) {
	// An error of promisedULP in the value grows by the slope of each derivative as a function of
	// the value. For tanh, whose slopes are the steepest, those are below these.
	growth := [...]float64{1, 2, 4, 8, 16, 64}
	for f := range Activation(len(activationNames)) {
		z := spread[T](2*Lanes[T](), 12)
		want := make([][MaxDerivative + 1]float64, len(z))
		for i, x := range z {
			want[i] = differences(preciseActivations[f], float64(x))
		}
		t.Run(f.String(), func(t *testing.T) {
			onEveryISA(t, func(t *testing.T, s *Set[T]) {
				for count := range MaxDerivative + 1 {
					all, got := newTile[T](seeded(), 2, 1+count)
					untouched := got.clone()
					s.Activate(f, all.Data, Tile[T]{all.Data[min(all.Stride, len(all.Data)):], 2, count, all.Stride}, z)
					for n := range all.Channels {
						for i, y := range all.Data[n*all.Stride:][:len(z)] {
							tolerance := promisedULP * growth[n] * ulp[T](max(math.Abs(want[i][n]), 1))
							if !agrees(float64(y), want[i][n], tolerance) {
								t.Fatalf("derivative %d of %d at %v is %v, want %v", n, count, z[i], y, want[i][n])
							}
							untouched.data[n*all.Stride+i] = y
						}
					}
					got.mustEqual(t, untouched, "guards with derivatives: ", count)
				}
			})
		})
	}
}

func TestActivationExtremes(t *testing.T) {
	inBothPrecisions(t, testActivationExtremes[float32], testActivationExtremes[float64])
}

// limitingSeries is f and its derivatives where x is far from 0, or NaN.
func limitingSeries(f Activation, x float64) [MaxDerivative + 1]float64 {
	step := choose(x > 0, 1, 0)
	switch {
	case math.IsNaN(x):
		return [...]float64{x, x, x, x, x, x}
	case f == Sigmoid:
		return [MaxDerivative + 1]float64{step}
	case f == Swish:
		return [MaxDerivative + 1]float64{max(x, 0), step}
	case f == Tanh:
		return [MaxDerivative + 1]float64{2*step - 1}
	default:
		return [...]float64{math.Sin(x), math.Cos(x), -math.Sin(x), -math.Cos(x), math.Sin(x), math.Cos(x)}
	}
}

func testActivationExtremes[T Float](t *testing.T) {
	extremes := []float64{math.NaN(), math.Inf(1), 709, 746, 3e4, 1.3e5, 1e6, 4e9, 1e13, 1e22, 3e38, 1e308}
	onEveryISA(t, func(t *testing.T, s *Set[T]) {
		for f := range Activation(len(activationNames)) {
			for i := range 2 * len(extremes) {
				// One extreme among ordinary lanes, in place, so that Go takes over in mid-row.
				z := slices.Repeat([]T{800}, 3*Lanes[T]())
				z[i*7%len(z)] = T(extremes[i/2]) * T(1-i%2*2)
				out := append(slices.Clone(z), make([]T, MaxDerivative*len(z))...)
				s.Activate(f, out, Tile[T]{out[len(z):], 3, MaxDerivative, len(z)}, out[:len(z)])
				for e, y := range out {
					x, n := float64(z[e%len(z)]), e/len(z)
					want := limitingSeries(f, x)[n]
					if !agrees(float64(y), want, choose(f == Sin, promisedULP*epsilon[T](), 0)) {
						t.Fatalf("%v derivative %d at %v is %v, want %v", f, n, x, y, want)
					}
				}
			}
		}
	})
}

func TestParseActivation(t *testing.T) {
	for f := range Activation(len(activationNames)) {
		if got, ok := ParseActivation(f.String()); !ok || got != f {
			t.Errorf("%v parses as %v, %v", f, got, ok)
		}
	}
	if _, ok := ParseActivation("relu"); ok {
		t.Error("relu parses")
	}
}
