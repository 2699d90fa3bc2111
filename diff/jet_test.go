package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/kernels"
)

func TestJets(t *testing.T) {
	s := &Scope{Fields: []string{"z"}}
	for _, name := range strings.Split("txyab", "") {
		s.Axes = append(s.Axes, Axis{Name: name})
	}
	// Each activation in elementary functions, whose derivatives are checked against differences elsewhere.
	formulas := parseAll(t, s, "1/(1 + exp(-z))", "z/(1 + exp(-z))", "tanh(z)", "sin(z)")
	for i, f := range []kernels.Activation{kernels.Sigmoid, kernels.Swish, kernels.Tanh, kernels.Sin} {
		for j, needs := range []string{
			"z", "z_x", "z_t + z_xx + 3*z_yy", "z*z_t + z_xx", "z_tt - z_xx - z_yy - z_aa", // fused
			"z_t*z_a*z_b + z_xx + z_yy", "z_t + z_xy + z_xx - 2*z_yy", "z_xx*z_yy", "z_txy", "z_xxxx", "z_xxyy",
		} {
			if testing.Short() && (i+j)%4 != 0 {
				continue
			}
			t.Run(fmt.Sprint(f, " ", needs), func(t *testing.T) {
				c, _ := Carry([]string{"z"}, parseAll(t, s, needs))
				width := []int{1, jetChunk - 1, jetChunk, jetChunk + 1, 2*jetChunk + 1}[(i+j)%5]
				checkJet[float64](t, f, formulas[i], c, width, 1e-11)
				checkJet[float32](t, f, formulas[i], c, width, 2e-5)
			})
		}
	}
}

// checkJet compares a jet with the derivatives of the formula, and its adjoint with their partial derivatives.
func checkJet[T kernels.Float](t *testing.T, f kernels.Activation, formula Expr, c Channels, width int, tolerance float64) {
	lanes, pitch, random := kernels.Lanes[T](), width+1, seeded(6)
	height := pitch * c.Len()
	rows := JetRows{Width: width, Pitch: pitch, Z: 0, A: height, Adjoint: 2 * height, Slopes: 3 * height}
	jet, end := NewJet(kernels.For[T](), f, c, rows, rows.Slopes+(c.Order()+1)*pitch)
	arena := kernels.Alloc[T](end * lanes)
	for i := range arena {
		arena[i] = T(2*random.Float64() - 1)
	}
	before := append([]T(nil), arena...)
	jet.Forward(arena)
	jet.Adjoint(arena)

	// The Laplacian channel's value is given to the second derivative whose weight is 1, and the others are 0.
	leaves, seeds, forward := c.Leaves("z"), c.Leaves("seed"), c.Of(formula)
	for i, weight := range c.Laplacian {
		if x := c.Partials[1+i][0]; weight == 1 {
			leaves[len(leaves)-1] = Field("z", x, x)
		}
	}
	var adjoint []Expr
	for _, leaf := range leaves {
		adjoint = append(adjoint, Pullback(forward, seeds, leaf))
	}
	for _, unit := range []int{0, width - 1} {
		lane := random.IntN(lanes)
		at := func(row, channel int) int { return (row+channel*pitch+unit)*lanes + lane }
		p := point{}
		for channel, leaf := range leaves {
			p[leaf], p[seeds[channel]] = float64(before[at(rows.Z, channel)]), float64(before[at(rows.Adjoint, channel)])
		}
		for channel, leaf := range leaves {
			if got, want := float64(arena[at(rows.A, channel)]), p.eval(forward[channel]); !near(got, want, tolerance) {
				t.Errorf("%T: channel %v of unit %d is %v, want %v", arena, leaf, unit, got, want)
			}
			if got, want := float64(arena[at(rows.Adjoint, channel)]), p.eval(adjoint[channel]); !near(got, want, tolerance) {
				t.Errorf("%T: the adjoint of %v in unit %d is %v, want %v", arena, leaf, unit, got, want)
			}
		}
	}
	for row := width; row < rows.Slopes; row += pitch {
		if i := row * lanes; arena[i] != before[i] {
			t.Errorf("%T: row %d, between two channels, was written", arena, row)
		}
	}
}
