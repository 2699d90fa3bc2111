package nn

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/jetpinn/jetpinn/diff"
)

// Limits, far above real use, that keep a small file from asking for minutes or gigabytes.
const (
	maxAxes      = 16
	maxNames     = 2048 // of fields and unknowns; and of a window's outputs and parameters
	maxNameBytes = 256
	maxNetworks  = 256     // in a window
	maxWindows   = 5000    // in all members together
	maxItems     = 500_000 // of JSON, in the header and in the description
	maxOperators = 200_000 // in all of a file's expressions
)

// A budget is what is left of a limit, and the error for passing it.
type budget struct {
	left int64
	over error
}

func (b *budget) spend(amount int64) error {
	if b.left -= amount; b.left < 0 {
		return b.over
	}
	return nil
}

// checkItems bounds what JSON would take to decode, where three bytes can stand for a hundred.
func checkItems(text []byte) error {
	if bytes.Count(text, []byte(",")) > maxItems {
		return fmt.Errorf("it is too large: it lists more than %d items", maxItems)
	}
	return nil
}

var errOperators = fmt.Errorf("it is too large: its expressions have more than %d operators in all", maxOperators)

// checkSizes looks at a description before any of it is parsed.
func (s storedModel) checkSizes() error {
	if len(s.Axes) > maxAxes {
		return fmt.Errorf("it is too large: it has more than %d coordinates", maxAxes)
	}
	coordinates := (&Model{Axes: s.Axes}).Coordinates()
	if err := checkNames(coordinates, s.Fields, s.Unknowns); err != nil {
		return err
	}
	operators, windows := &budget{maxOperators, errOperators}, 0
	for _, member := range s.Members {
		if windows += max(len(member), 1); windows > maxWindows {
			return fmt.Errorf("it is too large: its members have more than %d windows in all", maxWindows)
		}
		for _, window := range member {
			if err := window.checkSizes(operators); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkNames(lists ...[]string) error {
	names := slices.Concat(lists...)
	if len(names) > maxNames || slices.ContainsFunc(names, func(name string) bool { return len(name) > maxNameBytes }) {
		return fmt.Errorf("it is too large: it has more than %d names, or one of more than %d bytes", maxNames, maxNameBytes)
	}
	return nil
}

func (s storedWindow) checkSizes(operators *budget) error {
	if len(s.Networks) > maxNetworks {
		return fmt.Errorf("it is too large: a window has more than %d networks", maxNetworks)
	}
	var texts []string
	names := slices.Clone(s.Parameters)
	for _, network := range s.Networks {
		texts, names = append(texts, network.Inputs...), append(names, (&Network{Layers: network.Layers}).Outputs()...)
	}
	if err := checkNames(names); err != nil {
		return err
	}
	for _, byName := range []map[string]string{s.Outputs, s.Inner} {
		for _, text := range byName {
			texts = append(texts, text)
		}
	}
	for _, text := range texts {
		if len(text) > diff.MaxLength {
			return fmt.Errorf("it is too large: an expression is longer than %d bytes", diff.MaxLength)
		}
		if err := operators.spend(countOperators(text)); err != nil {
			return err
		}
		if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && !inName(r) }) {
			return errors.New("an expression holds a symbol that is not ASCII") // which could hide a bracket from the next check
		}
		if differentiatesExpression(text) {
			return errors.New("it takes a derivative of something other than a network's output")
		}
	}
	return nil
}

// countOperators counts brackets, commas, comparisons and the letters of a suffix such as _xx too,
// with one for the expression itself and one for every 32 bytes.
func countOperators(text string) int64 {
	count, suffix := int64(1+len(text)/32), false
	for _, r := range text {
		if suffix = r == '_' || suffix && inName(r); suffix || r != ' ' && r != ')' && r != '.' && !inName(r) {
			count++
		}
	}
	return count
}

// differentiatesExpression finds any d, lap or dn but the d(name, ...) that spell writes.
// The others are worked out as they are parsed, at a cost that their length does not show.
func differentiatesExpression(text string) bool {
	for {
		before, after, found := strings.Cut(text, "(")
		if !found {
			return false
		}
		before = strings.TrimSpace(before)
		switch before[len(strings.TrimRightFunc(before, inName)):] {
		case "lap", "dn":
			return true
		case "d":
			if !strings.HasPrefix(strings.TrimLeftFunc(after, inName), ",") {
				return true
			}
		}
		text = after
	}
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }
