package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jetpinn/jetpinn/internal/report"
	"github.com/jetpinn/jetpinn/internal/safefile"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

type checkCommand struct {
	problemFlags
	Out string `placeholder:"FILE" help:"The picture of the domain, ending in .svg or .png (default: results/NAME-domain.svg)."`
}

func (*checkCommand) Help() string {
	return `Examples:

	jetpinn check flow.toml
	jetpinn check kovasznay --set 'domain.x=[0, 2]' --out domain.png`
}

var sketchers = map[string]func(*problem.System) []byte{".svg": report.SketchSVG, ".png": report.SketchPNG}

func (c *checkCommand) Run(p *process) error {
	name, stated, err := c.load()
	if err != nil {
		return err
	}
	path := c.Out
	if path == "" {
		path = filepath.Join(resultsFolder, name+"-domain.svg")
	}
	sketch, ok := sketchers[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return inputErrorf("--out: the name %q must end in .svg or .png", path)
	}
	system, err := stated.Compile(context.Background(), problem.Options{DataDir: c.Data})
	if err != nil {
		return err
	}
	if _, err := p.stdout.Write(understood(stated, system)); err != nil {
		return err
	}
	if err := mayDrawOver(path); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := safefile.Write(path, sketch(system)); err != nil {
		return err
	}
	_, err = io.WriteString(p.stdout, "\nThe domain is drawn in "+path+"\n")
	return err
}

// mayDrawOver refuses whatever is at path, unless it is an earlier picture of check's.
func mayDrawOver(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		start, err := io.ReadAll(io.LimitReader(file, report.SignatureBytes))
		if err = errors.Join(err, file.Close()); err != nil || report.IsSketch(start) {
			return err
		}
	}
	return inputErrorf("%s exists, and is not a picture that check drew; remove it, or name another with --out", path)
}
