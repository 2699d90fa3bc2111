package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const lockFile = ".jetpinn-lock"

var errLocked = errors.New("another run or study is writing there")

// lockFolder makes dir, and keeps other runs out of it until unlock is called or the process dies.
// Unlocking removes the folders that it made, if they are still empty.
func lockFolder(dir string) (unlock func(), err error) {
	dir = filepath.Clean(dir)
	existing, path := nearestExisting(dir), filepath.Join(dir, lockFile)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	switch locked, err := lock.TryLock(); {
	case errors.Is(err, fs.ErrNotExist), locked && !stillAt(lock, path): // its last holder has just tidied up
		_ = lock.Unlock()
		return lockFolder(dir)
	case err != nil:
		return nil, fmt.Errorf("cannot write in %s: %w", dir, err)
	case !locked:
		return nil, fmt.Errorf("cannot write in %s: %w", dir, errLocked)
	}
	return func() {
		// What cannot be removed does no harm.
		_, _ = os.Remove(path), lock.Unlock()
		for made := dir; made != existing && os.Remove(made) == nil; {
			made = filepath.Dir(made)
		}
	}, nil
}

func stillAt(lock *flock.Flock, path string) bool {
	held, err := lock.Stat()
	present, missing := os.Stat(path)
	return err == nil && missing == nil && os.SameFile(held, present)
}

// nearestExisting returns dir, or else the nearest folder above it that exists.
func nearestExisting(dir string) string {
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return dir
		}
	}
}
