package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

const lockFile = ".jetpinn-lock"

var errLocked = errors.New("another run or study is writing there")

// lockFolder makes dir, and keeps other runs out of it until unlock is called or the process dies.
// Unlocking removes the folders that it made, if they are still empty.
func lockFolder(p *process, dir string) (unlock func(), err error) {
	const tries, unsupportedOnCray = 5, syscall.Errno(524)
	dir = filepath.Clean(dir)
	existing, path := nearestExisting(dir), filepath.Join(dir, lockFile)
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	for range tries {
		// The last holder may remove the file, or the folder, at any point of this.
		if err = os.MkdirAll(dir, 0o777); err == nil {
			err = take(lock)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK) || errors.Is(err, unsupportedOnCray) {
		p.note("warning: the file system cannot lock %s, so nothing keeps a second run out of it", dir)
	} else if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	return func() {
		// What cannot be removed does no harm. Windows removes no file that is open.
		if kept, _ := os.Remove(path), lock.Unlock(); kept != nil {
			_ = os.Remove(path)
		}
		for made := dir; made != existing && os.Remove(made) == nil; {
			made = filepath.Dir(made)
		}
	}, nil
}

// take locks the file that is at the lock's path now.
func take(lock *flock.Flock) error {
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, errLocked)
	}
	held, err := lock.Stat()
	if present, missing := os.Stat(lock.Path()); err != nil || missing != nil || !os.SameFile(held, present) {
		return errors.Join(fs.ErrNotExist, lock.Unlock())
	}
	return nil
}

// nearestExisting returns dir, or else the nearest folder above it that exists.
func nearestExisting(dir string) string {
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return dir
		}
	}
}
