package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/cases"
	"github.com/jetpinn/jetpinn/solvers/problem"
	"github.com/jetpinn/jetpinn/solvers/study"
)

// mostStudyBytes is far above any study file, and as much as a problem file may have.
const mostStudyBytes = 4 << 20

type problemLoader = func(name string, overrides ...string) (*problem.Problem, error)

// load returns the study as the flags change it, and what reads its problems.
func (c *studyCommand) load() (*study.Study, problemLoader, error) {
	s, load, err := loadStudy(c.Problem, c.Size)
	if err != nil {
		return nil, nil, err
	}
	s.Force = c.Set
	if c.Seeds != nil {
		s.Seeds = *c.Seeds
	}
	if c.Time != nil {
		s.Time = *c.Time
	}
	varied := map[string]bool{}
	for _, setting := range c.Vary {
		key, _, _ := strings.Cut(setting, "=")
		if varied[key] {
			return nil, nil, fmt.Errorf("--vary: %s is given twice; list all its values at once", key)
		}
		varied[key] = true
		if err := s.Vary(setting); err != nil {
			return nil, nil, fmt.Errorf("--vary %s: %w", setting, err)
		}
	}
	if len(c.Arm) > 0 {
		if err := s.Keep(c.Arm...); err != nil {
			return nil, nil, fmt.Errorf("--arm: %w", err)
		}
	}
	return s, load, nil
}

// loadStudy reads the file, or else the built-in study or case, that arg names. A problem becomes a study that varies nothing.
func loadStudy(arg, size string) (*study.Study, problemLoader, error) {
	text, err := readStart(arg)
	switch {
	case err == nil && study.IsFile(text):
		s, err := study.Parse(arg, text, size)
		return s, problemsIn(filepath.Dir(arg)), err
	case err != nil && slices.Contains(cases.StudyNames(), arg):
		s, err := cases.LoadStudy(arg, size)
		return s, cases.Load, err
	case errors.Is(err, fs.ErrNotExist) && !slices.Contains(cases.Names(), arg):
		candidates := slices.Concat(problemFiles(filepath.Dir(arg)), cases.StudyNames(), cases.Names())
		return nil, nil, fmt.Errorf("%q is neither a file nor a built-in case or study%s", arg, suggestion(arg, candidates))
	}
	if size != "" {
		return nil, nil, fmt.Errorf("--size: only a study has sizes, and %s does not read as one", arg)
	}
	return &study.Study{Problem: arg}, problemsIn("."), nil
}

func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, mostStudyBytes))
	return text, errors.Join(err, file.Close())
}

// problemsIn reads problem files from a folder, or else built-in cases.
func problemsIn(dir string) problemLoader {
	return func(name string, overrides ...string) (*problem.Problem, error) {
		path := name
		if !filepath.IsAbs(name) && dir != "." {
			path = filepath.Join(dir, name)
		}
		if info, err := os.Stat(path); (err != nil || info.IsDir()) && slices.Contains(cases.Names(), name) {
			return cases.Load(name, overrides...)
		}
		_, stated, err := loadProblem(path, overrides)
		if err != nil {
			return nil, inputError{err}
		}
		return stated, nil
	}
}
