package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/jetpinn/jetpinn/solvers"
)

const (
	resultsFolder  = "results"
	previousFolder = "previous"
	// claimFile marks a default folder while a run is writing to it.
	claimFile = ".jetpinn-writing"
)

// destination is where a run's files go. No folder is made until there is a model to put in it.
type destination struct {
	explicit string // --out, if it was given
	name     string // the problem's
}

// check finds out, before any time goes into training, whether the results could be written.
func (d destination) check() error {
	dir := d.explicit
	if dir == "" {
		dir = resultsFolder
	}
	return checkWritable(dir)
}

// write stores the result, keeping any earlier run, and returns the folder used.
func (d destination) write(p *process, result *solvers.Result) (string, error) {
	if d.explicit != "" {
		if err := makeRoom(p, d.explicit); err != nil {
			return "", err
		}
		return d.explicit, writeFiles(d.explicit, result)
	}
	dir, err := claim(filepath.Join(resultsFolder, d.name))
	if err != nil {
		return "", err
	}
	return dir, errors.Join(writeFiles(dir, result), os.Remove(filepath.Join(dir, claimFile)))
}

// checkWritable makes and removes a file in dir, or in the nearest folder above it that exists.
func checkWritable(dir string) error {
	probe, err := os.CreateTemp(nearestExisting(dir), ".jetpinn-")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, errors.Unwrap(err)) // without the probe's name
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// claim takes the first of base, base-2, base-3... that holds no run, finished or being written, by leaving claimFile in it.
func claim(base string) (string, error) {
	for n, dir := 2, base; ; n, dir = n+1, fmt.Sprintf("%s-%d", base, n) {
		if _, err := os.Lstat(dir); err == nil && !isFolder(dir) || len(runFilesIn(dir)) > 0 {
			continue
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return "", err
		}
		mark, err := os.OpenFile(filepath.Join(dir, claimFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		if err := mark.Close(); err != nil || len(runFilesIn(dir)) == 0 {
			return dir, err
		}
		// Another run finished here between the first look and the mark.
		if err := os.Remove(mark.Name()); err != nil {
			return "", err
		}
	}
}

// makeRoom makes dir, and moves whatever a run would overwrite there into dir/previous/N.
func makeRoom(p *process, dir string) error {
	earlier := runFilesIn(dir)
	if len(earlier) == 0 {
		return os.MkdirAll(dir, 0o777)
	}
	archive, err := nextArchive(filepath.Join(dir, previousFolder))
	if err != nil {
		return fmt.Errorf("cannot keep the earlier run: %w", err)
	}
	for _, name := range earlier {
		kept := filepath.Join(archive, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(kept), 0o777), os.Rename(filepath.Join(dir, name), kept)); err != nil {
			return fmt.Errorf("cannot keep the earlier run: %w", err)
		}
	}
	p.note("moved the earlier run to %s", archive)
	return nil
}

// nextArchive makes a folder in parent whose number is above all that are there.
func nextArchive(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(parent)
	if err != nil {
		return "", err
	}
	last := 0
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			last = max(last, n)
		}
	}
	archive := filepath.Join(parent, strconv.Itoa(last+1))
	return archive, os.Mkdir(archive, 0o777)
}

// runFilesIn lists, relative to dir, the files there that a run writes.
func runFilesIn(dir string) []string {
	var found []string
	for _, name := range runFiles {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			found = append(found, name)
		}
	}
	plots, _ := fs.Glob(os.DirFS(dir), plotFiles) // Only a malformed pattern fails.
	return append(found, plots...)
}
