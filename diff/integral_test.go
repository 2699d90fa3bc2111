package diff

import (
	"strings"
	"testing"
)

func integralScope() *Scope {
	return &Scope{
		Axes: []Axis{{Name: "t"}, {Name: "x", Space: true}}, Fields: []string{"u"}, Variables: []string{"k"},
		Definitions: map[string]string{"mass": "integral(u)", "mean": "3"},
	}
}

func TestIntegralsBecomeSums(t *testing.T) {
	u, k := Field("u"), Variable("k")
	for text, want := range map[string]Expr{
		"mass":                Bar(u),
		"mean(u)":             Scale(0.25, Bar(u)),
		"mean*mean(k)":        Scale(3, k),
		"integral(k)":         Scale(4, k),
		"integral(1)":         Const(4),
		"d(mass, t)":          Bar(Field("u", "t")),
		"d(mean(u), t)":       Scale(0.25, Bar(Field("u", "t"))),
		"d(integral(k*t), t)": Scale(4, k),
	} {
		left, _, err := integralScope().ParseRelation(text + " = 0")
		if err != nil {
			t.Fatal(err)
		}
		if got := Integrate(4, left)[0]; got != want || !HasIntegral(left) || HasFilter(left) || HasIntegral(got) {
			t.Errorf("%s gives %v, want %v", text, got, want)
		}
	}
}

func TestMisplacedIntegrals(t *testing.T) {
	for text, cause := range map[string]string{
		"2*mass": "only an equation or a condition", "mean(mass)": "cannot hold another", "bar(mass)": "cannot hold",
		"integral(bar(u))": "cannot hold", "lap(mass)": "no derivative along it", "integral(u, x)": "takes 1 argument",
	} {
		if _, err := integralScope().Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: the error is %v, want %q", text, err, cause)
		}
	}
}
