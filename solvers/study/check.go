package study

import (
	"errors"
	"fmt"
	"slices"
)

// checkShape refuses a study whose cells could not be told apart, or are too many.
func (s *Study) checkShape() error {
	if s.Seeds < 1 || s.Time < 0 {
		return errors.New("its seeds and time must be positive")
	}
	for _, arm := range s.Arms {
		switch {
		case arm.Problem == "" && s.Problem == "":
			return errors.New("it names no problem")
		case arm.Name == "" && len(s.Arms) > 1:
			return errors.New("an arm has no name")
		}
	}
	if name, ok := repeated(s.armNames()); ok {
		return fmt.Errorf("two arms are called %q", name)
	}
	if name, ok := repeated(s.factorNames()); ok {
		return fmt.Errorf("%q is varied twice", name)
	}
	runs := float64(s.Seeds) * float64(len(s.Arms))
	for _, factor := range s.Factors {
		switch label, twice := repeated(factor.labels()); {
		case factor.Name == "":
			return errors.New("something that it varies has no name")
		case len(factor.Levels) == 0:
			return fmt.Errorf("%s has no values or levels", factor.Name)
		case slices.Contains(factor.labels(), ""):
			return fmt.Errorf("a level of %s has no label", factor.Name)
		case twice:
			return fmt.Errorf("%s has the value %s twice", factor.Name, label)
		}
		runs *= float64(len(factor.Levels))
	}
	if runs > maxRuns {
		return fmt.Errorf("it has %.0f runs, and the limit is %d", runs, maxRuns)
	}
	return nil
}

// checkKeys refuses overrides that a later one would undo, which would leave the tables' labels untrue.
func (s *Study) checkKeys() error {
	all := slices.Concat(s.Set, s.Force)
	for _, arm := range s.Arms {
		all = append(all, arm.Set...)
	}
	variedBy := map[string]string{}
	for _, factor := range s.Factors {
		for _, level := range factor.Levels {
			all = append(all, level.Set...)
			for _, key := range each(level.Set, keyOf) {
				if other, ok := variedBy[key]; ok && other != factor.Name {
					return fmt.Errorf("%s and %s both vary %s", other, factor.Name, key)
				}
				variedBy[key] = factor.Name
			}
		}
	}
	for _, key := range each(s.Force, keyOf) {
		if name, ok := variedBy[key]; ok {
			return fmt.Errorf("%s is both set and varied; to fix it, vary %s over one value", key, name)
		}
	}
	if slices.Contains(each(all, keyOf), seedKey) {
		return fmt.Errorf("it sets %s itself, from 1 to the number of seeds", seedKey)
	}
	return nil
}

func repeated(names []string) (string, bool) {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}
