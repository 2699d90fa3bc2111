package diff

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/kernels"
)

// wantTabulated compares Tabulate with Eval at n random points.
func wantTabulated(t *testing.T, n int, exprs ...Expr) {
	t.Helper()
	random, leaves := seeded(uint64(n)), Find(leafKinds, exprs...)
	points, columns := make([]point, n), make([][]float64, len(leaves))
	for i := range points {
		points[i] = randomPoint(random, leaves...)
		for j, leaf := range leaves {
			columns[j] = append(columns[j], points[i][leaf])
		}
	}
	for j, column := range Tabulate(leaves, columns, n, exprs...) {
		for i, p := range points {
			if got, want := column[i], p.eval(exprs[j]); !near(got, want, 1e-13) && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Fatalf("%v at point %d of %d is %v, want %v", exprs[j], i, n, got, want)
			}
		}
	}
}

func TestTabulateRandomExpressions(t *testing.T) {
	random := seeded(4)
	for n := range trials(10 * len(forms)) {
		a, b := mustParse(t, randomText(random, n, 4, "x", "y", "u")), mustParse(t, randomText(random, n, 2, "x", "u"))
		wantTabulated(t, 3, a, b, Mul(a, b), D(a, "x"), a)
	}
}

func TestTabulateAcrossBlocks(t *testing.T) {
	block := tabulatorRows * kernels.Lanes[float64]()
	for _, n := range []int{0, 1, block - 1, block, block + 1, 2*block + 3} {
		wantTabulated(t, n, parseAll(t, testScope(), "x", "2", "0", "x*y + 1")...)
	}
}

func TestTabulatePowers(t *testing.T) {
	for _, exponent := range []float64{-65, -3, -1.5, -1, -0.5, 0.25, 0.5, 1.5, 2, 3, 7, 64, 65} {
		wantTabulated(t, 8, parseAll(t, testScope(), fmt.Sprint("x^", exponent), fmt.Sprint("(-2*x)^", exponent))...)
	}
	wantTabulated(t, 8, parseAll(t, testScope(), "3^x", "(-3)^x", "0^abs(x)", "x^y")...)
}

func TestLoweredFunctionsKeepTheirRelativeAccuracy(t *testing.T) {
	const ulps = 12
	// From glibc, since math.Tan is less accurate near its zeros and poles.
	preciseTan := map[float64]float64{
		0: 0.0, 1e-300: 1e-300, -1e-9: -1e-09, 0.3: 0.30933624960962325,
		-1: -1.5574077246549023, math.Pi / 2: 1.633123935319537e+16, math.Pi: -1.2246467991473532e-16, 20: 2.237160944224742,
		-709: 1.5572012239442703, 800: -1.9949001608458392, math.Inf(-1): math.NaN(),
	}
	xs := slices.Sorted(maps.Keys(preciseTan))
	for op, exact := range map[kernels.Op]func(float64) float64{
		kernels.OpTan: func(x float64) float64 { return preciseTan[x] }, kernels.OpSinh: math.Sinh, kernels.OpCosh: math.Cosh,
	} {
		e := Apply(op, Coordinate("x"))
		for i, got := range Tabulate([]Expr{Coordinate("x")}, [][]float64{xs}, len(xs), e)[0] {
			if want := exact(xs[i]); got != want && !(math.Abs(got/want-1) <= ulps*0x1p-52) && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Errorf("%v at %v is %v, want %v", e, xs[i], got, want)
			}
		}
	}
}

func TestStagesShareAndRepeat(t *testing.T) {
	x, seed := Coordinate("x"), Variable("nu")
	exprs := parseAll(t, testScope(), "sin(exp(x))", "nu*exp(x) + cos(nu)*sin(nu)")
	code, end := Compile(map[Expr]int{x: 0, seed: 1}, 4, 1, []Assignment{{2, exprs[0]}}, []Assignment{{3, exprs[1]}})
	for _, instruction := range code[1] {
		if instruction.Op == kernels.OpExp {
			t.Error("the second stage computes exp(x) again")
		}
	}
	set, lanes := kernels.For[float64](), kernels.Lanes[float64]()
	arena := kernels.Alloc[float64](end * lanes)
	arena[0] = 0.5
	set.Compile(code[0]).Run(arena, 1)
	for _, value := range []float64{2, -3} {
		arena[lanes] = value
		set.Compile(code[1]).Run(arena, 1)
		for i, e := range exprs {
			if got, want := arena[(2+i)*lanes], (point{x: 0.5, seed: value}).eval(e); !near(got, want, 1e-14) {
				t.Errorf("%v = %v, want %v", e, got, want)
			}
		}
	}
}

func TestTemporariesAreReused(t *testing.T) {
	e := Coordinate("x")
	for range 50 {
		e = Apply(kernels.OpSin, Mul(e, e))
	}
	if _, end := Compile(map[Expr]int{Coordinate("x"): 0}, 2, 1, []Assignment{{1, e}}); end != 3 {
		t.Errorf("a chain takes %d temporaries, want 1", end-2)
	}
}
