package cli

import (
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/solvers"
)

func TestSummaryStatesWhatWasFound(t *testing.T) {
	stdErr := 0.00025
	result := &solvers.Result{Period: 5.4321, Unknowns: map[string]solvers.Estimate{"nu": {Value: 0.0123, StdErr: &stdErr}, "k": {Value: 7}}}
	wantText(t, oneLine(string(summary(result, "out"))), "Period 5.4321", "nu 0.0123 ± 0.00025", "k 7, with no standard error")
	if text := string(summary(&solvers.Result{}, "out")); strings.Contains(text, "Period") || strings.Contains(text, "Unknown") {
		t.Errorf("with nothing found:\n%s", text)
	}
}
