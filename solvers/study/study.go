package study

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Study says which runs to make. Only Problem is required.
//
// Each override is KEY=VALUE, as for problem.Load. A run takes those of Set, its arm, Force and its levels, in that order.
type Study struct {
	Title, Description string
	// Size is the name of the size that Parse chose, if the file has any.
	Size string
	// Problem is passed to Options.Load, and Set overrides its keys.
	Problem string
	Set     []string
	// Force overrides keys in every arm, whatever its problem.
	Force []string
	// Seeds is the number of runs in each cell. The default is 1.
	Seeds int
	// Time is each run's budget. By default a run ends by counting work.
	Time time.Duration
	// ErrorOf lists the scored quantities whose RMS errors add up to a run's error. By default that is its mean squared error.
	ErrorOf []string
	// Arms defaults to one with no name.
	Arms    []Arm
	Factors []Factor
}

// An Arm is one of the ways of solving that a study compares.
type Arm struct {
	Name string `toml:"name"`
	// Problem, if set, takes the place of the study's Problem and Set.
	Problem string   `toml:"problem"`
	Set     []string `toml:"set"`
}

// A Factor is something that a study varies.
type Factor struct {
	Name string
	// Keys are those that Study.Vary gives a value that is no level's label.
	Keys   []string
	Levels []Level
}

// A Level is one value of a factor.
type Level struct {
	Label string   `toml:"label"`
	Set   []string `toml:"set"`
}

// Vary reads KEY=A,B,C and adds that factor. Commas inside brackets, braces and quotes do not separate.
// If the study has a factor of that name, its levels are replaced, and the values may be their labels.
func (s *Study) Vary(setting string) error {
	name, values := cutSetting(setting)
	if name == "" || values == "" {
		return errors.New("write KEY=A,B,C, as in train.points=100,200")
	}
	factor := Factor{Name: name, Keys: []string{name}}
	if i := slices.IndexFunc(s.Factors, factor.sameName); i >= 0 {
		factor = s.Factors[i]
	}
	var levels []Level
	for _, value := range split(values, ',') {
		switch i := slices.Index(factor.labels(), value); {
		case value == "":
			return fmt.Errorf("a value of %s is empty", name)
		case i >= 0:
			levels = append(levels, factor.Levels[i])
		case len(factor.Keys) == 0:
			return fmt.Errorf("%s has no level %q, only %s", name, value, strings.Join(factor.labels(), "; "))
		default:
			levels = append(levels, factor.levelAt(value))
		}
	}
	factor.Levels = levels
	s.put(factor)
	return nil
}

// Keep drops the arms that are not named.
func (s *Study) Keep(arms ...string) error {
	for _, name := range arms {
		if len(s.Arms) == 0 {
			return fmt.Errorf("the study has no arms, so none is called %q", name)
		}
		if !slices.Contains(s.armNames(), name) {
			return fmt.Errorf("no arm is called %q, only %s", name, strings.Join(s.armNames(), ", "))
		}
	}
	s.Arms = slices.DeleteFunc(slices.Clone(s.Arms), func(a Arm) bool { return !slices.Contains(arms, a.Name) })
	return nil
}

// put adds a factor, or replaces the one of its name.
func (s *Study) put(factor Factor) {
	if i := slices.IndexFunc(s.Factors, factor.sameName); i >= 0 {
		s.Factors[i] = factor
		return
	}
	s.Factors = append(s.Factors, factor)
}

func (s *Study) armNames() []string { return each(s.Arms, func(a Arm) string { return a.Name }) }

func (s *Study) factorNames() []string {
	return each(s.Factors, func(f Factor) string { return f.Name })
}

func (f Factor) sameName(other Factor) bool { return f.Name == other.Name }

func (f Factor) labels() []string { return each(f.Levels, func(l Level) string { return l.Label }) }

func (f Factor) levelAt(value string) Level {
	return Level{Label: value, Set: each(f.Keys, func(key string) string { return key + "=" + value })}
}

func each[T, U any](items []T, of func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = of(item)
	}
	return mapped
}
