package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/cases"
)

type initCommand struct {
	Name string `arg:"" help:"A built-in case or study, as listed by \"jetpinn cases\"."`
	Dir  string `arg:"" help:"The folder to copy it into. No file there is overwritten."`
}

func (*initCommand) Help() string {
	return `Example:

	jetpinn init poisson mine && jetpinn run mine/poisson.toml`
}

func (c *initCommand) Run(p *process) error {
	if names := append(cases.Names(), cases.StudyNames()...); !slices.Contains(names, c.Name) {
		return inputErrorf("no built-in case is called %q%s", c.Name, suggestion(c.Name, names))
	}
	paths, err := cases.Copy(c.Name, c.Dir)
	if errors.Is(err, fs.ErrExist) {
		return inputErrorf("%w, and init never overwrites; choose another folder", err)
	}
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(p.stdout, strings.Join(paths, "\n")); err != nil {
		return err
	}
	command := "run"
	if slices.Contains(cases.StudyNames(), c.Name) {
		command = "study"
	}
	p.note("\nEdit %s, then train it with \"jetpinn %s\".", paths[0], command)
	return nil
}
