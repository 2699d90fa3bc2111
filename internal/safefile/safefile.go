// Package safefile writes files that are never seen half-written.
package safefile

import (
	"bytes"
	"os"

	"github.com/natefinch/atomic"
)

// Write replaces the file at path with data, synced to the disk, in one step.
func Write(path string, data []byte) error {
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(path, 0o644) // the temporary file was private
}
