package problem

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/jetpinn/jetpinn/diff"
)

// An excerpt is a part of a text. Mistakes in it are shown in the whole.
type excerpt struct {
	whole      string
	start, end int
}

func excerptOf(text string) excerpt { return excerpt{text, 0, len(text)}.trimmed() }

func (e excerpt) String() string { return e.whole[e.start:e.end] }

func (e excerpt) trimmed() excerpt {
	e.end = e.start + len(strings.TrimRightFunc(e.String(), unicode.IsSpace))
	e.start = e.end - len(strings.TrimLeftFunc(e.String(), unicode.IsSpace))
	return e
}

// split cuts at the separators that are outside brackets and quotes. Of several that fit, it takes the first.
func (e excerpt) split(separators ...string) []excerpt {
	var parts []excerpt
	depth, quote, start := 0, byte(0), e.start
	for i := e.start; i < e.end; i++ {
		switch c := e.whole[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0:
			for _, separator := range separators {
				if strings.HasPrefix(e.whole[i:e.end], separator) {
					parts, start = append(parts, excerpt{e.whole, start, i}.trimmed()), i+len(separator)
					i = start - 1
					break
				}
			}
		}
	}
	return append(parts, excerpt{e.whole, start, e.end}.trimmed())
}

// gap returns the separator between this excerpt and a later one.
func (e excerpt) gap(next excerpt) excerpt { return excerpt{e.whole, e.end, next.start}.trimmed() }

// call reads NAME(INNER), where the name may be empty.
func (e excerpt) call() (name string, inner excerpt, ok bool) {
	name, _, ok = strings.Cut(e.String(), "(")
	if !ok || !strings.HasSuffix(e.String(), ")") {
		return "", e, false
	}
	return strings.TrimSpace(name), excerpt{e.whole, e.start + len(name) + 1, e.end - 1}.trimmed(), true
}

// checkBrackets refuses brackets that do not pair up.
func (e excerpt) checkBrackets() error {
	var open []int
	for i := e.start; i < e.end; i++ {
		switch c := e.whole[i]; {
		case c == '(' && len(open) == diff.MaxDepth:
			return excerpt{e.whole, i, i}.errorf("nested more than %d deep", diff.MaxDepth)
		case c == '(':
			open = append(open, i)
		case c == ')' && len(open) == 0:
			return excerpt{e.whole, i, i}.errorf("unbalanced bracket: this ) has no (")
		case c == ')':
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return excerpt{e.whole, open[0], open[0]}.errorf("unbalanced bracket: this ( is never closed")
	}
	return nil
}

func (e excerpt) errorf(format string, args ...any) error {
	return &diff.SyntaxError{Text: e.whole, Offset: e.start, Cause: fmt.Sprintf(format, args...)}
}

// widen shows an error from parsing the excerpt in the whole text.
func (e excerpt) widen(err error) error {
	if mistake, ok := errors.AsType[*diff.SyntaxError](err); ok && mistake.Definition == "" {
		mistake.Text, mistake.Offset = e.whole, e.start+mistake.Offset
	}
	return err
}

var comparisonSigns = diff.Spellings("<=", ">=", "!=", "<", ">", "=")

// A comparison is two sides and one of = != < <= > >=.
type comparison struct {
	left, right excerpt
	sign        string
}

// comparisons reads a comparison, or a chain of them such as 0 < x < 1. It returns none if there is no sign.
func (e excerpt) comparisons() []comparison {
	var chain []comparison
	sides := e.split(comparisonSigns...)
	for i, right := range sides[1:] {
		chain = append(chain, comparison{sides[i], right, diff.Respell(sides[i].gap(right).String())})
	}
	return chain
}

// unquote takes the quotes off a text, and reports whether it had any.
func unquote(text string) (string, bool) {
	if n := len(text); n >= 2 && (text[0] == '"' || text[0] == '\'') && text[n-1] == text[0] {
		return text[1 : n-1], true
	}
	return text, false
}
