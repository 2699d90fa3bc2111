package diff

import (
	"strings"
	"testing"
)

func greekScope() *Scope {
	s := testScope()
	s.Variables = append(s.Variables, "\u03bc", "\u00b50", "ρ", "ϵ")
	return s
}

func TestPastedTextReadsAsTyped(t *testing.T) {
	for pasted, typed := range map[string]string{
		"u — v ‐ p ‑ x ‒ y": "u - v - p - x - y", "u∙v•p∕x": "u*v*p/x", "1e–3": "0.001",
		"u\u202f+\u200b\u2009v\u00ad": "u + v", "if(x ⩽ 1, 2, 3)": "if(x <= 1, 2, 3)",
		"-x²": "-(x^2)", "u_x²·y": "(u_x^2)*y", "2×10⁻³": "0.002", "(x + y)¹²": "(x + y)^12", "2^x²": "2^(x^2)",
		"\u00b5": "\u03bc", "\u03bc0": "\u00b50", "𝜌·𝑢_𝑥𝑡·𝜋": "ρ*u_xt*pi",
	} {
		if got := parseAll(t, greekScope(), pasted, typed); got[0] != got[1] {
			t.Errorf("%s is read as %v, want %v", pasted, got[0], got[1])
		}
	}
	both := &Scope{Variables: []string{"\u03bc", "\u00b5"}}
	if got := parseAll(t, both, "\u03bc", "\u00b5"); got[0] == got[1] {
		t.Error("two declared names are read as one")
	}
}

func TestOtherNotationsShowOurSpelling(t *testing.T) {
	for text, cause := range map[string]string{
		"2x": "write 2*x", "2πx": "write 2*π*x", "ρu": `"ρ*u"`, "uₓₓ": `"u_xx"`, "u_{xx}": "as u_xx", "ν": `"nu"`, "ε": `"ϵ"`,
		"v'": "as v_x,", "u''": "as u_xx,", "u’’’": "as u_xxx,", "u″": "as u_xx,",
		"∂u/∂t": "as u_t", "nu ∂²v/∂y²": "as v_yy", "∂²u/∂x∂y": "as u_xy", "d^2u/dx^2": "as u_xx", "du/dx": "as u_x", "∂_t p": "as p_t",
		"∇²u": "as lap(u)", "nu∇^2 v": "as lap(v)", "Δu": "as lap(u)", "∆u": "as lap(u)", "Δ²u": "as lap(lap(u))", "Δ(u)": "lap(EXPR)",
		"∇·(nu*∇u)": "by components", "e^x": "exp(", "ln(x)": "log(", "√x": "sqrt(", "|u|": "abs(", "sin²(x)": "sin(x)^2",
		"[u]": "round brackets", "0,5": "0.5", "1.0D-3": "1.5e-3", `\nu`: "LaTeX", "np.sin(x)": "as sin", "u.^2": "as ^",
	} {
		_, err := greekScope().Parse(text)
		_ = wantMistake(t, err, text, cause)
	}
}

func TestExponentialTextIsCutShort(t *testing.T) {
	e := Coordinate("x")
	for range 100 {
		e = Div(e, Add(e, one))
	}
	if text := e.String(); len(text) > MaxLength+100 || !strings.HasSuffix(text, "…") {
		t.Errorf("the text has %d bytes", len(text))
	}
}

// Any mixture of symbols gives an expression or a mistake that points into the text.
func TestSymbolSoupNeverPanics(t *testing.T) {
	symbols := strings.Fields("u x 2 𝑢 µ ² ⁻ ∂ ∇ Δ d / ( ) ' ″ _ { ₓ − × , . e ^ lap \\ \xff \u200b")
	random := seeded(2)
	for range trials(3000) {
		var text string
		for range 1 + random.IntN(6) {
			text += symbols[random.IntN(len(symbols))]
		}
		if _, err := greekScope().Parse(text); err != nil && !strings.HasSuffix(err.Error(), "^") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
