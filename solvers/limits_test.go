package solvers

import (
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

func compileWith(t *testing.T, overrides ...string) *problem.System {
	t.Helper()
	const text = "fields = ['u', 'v']\nequations = ['lap(u) = v', 'v = 1']\ndomain = {x = [0, 1], y = [0, 1]}\nconditions = {boundary = 'u = 0'}"
	p, err := problem.Parse("p.toml", []byte(text), nil, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	system, err := p.Compile(t.Context(), problem.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return system
}

func TestRunsThatWouldNotFitAreRefused(t *testing.T) {
	if err := checkRoom(compileWith(t), 8, 8, gigabyte/8); err != nil {
		t.Errorf("a plain problem is refused: %v", err)
	}
	for override, advice := range map[string]string{
		"network.hidden=[3000, 3000]":            "a smaller network",
		"train.batch=20000000":                   "fewer train.batch",
		"train.stages=[{}, {points = 20000000}]": "fewer train.points",
	} {
		system := compileWith(t, override)
		if err := checkRoom(system, 1, 2, gigabyte/2); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%s gives %v, want %q", override, err, advice)
		}
		if err := checkRoom(system, 1, 2, 8*gigabyte); err != nil {
			t.Errorf("%s is refused with room to spare: %v", override, err)
		}
	}
}

func TestMemoryRoom(t *testing.T) {
	for limits, want := range map[string]int64{
		"Max data size             1000000000           unlimited            bytes\nMax address space         unlimited": 1e9,
		"Max data size             unlimited\nMax address space         4294967296           4294967296           bytes": 2796 << 20,
	} {
		if got := ulimitRoom([]byte(limits)); got != want {
			t.Errorf("%q leaves %d bytes, want %d", limits, got, want)
		}
	}
}

func TestMatricesMustFitInHalfTheRoom(t *testing.T) {
	const weights = 5000 // JᵀJ and its factor take about 200 MB.
	r := (&task{system: compileWith(t), Options: Options{Threads: 1}}).newRun(t.Context())
	defer r.pool.Close()
	for room, fits := range map[int64]bool{gigabyte / 4: false, gigabyte: true} {
		r.room = room
		f := &fit{run: r, system: r.whole}
		if err := f.checkMemory("lm", weights); (err == nil) != fits || f.checkMemory("adam", weights) != nil {
			t.Errorf("in %d bytes: got %v", room, err)
		}
	}
}

func TestLeastSizeIsThatOfTheNetworkBuilt(t *testing.T) {
	for _, settings := range []string{
		"hidden = [5, 7]", "kind = 'residual', hidden = [5, 7]", "kind = 'residual', hidden = [3], paths = [2]",
		"kind = 'multihead', hidden = [5, 7], head_hidden = [3, 2]",
	} {
		named := compileWith(t, "network={features = ['x*y'], "+settings+"}").Networks[0]
		built := buildNetwork("main", slices.Repeat(named.Inputs, 3), named.Completed(1))
		if got := named.LeastSize(2); got.Weights != int64(built.Size()) || got.Layers != int64(len(built.Layers)) {
			t.Errorf("%s: got %+v, want %d weights in %d layers", settings, got, built.Size(), len(built.Layers))
		}
	}
}
