package cases

import (
	"embed"
	"fmt"
	"io/fs"

	"github.com/jetpinn/jetpinn/solvers/study"
)

//go:embed studies/*.toml
var embeddedStudies embed.FS

var studies, _ = fs.Sub(embeddedStudies, "studies") // Only a malformed path fails.

// StudyNames returns the names of the built-in studies, in the order of their cases. None is also a case's.
func StudyNames() []string { return namesIn(studies) }

// ListStudies describes the built-in studies, in the order of StudyNames.
func ListStudies() ([]Case, error) {
	var list []Case
	for _, name := range StudyNames() {
		s, err := LoadStudy(name, "")
		if err != nil {
			return nil, err
		}
		list = append(list, Case{name, s.Title, s.Description})
	}
	return list, nil
}

// LoadStudy reads the named study at a size, or at the size "quick" if that is empty.
// Its problems are cases, so plan it with Load as the Options.Load.
func LoadStudy(name, size string) (*study.Study, error) {
	text, err := fs.ReadFile(studies, name+extension)
	if err != nil {
		return nil, fmt.Errorf("no built-in study is called %q", name)
	}
	return study.Parse(name+extension, text, size)
}
