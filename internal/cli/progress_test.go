package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/solvers"
)

func TestLogLinesThinOut(t *testing.T) {
	var stderr strings.Builder
	log := newProgress(&process{stderr: &stderr}).(*progressLog)
	var logged []int
	for second := range 100 {
		stderr.Reset()
		if log.updateAt(solvers.Progress{}, time.Duration(second)*time.Second); stderr.Len() > 0 {
			logged = append(logged, second)
		}
	}
	if want := []int{0, 1, 3, 7, 15, 31, 61, 91}; !slices.Equal(logged, want) {
		t.Errorf("logged at %v s, want %v", logged, want)
	}
}

func TestAStepsProgressAllocatesNothing(t *testing.T) {
	p := &process{stderr: new(strings.Builder), started: time.Now()}
	for _, shown := range []progress{newProgress(p), newProgressBar(p)} {
		if allocations := testing.AllocsPerRun(1000, func() { shown.update(solvers.Progress{Optimizer: "lm"}) }); allocations != 0 {
			t.Errorf("%T: %v allocations", shown, allocations)
		}
		shown.close()
	}
}
