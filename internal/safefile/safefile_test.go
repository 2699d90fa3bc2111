package safefile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := Write(path, data); err != nil {
		t.Error(err)
	}
}

func wantAlone(t *testing.T, path string) {
	t.Helper()
	if entries := must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 || entries[0].Name() != filepath.Base(path) {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestCreatesAndReplaces(t *testing.T) {
	for _, name := range []string{"model", strings.Repeat("n", 250)} {
		path := filepath.Join(t.TempDir(), name)
		for _, text := range []string{"a first, long text", "short", ""} {
			write(t, path, []byte(text))
			if got := string(must(os.ReadFile(path))); got != text {
				t.Errorf("read %q, want %q", got, text)
			}
			wantAlone(t, path)
		}
	}
}

func TestPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := t.TempDir()
	path, plain := filepath.Join(dir, "safe"), filepath.Join(dir, "plain")
	write(t, path, nil)
	if err := os.WriteFile(plain, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if got, want := must(os.Stat(path)).Mode(), must(os.Stat(plain)).Mode(); got != want {
		t.Errorf("a new file has mode %v, and os.WriteFile gives %v", got, want)
	}
	for _, mode := range []fs.FileMode{0o600, 0o666, 0o444} {
		if err := os.Chmod(path, mode); err != nil {
			t.Fatal(err)
		}
		write(t, path, []byte("new"))
		if got := must(os.Stat(path)).Mode(); got != mode {
			t.Errorf("mode %v became %v", mode, got)
		}
	}
}

func TestFailureNamesTheFileAndLeavesNoDraft(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "folder")
	inside := filepath.Join(folder, "model")
	if err := Write(inside, nil); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), inside) {
		t.Errorf("writing in a missing folder gave %v", err)
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	write(t, inside, nil)
	if Write(folder, []byte("text")) == nil {
		t.Error("a folder was replaced")
	}
	wantAlone(t, folder)
	wantAlone(t, inside)
}

func TestReaderSeesOnlyWholeFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not replace a file that is open")
	}
	const size = 1 << 16
	path := filepath.Join(t.TempDir(), "model")
	write(t, path, make([]byte, size))
	var writers sync.WaitGroup
	for writer := range byte(2) {
		writers.Go(func() {
			for range 10 {
				write(t, path, bytes.Repeat([]byte{1 + writer}, size))
			}
		})
	}
	done := make(chan struct{})
	go func() { writers.Wait(); close(done) }()
	for {
		if data := must(os.ReadFile(path)); len(data) != size || bytes.Count(data, data[:1]) != size {
			t.Errorf("read a partial or mixed file of %d bytes", len(data))
		}
		select {
		case <-done:
			wantAlone(t, path)
			return
		default:
		}
	}
}
