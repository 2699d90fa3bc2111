// Package safefile writes files that are never seen half-written.
package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with data, synced to the disk, in one step.
// As with os.WriteFile, a new file's permissions follow the umask and an old file keeps its own.
// A symbolic link is replaced, not followed.
func Write(path string, data []byte) error {
	if err := replace(path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	// This makes the new name durable. Windows and some file systems refuse, and the file is whole either way.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close())
	}
	return nil
}

const draftPrefix = ".draft-"

// Sweep removes the drafts that killed writers have left in dir. Nobody may be writing there.
func Sweep(dir string) {
	drafts, _ := fs.Glob(os.DirFS(dir), draftPrefix+"*") // Only a malformed pattern fails.
	for _, draft := range drafts {
		_ = os.Remove(filepath.Join(dir, draft)) // It only takes up room.
	}
}

func replace(path string, data []byte) error {
	draft := filepath.Join(filepath.Dir(path), draftPrefix+rand.Text())
	mode := os.FileMode(0o666)
	old, err := os.Stat(path)
	if err == nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		_ = file.Chmod(mode) // undoes the umask, on file systems that have permissions
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}
