package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/cases"
	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/solvers/problem"
	"github.com/jetpinn/jetpinn/solvers/study"
)

// problemFlags say which problem a command works on.
type problemFlags struct {
	Problem string `arg:"" predictor:"problem" help:"A problem file, or the name of a built-in case."`

	Set  []string `placeholder:"KEY=VALUE" sep:"none" help:"Override a key of the problem, by its dotted path. May be repeated."`
	Data string   `placeholder:"DIR" help:"Folder searched first, by base name, for every data file and download."`
}

// load is loadProblem with the flags' overrides, and then any others.
func (f *problemFlags) load(overrides ...string) (name string, stated *problem.Problem, err error) {
	if err := checkDataFolder(f.Data); err != nil {
		return "", nil, err
	}
	if name, stated, err = loadProblem(f.Problem, slices.Concat(f.Set, overrides)); err != nil {
		return "", nil, inputError{err}
	}
	return name, stated, nil
}

const isStudy = "%s is a study, not one problem: use jetpinn study %[1]s"

// loadProblem reads the file, or else the built-in case, that arg names. The name returned is fit for a folder.
func loadProblem(arg string, overrides []string) (name string, stated *problem.Problem, err error) {
	info, err := os.Stat(arg)
	switch {
	case err == nil && !info.IsDir():
		if stated, err = problem.Load(arg, overrides...); err != nil {
			if text, _ := readStart(arg); study.IsFile(text) {
				err = fmt.Errorf(isStudy, arg)
			}
		}
		return stem(arg), stated, err
	case slices.Contains(cases.Names(), arg):
		stated, err = cases.Load(arg, overrides...)
		return arg, stated, err
	case slices.Contains(cases.StudyNames(), arg):
		return "", nil, fmt.Errorf(isStudy, arg)
	case err == nil:
		if inside := problemFiles(arg); len(inside) > 0 {
			return "", nil, fmt.Errorf("%s is a folder; name a problem file in it, such as %s", arg, inside[0])
		}
		return "", nil, fmt.Errorf("%s is a folder, not a problem file", arg)
	case errors.Is(err, fs.ErrNotExist):
		candidates := append(problemFiles(filepath.Dir(arg)), cases.Names()...)
		return "", nil, fmt.Errorf("%q is neither a file nor a built-in case%s", arg, suggestion(arg, candidates))
	}
	return "", nil, err
}

// stem is a path's last element without its extension, unless that would leave only dots.
func stem(path string) string {
	base := filepath.Base(path)
	if short := strings.TrimSuffix(base, filepath.Ext(base)); strings.Trim(short, ".") != "" {
		return short
	}
	return base
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func problemFiles(dir string) []string {
	entries, _ := os.ReadDir(dir) // A folder that cannot be read has nothing to suggest.
	var paths []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".toml" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// suggestion ends a message with the candidate that arg most likely misspells, whatever their folders
// and extensions, or else with where to look.
func suggestion(arg string, candidates []string) string {
	stems := make([]string, len(candidates))
	for i, candidate := range candidates {
		stems[i] = stem(candidate)
	}
	if i := slices.Index(stems, diff.Nearest(stem(arg), stems)); i >= 0 {
		return fmt.Sprintf("; did you mean %q?", candidates[i])
	}
	return "; the built-in cases are " + strings.Join(cases.Names(), ", ")
}
