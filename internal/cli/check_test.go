package cli

import (
	"image/png"
	"path/filepath"
	"strings"
	"testing"
)

const plate = `fields = ["u"]
equations = ["k*lap(u) = 0"]
constants = { r = 0.5, spare = 3 }
unknowns = { k = { start = 0.1, min = 0 } }
domain = { x = [0, 12], y = [0, 4], shape = "box - hole" }
shapes = { hole = "disk(4, 2, r)" }
conditions = { hole = "u = 2*r", "x = 9, y = 2" = "u = 0", "x = 0" = "mean(u) = 1" }
data = [{ file = "far/seen.csv", columns = { u = "U/2" } }]
filter = { spacing = { x = 0.25 } }
`

func TestCheckStatesTheProblem(t *testing.T) {
	workIn(t, map[string]string{"plate.toml": plate, "store/seen.csv": "x,y,U\n1,1,2\n7,3,6\n4,2,3\n,1,1\n"})
	stdout, _ := jetpinn(t, ExitOK, "check", "plate.toml", "--data", "store", "--set", "network.hidden=[7, 9]")
	wantText(t, oneLine(stdout), "x 0 to 12 space", "k starts at 0.1, at least 0", "k*(u_xx + u_yy) = 0",
		"hole (dimension 1, measure 3.142, with a normal)", "that is u = 1", "y = 2 (1 point(s))",
		"2 row(s) used, 1 skipped, 1 outside", "x matched by name 1 to 7", "u = U/2 1 to 3", "0.25 apart in x", "hidden [7 9]",
		"integral(u)", "spare is unused", filepath.Join("results", "plate-domain.svg"))
	wantEntries(t, "results", "plate-domain.svg")
}

func TestCheckRefusesMistakes(t *testing.T) {
	workIn(t, map[string]string{"plate.toml": plate, "decay.toml": decay})
	for line, want := range map[string]string{
		"plate.toml":                      "plate.toml:8",
		"decay.toml --set conditions.q=1": "q",
		"decay.toml --data nowhere":       "nowhere",
		"decay.toml --out decay.toml":     ".png",
		"decoy.toml":                      "decay.toml",
	} {
		stdout, stderr := jetpinn(t, ExitBadInput, strings.Fields("check "+line)...)
		if wantText(t, stderr, want); stdout != "" {
			t.Errorf("%s printed %q", line, stdout)
		}
	}
	wantEntries(t, ".", "plate.toml", "decay.toml")
}

func TestCheckReplacesOnlyItsOwnPictures(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay})
	for _, name := range []string{"a.svg", "a.png"} {
		jetpinn(t, ExitOK, "check", "decay.toml", "--out", name)
		first := read(t, name)
		if jetpinn(t, ExitOK, "check", "decay.toml", "--out", name, "--set", "domain.t=[0, 5]"); read(t, name) == first {
			t.Errorf("%s was not drawn again", name)
		}
		if _, err := png.Decode(strings.NewReader(first)); (err == nil) != (name == "a.png") {
			t.Errorf("%s, as a PNG: %v", name, err)
		}
		write(t, name, "mine")
		_, stderr := jetpinn(t, ExitBadInput, "check", "decay.toml", "--out", name)
		if wantText(t, stderr, name, "--out"); read(t, name) != "mine" {
			t.Errorf("%s was overwritten", name)
		}
	}
}
