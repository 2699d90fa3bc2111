package problem

import (
	"strings"
	"testing"
)

// stated returns a problem file. Its parts are short forms: words, and lines joined by semicolons.
func stated(fields, domain, equations, conditions string) string {
	quoted := func(items []string) string { return `["` + strings.Join(items, `", "`) + `"]` }
	text := "fields = " + quoted(strings.Fields(fields)) + "\n"
	if strings.HasPrefix(equations, "'") {
		text += "[equations]\n" + equations + "\n"
	} else {
		text += "equations = " + quoted(strings.Split(equations, ";")) + "\n"
	}
	text += "[domain]\n"
	for _, name := range strings.Fields(domain) {
		text += name + " = [0, 1]\n"
	}
	return strings.ReplaceAll(text+"[conditions]\n"+conditions+"\n", ";", "\n")
}

const (
	steadyFlow   = "u*u_x + v*u_y + p_x = lap(u); u*v_x + v*v_y + p_y = lap(v); u_x + v_y = 0"
	unsteadyFlow = "u_t + p_x = lap(u); v_t + p_y = lap(v); u_x + v_y = 0"
	walls        = "boundary = ['u = 0', 'v = 0'];"
	layers       = "'x < 0.3' = 'lap(a) = 0'; 'x > 0.3' = 'lap(b) = 0'"
)

func TestMissingConditions(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"wave":             {stated("u", "t x", "u_tt = u_xx", "'t = 0' = ['u = 0', 'u_t = 1']; boundary = 'u = 0'"), ""},
		"no velocity":      {stated("u", "t x", "u_tt = u_xx", "'t = 0' = 'u = 0'; boundary = 'u = 0'"), `give u_t under [conditions], as in "t = 0" = "u_t = 0"`},
		"start in halves":  {stated("u", "t x", "u_tt = u_xx", "'t = 0, x < 0.5' = 'u = 0'; 't = 0, x >= 0.5' = 'u = 0'; boundary = 'u = 0'"), "u_t"},
		"half a start":     {stated("u", "t x", "u_t = u_xx", "'t = 0, x < 0.5' = 'u = 0'; boundary = 'u = 0'"), "in a part of the domain"},
		"no start":         {stated("u", "t x", "u_t = u_xx", "boundary = 'dn(u) = 0'"), `"t = 0" = "u = 0"`},
		"final value":      {stated("u", "t x", "u_t = -u_xx", "'t = 1' = 'u = 0'; boundary = 'u = 0'"), ""},
		"one end":          {stated("u", "t x", "u_t = u_xx", "'t = 0' = 'u = 0'; 'x = 0' = 'u = 0'"), `"x = 1" = "u = 0"`},
		"free end":         {stated("u", "t x", "u_t = u_xx", "'t = 0' = 'u = 0'; 'x = 0' = 'u = 0'; 'x = 1' = []"), ""},
		"inflow":           {stated("u", "t x", "u_t + u_x = 0", "'t = 0' = 'u = 0'; 'x = 0' = 'u = t'"), ""},
		"periodic":         {strings.Replace(stated("u", "t x", "u_t = u_xxx", "'t = 0' = 'u = 0'"), "[domain]", "[domain]\nperiodic = 'x'", 1), ""},
		"Schrödinger":      {stated("u v", "t x", "u_t = -v_xx; v_t = u_xx", walls+"'t = 0' = ['u = 0', 'v = 0']"), ""},
		"half of it":       {stated("u v", "t x", "u_t = -v_xx; v_t = u_xx", walls+"'t = 0' = 'u = 0'"), "give v under"},
		"oscillator":       {stated("u", "t", "u_tt = -u", "'t = 0' = 'u = 1'"), "u_t"},
		"two times":        {stated("u", "t", "u_tt = -u", "'t = 0 | t = 0.5' = 'u = 1'"), ""},
		"as a system":      {stated("u v", "t", "u_t = v; v_t = -u", "'t = 0 | t = 1' = 'u = 1'"), ""},
		"pendulum":         {stated("x y f", "t", "x_tt = -f*x; y_tt = -f*y - 1; x^2 + y^2 = 1", "'t = 0' = ['x = 1', 'y_t = 0']"), ""},
		"beam":             {stated("u", "x", "u_xxxx = 1", "boundary = 'u = 0'; 'x = 0' = 'u_x = 0'"), `"x = 1" = "u_x = 0"`},
		"from one end":     {stated("u", "x", "u_xx = u", "'x = 0' = ['u = 0', 'u_x = 1']"), ""},
		"axis":             {stated("u", "r", "u_rr + u_r/r = 1", "'r = 1' = 'u = 0'"), ""},
		"layers":           {stated("a b", "x", layers, "'x = 0' = 'a = 1'; 'x = 1' = 'b = 0'; 'x = 0.3' = ['a = b', 'a_x = 9*b_x']"), ""},
		"no flux":          {stated("a b", "x", layers, "'x = 0' = 'a = 1'; 'x = 1' = 'b = 0'; 'x = 0.3' = 'a = b'"), "need 4 boundary condition(s), and have 3; give each end"},
		"layers in 2-D":    {stated("a b", "x y", layers, "'boundary, x < 0.3' = 'a = 1'; rest = 'b = 1'; 'x = 0.3' = ['a = b', 'a_x = 9*b_x']"), ""},
		"bare side":        {stated("u", "x y", "lap(u) = 1", "'x = 0 | x = 1 | y = 0' = 'u = 0'"), `"y = 1" = "u = 0", or leave it free`},
		"free side":        {stated("u", "x y", "lap(u) = 1", "'x = 0' = 'u = 0'; rest = []"), ""},
		"bare hole":        {strings.Replace(stated("u", "x y", "lap(u) = 1", "box = 'u = 0'"), "[domain]", "[domain]\nshape = 'box - disk(0.5, 0.5, 0.01)'", 1), `rest = "u = 0"`},
		"plate":            {stated("u", "x y", "lap(lap(u)) = 1", "boundary = 'u = 0'"), "dn(u) = 0"},
		"clamped plate":    {stated("u w", "x y", "lap(u) = w; lap(w) = 1", "boundary = ['u = 0', 'dn(u) = 0']"), ""},
		"marching in x":    {stated("u", "x y", "u_x = u_yy", "'x = 0 | y = 0 | y = 1' = 'u = 0'"), ""},
		"time by any name": {stated("u", "s x", "u_ss = u_xx", "'s = 0' = ['u = 0', 'u_s = 1']; 'x = 0 | x = 1' = 'u = 0'"), ""},
		"cavity":           {stated("u v p", "x y", steadyFlow, walls+"'x = 0, y = 0' = 'p = 0'"), ""},
		"channel":          {stated("u v p", "x y", steadyFlow, "'x = 1' = 'p = 0'; rest = ['u = 0', 'v = 0']"), ""},
		"pressure Poisson": {stated("u v p", "x y", steadyFlow+"; lap(p) = 2*(u_x*v_y - u_y*v_x)", walls+"[gauge]; p = 'constant'"), ""},
		"no v":             {stated("u v p", "x y", steadyFlow, "boundary = 'u = 0'; [gauge]; p = 'constant'"), `add "v = 0"`},
		"output":           {stated("u", "x", "u_xx = 1", "[output]; u = 'x*(1 - x)*u'"), ""},
		"data":             {stated("u v", "t", "u_t = v; v_t = -u", "[[data]]; values = { t = [0.5], u = [1] }"), ""},
		"Neumann":          {stated("u", "x y", "lap(u) = 0", "boundary = 'dn(u) = nx'"), `u = "constant" under [gauge], or pin it under [conditions], as in "x = 0, y = 0" = "u = 0"`},
		"pressure":         {stated("u v p", "t x y", unsteadyFlow, walls+"'t = 0' = ['u = 0', 'v = 0']"), `p = "time" under [gauge]`},
	} {
		s, err := compile(c.text, nil)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := s.Warnings; len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
			t.Errorf("%s: the warnings are %q, want %q", name, got, c.want)
		} else if len(got) > 0 {
			t.Log(got[0])
		}
	}
}

func TestAFieldFloatsWithOrWithoutAGauge(t *testing.T) {
	for more, want := range map[string]bool{"": true, "[gauge]; p = 'constant'": true, "'x = 0, y = 0' = 'p = 0'": false, "[output]; p = 'x*p'": false} {
		fields := mustCompile(t, stated("u v p", "x y", steadyFlow, walls+more), nil).Fields
		same(t, more, []bool{fields[0].Floating, fields[2].Floating}, []bool{false, want})
	}
}
