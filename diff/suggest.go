package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// Nearest returns the candidate that word most likely misspells, or "" if none is near.
func Nearest(word string, candidates []string) string {
	const longest = 100 // the distance takes quadratic time
	length, folded := utf8.RuneCountInString(word), loose(word)
	nearest, least := "", min((length+2)/3, length-1)+1
	if length > 3 {
		least = max(least, 3) // two letters swapped
	}
	for _, candidate := range candidates {
		if max(len(word), len(candidate)) > longest {
			continue
		}
		if loose(candidate) == folded {
			return candidate
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// Suggestion returns "; did you mean X?" for the nearest candidate, to end a message with, or "".
func Suggestion(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// greekNames run from α to ω. The final sigma has a place among them.
var greekNames = strings.Fields("alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon phi chi psi omega")

// loose reduces a name so that ν is nu, ϵ is ε and D₀ is d0. It serves suggestions only.
func loose(name string) string {
	var spelled strings.Builder
	for _, r := range strings.ToLower(norm.NFKC.String(name)) {
		if 'α' <= r && r <= 'ω' {
			spelled.WriteString(greekNames[r-'α'])
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

// separate returns our spelling of a name that is several run together: π*x for πx, and u_xx for uₓₓ. Otherwise it returns "".
func (s *Scope) separate(name string) string {
	const longest = 40
	if len(name) > longest {
		return ""
	}
	if stem := strings.TrimRightFunc(name, func(r rune) bool { return unicode.Is(unicode.Lm, r) }); stem != name && slices.Contains(s.Fields, stem) {
		return stem + "_" + norm.NFKC.String(name[len(stem):])
	}
	var factors []string
	for known := append(s.declared(), "pi", "π"); name != ""; {
		end := len(name)
		for end > 0 && !slices.Contains(known, s.spelling(name[:end])) {
			end--
		}
		if end == 0 {
			return ""
		}
		factors, name = append(factors, name[:end]), name[end:]
	}
	return strings.Join(factors, "*")
}

// nameAdvice ends the message about an unknown name.
func (s *Scope) nameAdvice(name string, known []string) string {
	nearest, separated := Nearest(name, known), s.separate(name)
	if nearest != "" && separated != "" && nearest != separated {
		return fmt.Sprintf("; did you mean %q or %q?", separated, nearest)
	}
	if one := cmp.Or(separated, nearest); one != "" {
		return fmt.Sprintf("; did you mean %q?", one)
	}
	return ""
}
