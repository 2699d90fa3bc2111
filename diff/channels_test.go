package diff

import (
	"fmt"
	"testing"
)

func TestCarry(t *testing.T) {
	navierStokes := []string{"u_t + d(u*u, x) + d(u*v, y) + p_x - 0.01*lap(u)", "v_t + d(u*v, x) + d(v*v, y) + p_y - 0.01*lap(v)", "u_x + v_y"}
	const apart, timeApart = "[u u_x u_y u_xx u_yy] []", "[u u_t u_x d(u, ∇²)] [0 1]"
	for _, c := range []struct {
		texts []string
		want  string // the channels, and the Laplacian's weights
		order int
	}{
		{[]string{"u - sin(x)", "v"}, "[u] []", 0},
		{[]string{"dn(u)"}, "[u u_x u_y] []", 1},
		{navierStokes, "[u u_x u_y d(u, ∇²)] [1 1]", 2},
		{[]string{"u_t + u*u_x - 0.01*u_xx"}, "[u u_x d(u, ∇²)] [1]", 2},
		{[]string{"sin(u_t - 3*u_y + 2*u_xx)"}, "[u u_x d(u, ∇²)] [1]", 2},
		{[]string{"u_t - nu*u_xx"}, timeApart, 2},
		{[]string{"u_t - u_xx", "u_t"}, timeApart, 2},
		{[]string{"u_t - u_xx", "v_t - 2*v_xx"}, timeApart, 2},
		{[]string{"u_t - u_xx", "v_xx"}, timeApart, 2},
		{[]string{"u_t - u_xx + p_t"}, timeApart, 2},
		{[]string{"u_t - u_xx + if(u_t < 0, 1, 2)"}, timeApart, 2},
		{[]string{"u_t - u_xx + u_tx"}, "[u u_t u_x u_tx d(u, ∇²)] [0 1]", 2},
		{[]string{"u_tt - 4*lap(u)"}, "[u u_t u_x u_y d(u, ∇²)] [1 -4 -4]", 2},
		{[]string{"x*(2*u_xx + 6*u_yy)", "sin(v_xx + 3*v_yy)"}, "[u u_x u_y d(u, ∇²)] [1 3]", 2},
		{[]string{"lap(x*y*u)"}, "[u u_x u_y d(u, ∇²)] [1 1]", 2},
		{[]string{"lap(u) + v_xy"}, "[u u_x u_y u_xy d(u, ∇²)] [1 1]", 2},
		{[]string{"u_xy"}, "[u u_x u_y u_xy] []", 2},
		{[]string{"u_xx + x*u_yy"}, apart, 2},
		{[]string{"u_xx*u_yy"}, apart, 2},
		{[]string{"u_xx", "u_yy"}, apart, 2},
		{[]string{"lap(u)", "u_yy"}, apart, 2},
		{[]string{"lap(u) + v_xx - v_yy"}, apart, 2},
		{[]string{"lap(u) + if(u_xx < 0, 1, 2)"}, apart, 2},
		{[]string{"u_t + u_xxxx"}, "[u u_t u_x u_xx u_xxx u_xxxx] []", 4},
		{[]string{"lap(lap(u))"}, "[u u_x u_y u_xx u_xy u_yy u_xxx u_xxy u_xyy u_yyy u_xxxx u_xxyy u_yyyy] []", 4},
	} {
		fields, exprs := []string{"u", "v", "p"}, parseAll(t, testScope(), c.texts...)
		channels, carried := Carry(fields, exprs)
		if got := fmt.Sprint(channels.Leaves("u"), channels.Laplacian); got != c.want || channels.Order() != c.order {
			t.Errorf("%v carries %s, of order %d; want %s", c.texts, got, channels.Order(), c.want)
		}
		// The new expressions see only the channels, and must keep their values.
		before := randomPoint(seeded(5), exprs...)
		after := point{}
		for _, leaf := range Find(KindCoordinate|KindNormal|KindVariable, exprs...) {
			after[leaf] = before[leaf]
		}
		for _, field := range fields {
			for i, value := range channels.Of(Field(field)) {
				after[channels.Leaves(field)[i]] = before.eval(value)
			}
		}
		for i := range exprs {
			if got, want := after.eval(carried[i]), before.eval(exprs[i]); !near(got, want, 1e-14) {
				t.Errorf("%v became %v, which is %v and not %v", exprs[i], carried[i], got, want)
			}
		}
	}
}

func TestCarryLeavesOtherFieldsAlone(t *testing.T) {
	exprs := []Expr{mustParse(t, "lap(u) + p")}
	if channels, carried := Carry([]string{"p"}, exprs); channels.Len() != 1 || carried[0] != exprs[0] {
		t.Errorf("p has %d channels, and the expression became %v", channels.Len(), carried[0])
	}
}
