package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// This file deals with text pasted from a paper or another language: what is the same
// to the eye is read alike, and other notation is answered with our spelling of it.

// plain maps the micro sign, and the italic letters that equation editors give, to the usual letters.
// Bold letters, and variants such as ϕ and φ, stay apart, since papers use them for different things.
func plain(name string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r == 'µ' || r == 'ℎ' || '𝐴' <= r && r <= '𝑧' || '𝛢' <= r && r <= '𝜔' {
			r, _ = utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
		}
		return r
	}, name))
}

// spelling returns the name as it was declared. One that is declared as it stands wins.
func (s *Scope) spelling(name string) string {
	if s.spellings == nil {
		s.spellings = map[string]string{}
		declared := s.declared()
		for _, known := range declared {
			s.spellings[plain(known)] = known
		}
		for _, known := range declared {
			s.spellings[known] = known
		}
	}
	if known, ok := s.spellings[name]; ok {
		return known
	}
	return cmp.Or(s.spellings[plain(name)], plain(name))
}

// A notation is one that we do not read. Its advice is a template for regexp.Expand.
type notation struct {
	pattern *regexp.Regexp
	advice  string
}

func newNotation(pattern, advice string) notation {
	return notation{regexp.MustCompile("^" + strings.ReplaceAll(pattern, "NAME", `(\pL[\pL\d_]*)`)), advice}
}

// The first that matches at a mistake is cited.
var notations = []notation{
	newNotation(`[∂d](?:²|\^2)\s*NAME\s*/\s*[∂d](\pL)(?:²|\^2)`, "write $0 as ${1}_$2$2"),
	newNotation(`[∂d](?:³|\^3)\s*NAME\s*/\s*[∂d](\pL)(?:³|\^3)`, "write $0 as ${1}_$2$2$2"),
	newNotation(`[∂d](?:⁴|\^4)\s*NAME\s*/\s*[∂d](\pL)(?:⁴|\^4)`, "write $0 as ${1}_$2$2$2$2"),
	newNotation(`∂(?:²|\^2)\s*NAME\s*/\s*∂(\pL)\s*∂(\pL)`, "write $0 as ${1}_$2$3"),
	newNotation(`[∂d]NAME\s*/\s*[∂d](\pL)`, "write $0 as ${1}_$2"),
	newNotation(`∂_(\pL)\s*NAME`, "write $0 as ${2}_$1"),
	newNotation(`(?:∇(?:²|\^2)|[Δ∆])\s*NAME`, "write $0 as lap($1)"),
	newNotation(`(?:∇(?:⁴|\^4)|[Δ∆](?:²|\^2))\s*NAME`, "write $0 as lap(lap($1))"),
	newNotation(`(?:∇(?:²|\^2)|∆|Δ\s*\()`, "write the Laplacian as lap(EXPR)"),
	newNotation(`(?:∇|(?:div|grad|curl)\s*\()`, "write a gradient, divergence or curl by components, as in u_x + v_y or d(k*u_x, x) + d(k*u_y, y), and the Laplacian as lap(EXPR)"),
	newNotation(`∂`, "write derivatives as u_x, u_xx or d(EXPR, x), not with ∂"),
	newNotation(`NAME_\{(\pL+)\}`, "write $0 as ${1}_$2"),
	newNotation(`\\(\pL*)`, "$0 is LaTeX; write plain text, as in nu*u_xx/2"),
	newNotation(`(sin|cos|tan|sinh|cosh|tanh|log)(?:²|\^2)`, "write the square of $1 as $1(x)^2"),
	newNotation(`(?:np|numpy|math|torch)\.NAME`, "write $0 as $1"),
	newNotation(`e\s*(?:\^|\*\*)`, "write a power of e as exp(EXPR)"),
	newNotation(`ln\s*\(`, "write the natural logarithm as log(EXPR)"),
	newNotation(`sech\s*\(`, "write sech as 1/cosh(EXPR)"),
	newNotation(`√`, "write a square root as sqrt(EXPR)"),
	newNotation(`∫`, "write an integral as integral(EXPR)"),
	newNotation(`\|`, "write an absolute value as abs(EXPR)"),
	newNotation(`[\[\]{}]`, "write round brackets, not $0"),
	newNotation(`\.([*/^])`, "write $0 as $1"),
	newNotation(`,\d`, `unexpected ","; write decimals with a point, as in 0.5`),
	newNotation(`[¼-¾⅐-⅞]`, "write $0 with a slash, as in (1/2)"),
}

// failIfForeign explains the text at a token that cannot be read, if it is a notation that we know.
func (p *parser) failIfForeign(at token) {
	const reach = 60
	rest := p.text[at.offset:min(len(p.text), at.offset+reach)]
	for _, n := range notations {
		if match := n.pattern.FindStringSubmatchIndex(rest); match != nil {
			p.fail(at, "%s", n.pattern.ExpandString(nil, n.advice, rest, match))
		}
	}
}

var primeCounts = map[rune]int{'\'': 1, '′': 1, '’': 1, '″': 2, '”': 2, '‴': 3, '⁗': 4}

// failIfPrimed spells out a derivative such as u″, along the first coordinate of space if there is one.
func (p *parser) failIfPrimed() {
	order := 0
	for _, r := range p.text[p.next.offset:] {
		if primeCounts[r] == 0 || order > MaxOrder {
			break
		}
		order += primeCounts[r]
	}
	if order == 0 {
		return
	}
	name, along := "u", append(p.scope.Integrated(), "x")[:1]
	if p.previous.kind == tokenName {
		name = p.previous.text
	}
	p.fail(p.next, "write derivatives with the coordinate, as %s, not with primes", spellDerivative(name, slices.Repeat(along, order)))
}
