package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	workIn(t, map[string]string{"kinked.toml": "", "kept.csv": ""})
	script, _ := jetpinn(t, ExitOK, "completion", "bash")
	wantText(t, script, "-C jetpinn")
	for line, want := range map[string][]string{
		"jetpinn pre":               {"predict"},
		"jetpinn run poisson --res": {"--resume"},
		"jetpinn check kin":         {"kinetics", "kinked.toml"},
		"jetpinn completion f":      {"fish"},
	} {
		t.Setenv("COMP_LINE", line)
		stdout, _ := jetpinn(t, ExitOK)
		if got := slices.Sorted(strings.FieldsSeq(stdout)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
