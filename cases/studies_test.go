package cases

import (
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/solvers/problem"
	"github.com/jetpinn/jetpinn/solvers/study"
)

func TestStudiesPlanAtEverySize(t *testing.T) {
	fullRuns := map[string]int{
		"poisson-sizes": 16, "poisson-corners": 120, "kovasznay-sizes": 12, "kovasznay-seeds": 60,
		"cylinder-sparsity": 35, "cylinder-noise": 35, "cylinder-kinds": 4, "cylinder-spacings": 60,
		"cells-filter": 6, "artery-filter": 6,
	}
	if names := StudyNames(); len(names) != len(fullRuns) {
		t.Errorf("the studies are %q", names)
	}
	for name, want := range fullRuns {
		if slices.Contains(Names(), name) {
			t.Errorf("%s is also a case", name)
		}
		sizes := []string{"", "full"}
		if strings.HasPrefix(name, "cylinder") {
			sizes = append(sizes, "medium")
		}
		for _, size := range sizes {
			s, err := LoadStudy(name, size)
			if err != nil {
				t.Fatal(err)
			}
			if size == "" && s.Size != "quick" {
				t.Errorf("%s has the default size %q", name, s.Size)
			}
			if runs := len(cellsOf(t, s)) * max(s.Seeds, 1); size == "full" && runs != want {
				t.Errorf("%s has %d runs, want %d", name, runs, want)
			}
		}
	}
}

func TestCylinderArmsEvaluateTheNetworkEquallyOften(t *testing.T) {
	for _, name := range []string{"cylinder-sparsity", "cylinder-noise", "cylinder-kinds", "cylinder-spacings"} {
		for _, size := range []string{"quick", "medium", "full"} {
			s, err := LoadStudy(name, size)
			if err != nil {
				t.Fatal(err)
			}
			counts := map[int]bool{}
			for _, p := range cellsOf(t, s) {
				switch evaluations := p.Train.Batch * p.Train.Iterations; {
				case p.Train.Optimizer != "adam":
				case p.Filter.Active():
					counts[25*evaluations] = true
				default:
					counts[evaluations] = true
				}
			}
			if len(counts) != 1 {
				t.Errorf("%s at %s: evaluations %v", name, size, counts)
			}
		}
	}
}

// cellsOf returns the problem of each cell. Planning gets a stand-in for those with data, which are slow to read, or downloaded.
func cellsOf(t *testing.T, s *study.Study) (cells []*problem.Problem) {
	t.Helper()
	once := *s
	once.Seeds = 1
	_, err := once.Plan(t.Context(), study.Options{Load: func(name string, overrides ...string) (*problem.Problem, error) {
		p, err := Load(name, overrides...)
		if cells = append(cells, p); err == nil && len(p.Data) > 0 {
			return Load("poisson")
		}
		return p, err
	}})
	if err != nil {
		t.Fatal(err)
	}
	return cells
}
