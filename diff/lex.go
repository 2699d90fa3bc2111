package diff

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// SyntaxError is a mistake in the text of an expression.
type SyntaxError struct {
	Text       string
	Offset     int // in bytes
	Cause      string
	Definition string // the named expression that Text defines, if any
}

// Error returns the cause, then the text near the mistake with a caret under it.
func (e *SyntaxError) Error() string {
	const reach = 60
	flat := strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")
	before, after := []rune(flat.Replace(e.Text[:e.Offset])), []rune(flat.Replace(e.Text[e.Offset:]))
	before, after = before[max(0, len(before)-reach):], after[:min(len(after), reach)]
	return fmt.Sprintf("%s\n    %s%s\n    %s^", e.Cause, string(before), string(after), strings.Repeat(" ", len(before)))
}

type tokenKind int

const (
	tokenEnd tokenKind = iota
	tokenNumber
	tokenName
	tokenSymbol
	tokenExponent // a whole number in superscript
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+−–]?\d+)?`)
	symbolPattern = regexp.MustCompile(`^(\*\*|<=|>=|==|(?s:.))`)
	superscript   = regexp.MustCompile(`^[⁺⁻]?[⁰¹²³⁴-⁹]+`)

	// respelled maps other spellings, most of them pasted from papers, to ours.
	respelled = map[string]string{
		"**": "^", "==": "=", "＝": "=", "＋": "+", "（": "(", "）": ")", "，": ",",
		"−": "-", "–": "-", "—": "-", "‐": "-", "‑": "-", "‒": "-", "－": "-",
		"·": "*", "⋅": "*", "∙": "*", "•": "*", "×": "*", "∗": "*", "÷": "/", "∕": "/", "⁄": "/",
		"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=",
	}
)

// Respell returns our spelling of a symbol, such as - for a dash.
func Respell(symbol string) string { return cmp.Or(respelled[symbol], symbol) }

// Spellings returns every way to write one of our symbols, the longest first.
func Spellings(symbols ...string) []string {
	all := slices.Clone(symbols)
	for other, ours := range respelled {
		if slices.Contains(symbols, ours) {
			all = append(all, other)
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return all
}

// isGap also takes in the invisible characters that come with pasted text.
func isGap(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func startsName(r rune) bool { return r == '_' || unicode.IsLetter(r) }
func continuesName(r rune) bool {
	return startsName(r) || unicode.IsDigit(r) || '₀' <= r && r <= '₉'
}

// scan returns the token at or after offset, and where it ends.
func scan(text string, offset int) (token, int) {
	rest := strings.TrimLeftFunc(text[offset:], isGap)
	offset = len(text) - len(rest)
	if rest == "" {
		return token{tokenEnd, "", offset}, offset
	}
	// Most tokens are one of these, and the patterns below are slow.
	if strings.IndexByte("()+-/,^", rest[0]) >= 0 {
		return token{tokenSymbol, rest[:1], offset}, offset + 1
	}
	if number := numberPattern.FindString(rest); number != "" {
		return token{tokenNumber, strings.Map(toMinus, number), offset}, offset + len(number)
	}
	if first, _ := utf8.DecodeRuneInString(rest); startsName(first) {
		end := len(text) - len(strings.TrimLeftFunc(rest, continuesName))
		return token{tokenName, text[offset:end], offset}, end
	}
	if raised := superscript.FindString(rest); raised != "" {
		return token{tokenExponent, strings.Map(toMinus, norm.NFKC.String(raised)), offset}, offset + len(raised)
	}
	symbol := symbolPattern.FindString(rest)
	return token{tokenSymbol, Respell(symbol), offset}, offset + len(symbol)
}

// toMinus maps a character of a number, where only a minus can be other than ASCII.
func toMinus(r rune) rune {
	if r > unicode.MaxASCII {
		return '-'
	}
	return r
}

// IsName reports whether text is an identifier: a letter or _, then letters, digits and _.
func IsName(text string) bool {
	t, end := scan(text, 0)
	return t.kind == tokenName && t.offset == 0 && end == len(text)
}
