package problem

import (
	"fmt"
	"strings"
	"testing"
)

// numbered repeats a format for the numbers from 1 to n.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestLimitsNameTheirSetting(t *testing.T) {
	const filter = "filter={spacing = {x = 0.01, y = 0.01}, points = 15}"
	for _, c := range []struct {
		cause     string
		overrides []string // the last is at fault
	}{
		{"257 fields", []string{"fields=[" + numbered("'f%d',", maxFields+1) + "]"}},
		{"1001 unknowns", []string{"unknowns={" + numbered("k%d = 1,", maxUnknowns) + "k = 1}"}},
		{"1004 equations and conditions", []string{"equations=[" + numbered("'u = %d',", maxRelations) + "]"}},
		{"257 places", []string{"conditions={" + numbered("'x < %d' = [],", maxPlaces-1) + "hole = []}"}},
		{"1001 features", []string{"network.features=[" + numbered("'%d*x',", maxFeatures+1) + "]"}},
		{"weights over all", []string{"network.hidden=[" + strings.Repeat("4096,", 8) + "]"}},
		{"weights over all", []string{"train.ensemble=100", "network.hidden=[1000, 1000]"}},
		{"layers with its paths", []string{"network.kind=residual", "network.hidden=[" + strings.Repeat("8,", 50) + "]"}},
		{"225000000 points", []string{filter, "train.points=1000000"}},
		{"225000000 points", []string{filter, "train.stages=[{}, {batch = 1000000}]"}},
		{"300000000 points", []string{"train.ensemble=100", "train.points=3000000"}},
		{"points with every place", []string{"domain.t=[0, 1]", "conditions.domain=mean(u) = 0", "train.boundary_points=10000000"}},
	} {
		_, err := compile(plate, nil, c.overrides...)
		refused(t, err, "--set "+c.overrides[len(c.overrides)-1], c.cause)
	}
}

func TestOutputsAndFeaturesCannotBlowUp(t *testing.T) {
	if testing.Short() {
		t.Skip("it differentiates up to the limit")
	}
	large := "u + " + numbered("tan(x*y/(%d + x*y)) + ", 600) + "1"
	for _, override := range []string{"output.u=" + large, "network.features=['x" + large[1:] + "']"} {
		_, err := compile(plate, nil, "equations=u_xxyy = v", override)
		refused(t, err, "--set "+override, "operations")
	}
}

func TestAWordProcessorsFileReadsAsTyped(t *testing.T) {
	typed := strings.ReplaceAll(strings.Replace(plate, "radius = ", `"radius" = `, 1), "radius", "ρ₀")
	pasted := strings.NewReplacer(`"ρ₀" =`, "ρ₀\u00a0=", `"u", "v"`, "“u”,\u2009‘v’", `"box - hole"`, "“box – hole”", "[domain]", "\u200b[domain]").Replace(typed)
	want, got := mustCompile(t, typed, nil), mustCompile(t, "title = \"A “thin” plate\"\n"+pasted, nil)
	same(t, "fields", got.Fields, want.Fields)
	same(t, "constants", got.Definitions, want.Definitions)
	same(t, "area", got.Domain.Whole().Measure(), want.Domain.Whole().Measure())
	same(t, "the title", got.Title, "A “thin” plate")
	_, err := compile(pasted+"“x = 2” = “u = 0", nil)
	refused(t, err, "p.toml:26", "string")
}
