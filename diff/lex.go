package diff

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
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
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+−]?\d+)?`)
	symbolPattern = regexp.MustCompile(`^(\*\*|<=|>=|==|(?s:.))`)

	// respelled maps other spellings, most of them pasted from papers, to ours.
	respelled = map[string]string{
		"**": "^", "==": "=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "÷": "/", "≤": "<=", "≥": ">=",
	}
)

func startsName(r rune) bool { return r == '_' || unicode.IsLetter(r) }
func continuesName(r rune) bool {
	return startsName(r) || unicode.IsDigit(r) || '₀' <= r && r <= '₉'
}

// scan returns the token at or after offset, and where it ends.
func scan(text string, offset int) (token, int) {
	rest := strings.TrimLeftFunc(text[offset:], unicode.IsSpace)
	offset = len(text) - len(rest)
	if rest == "" {
		return token{tokenEnd, "", offset}, offset
	}
	if number := numberPattern.FindString(rest); number != "" {
		return token{tokenNumber, strings.ReplaceAll(number, "−", "-"), offset}, offset + len(number)
	}
	if first, _ := utf8.DecodeRuneInString(rest); startsName(first) {
		end := len(text) - len(strings.TrimLeftFunc(rest, continuesName))
		return token{tokenName, text[offset:end], offset}, end
	}
	symbol := symbolPattern.FindString(rest)
	end := offset + len(symbol)
	if ours, ok := respelled[symbol]; ok {
		symbol = ours
	}
	return token{tokenSymbol, symbol, offset}, end
}

// IsName reports whether text is an identifier: a letter or _, then letters, digits and _.
func IsName(text string) bool {
	t, end := scan(text, 0)
	return t.kind == tokenName && t.offset == 0 && end == len(text)
}
