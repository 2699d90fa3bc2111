package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/alecthomas/kong"

	"github.com/jetpinn/jetpinn/nn"
)

const maxThreads = 1024

type threadsFlag struct {
	Threads *int `placeholder:"N" help:"Number of workers (default: every CPU that the process may use)."`
}

func (f *threadsFlag) checkThreads() error {
	if f.Threads != nil && (*f.Threads < 1 || *f.Threads > maxThreads) {
		return fmt.Errorf("--threads must be from 1 to %d, not %d", maxThreads, *f.Threads)
	}
	return nil
}

// threads returns the flag's value, or 0 for the default.
func (f *threadsFlag) threads() int {
	if f.Threads == nil {
		return 0
	}
	return *f.Threads
}

func checkTime(budget *time.Duration) error {
	if budget != nil && *budget <= 0 {
		return fmt.Errorf("--time must be positive, not %v", *budget)
	}
	return nil
}

func checkDataFolder(dir string) error {
	if dir != "" && !isFolder(dir) {
		return inputErrorf("--data: %s is not a folder", dir)
	}
	return nil
}

// checkPlainFile finds out whether a flag's path could be written as a plain file.
func checkPlainFile(flag, path string) error {
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		return inputErrorf("%s: %s exists, and is not a plain file", flag, path)
	}
	return checkWritable(filepath.Dir(path))
}

// expressionList is a repeated flag whose values may start with a minus sign, which kong refuses in a []string.
type expressionList []string

func (l *expressionList) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("expected an expression")
	}
	*l = append(*l, token.String())
	return nil
}

func (l *expressionList) orFields(model *nn.Model) []string {
	if len(*l) == 0 {
		return model.Fields
	}
	return *l
}

// refusal lays a failure to compile on the expressions, or on the model's file if none were given.
func (l *expressionList) refusal(path string, err error) error {
	if len(*l) == 0 {
		return inputErrorf("%s: %w", path, err)
	}
	return inputErrorf("--eval: %w", err)
}
