package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestBenchPrintsItsFigures(t *testing.T) {
	for workload, keys := range map[string][]string{
		"poisson": {"step_ms"}, "lm-poisson": {"iteration_ms"}, "predict-kovasznay": {"latency_ns", "points_per_s"},
	} {
		stdout, _ := jetpinn(t, ExitOK, "bench", workload, "--json", "--threads", "1", "--time", "1ms")
		var got map[string]any
		must(t, json.Unmarshal([]byte(stdout), &got))
		for _, key := range append(keys, "peak_share") {
			if value, _ := got[key].(float64); value <= 0 || got["threads"] != 1.0 {
				t.Errorf("%s lacks %s: %s", workload, key, stdout)
			}
		}
	}
	stdout, _ := jetpinn(t, ExitOK, "bench", "poisson", "--time", "1ms")
	wantText(t, stdout, "Share of peak", "ms a step")
	stdout, _ = jetpinn(t, ExitOK, "bench", "poisson", "--state")
	wantText(t, stdout, `"weights"`, `"points"`, `"loss"`, `"gradient"`)
}

func TestBenchRefusesBadInput(t *testing.T) {
	for line, want := range map[string]string{
		"bench poison": "they are poisson, kovasznay", "bench --threads 0": "--threads", "bench --time 0s": "--time", "bench --state": "needs a workload",
	} {
		_, stderr := jetpinn(t, ExitBadInput, strings.Fields(line)...)
		wantText(t, stderr, want)
	}
}

func TestProfilesAreWritten(t *testing.T) {
	workIn(t, nil)
	jetpinn(t, ExitOK, "bench", "poisson", "--time", "1ms", "--cpuprofile", "new/cpu", "--memprofile", "new/heap", "--trace", "new/trace")
	for path, start := range map[string]string{"new/cpu": "\x1f\x8b", "new/heap": "\x1f\x8b", "new/trace": "go 1."} {
		if !strings.HasPrefix(read(t, path), start) {
			t.Errorf("%s does not start with %q", path, start)
		}
	}
}
