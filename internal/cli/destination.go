package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jetpinn/jetpinn/solvers"
)

const (
	resultsFolder    = "results"
	previousFolder   = "previous"
	checkpointFolder = "checkpoint"
	startFile        = "start.safetensors" // in the checkpoint
)

// claimFolder locks the folder for a run's files. Unless one is given, that is the first of results/NAME, results/NAME-2...
// that holds no run, finished or under way; or, to resume, the last that holds a checkpoint.
func claimFolder(p *process, given, name string, resume bool) (dir string, unlock func(), err error) {
	base := filepath.Join(resultsFolder, name)
	if given == "" && resume {
		given = lastWithCheckpoint(base)
	}
	if given != "" {
		unlock, err = lockFolder(p, given)
		return given, unlock, err
	}
	for n := 1; ; n++ {
		dir = numbered(base, n)
		if _, err := os.Lstat(dir); err == nil && !isFolder(dir) || holdsRun(dir) {
			continue
		}
		switch unlock, err = lockFolder(p, dir); {
		case errors.Is(err, errLocked):
		case err != nil || !holdsRun(dir):
			return dir, unlock, err
		default: // Another run finished here between the look and the lock.
			unlock()
		}
	}
}

func numbered(base string, n int) string {
	if n == 1 {
		return base
	}
	return fmt.Sprintf("%s-%d", base, n)
}

// lastWithCheckpoint returns the highest-numbered of base, base-2... that has a checkpoint, or "".
func lastWithCheckpoint(base string) (dir string) {
	entries, _ := os.ReadDir(filepath.Dir(base)) // A folder that cannot be read has nothing to resume.
	highest := 0
	for _, entry := range entries {
		suffix, _ := strings.CutPrefix(entry.Name(), filepath.Base(base)+"-")
		n, _ := strconv.Atoi(suffix)
		if n = max(n, 1); n > highest && hasCheckpoint(numbered(base, n)) {
			dir, highest = numbered(base, n), n
		}
	}
	return dir
}

// checkWritable makes and removes a file in dir, or in the nearest folder above it that exists.
func checkWritable(dir string) error {
	probe, err := os.CreateTemp(nearestExisting(dir), ".jetpinn-")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, errors.Unwrap(err)) // without the probe's name
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// setAside moves those files of an earlier run from dir into dir/previous/N.
func setAside(p *process, dir string, earlier []string) (err error) {
	if len(earlier) == 0 {
		return nil
	}
	// A checkpoint is set aside before its run's results are, which then join it.
	parent := filepath.Join(dir, previousFolder)
	archive := filepath.Join(parent, strconv.Itoa(lastArchive(parent)))
	if inside, _ := os.ReadDir(archive); earlier[0] == checkpointFolder || len(inside) != 1 || !hasCheckpoint(archive) {
		if archive, err = nextArchive(parent); err != nil {
			return fmt.Errorf("cannot keep the earlier run: %w", err)
		}
	}
	for _, name := range earlier {
		kept := filepath.Join(archive, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(kept), 0o777), os.Rename(filepath.Join(dir, name), kept)); err != nil {
			return fmt.Errorf("cannot keep the earlier run: %w", err)
		}
	}
	p.note("moved %s to %s", strings.Join(earlier[:min(len(earlier), len(runFiles))], ", "), archive)
	return nil
}

// nextArchive makes a folder in parent whose number is above all that are there.
func nextArchive(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	archive := filepath.Join(parent, strconv.Itoa(lastArchive(parent)+1))
	return archive, os.Mkdir(archive, 0o777)
}

func lastArchive(parent string) (last int) {
	entries, _ := os.ReadDir(parent) // Making a folder there says what is wrong.
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			last = max(last, n)
		}
	}
	return last
}

func hasCheckpoint(dir string) bool {
	return solvers.HasCheckpoints(filepath.Join(dir, checkpointFolder))
}

// holdsRun reports whether dir has the results of a run, or the checkpoint of one.
func holdsRun(dir string) bool { return hasCheckpoint(dir) || len(runFilesIn(dir)) > 0 }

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
