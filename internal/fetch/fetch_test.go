package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jetpinn/jetpinn/internal/table"
)

const content = "x,u\n1,2\n"

var digest = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))

type fixture struct {
	address, cache string
	requests       atomic.Int32
}

func serve(t *testing.T, answer func(http.ResponseWriter)) *fixture {
	f := &fixture{cache: t.TempDir()}
	t.Setenv("JETPINN_CACHE", f.cache)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		f.requests.Add(1)
		answer(w)
	}))
	t.Cleanup(server.Close)
	f.address = server.URL + "/some%20folder/my%20data.csv?raw=1"
	return f
}

func intact(w http.ResponseWriter) { _, _ = io.WriteString(w, content) }

func (f *fixture) get(t *testing.T, dataDir string, requests int32) string {
	t.Helper()
	path, err := Get(t.Context(), f.address, strings.ToUpper(digest), dataDir)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != content || filepath.Base(path) != "my data.csv" || f.requests.Load() != requests {
		t.Fatalf("%s holds %q after %d requests, want %d", path, got, f.requests.Load(), requests)
	}
	return path
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v lacks %q", err, part)
		}
	}
}

func TestDownloadsOnceAndRepairsTheCache(t *testing.T) {
	f := serve(t, intact)
	f.get(t, t.TempDir(), 1)
	write(t, f.get(t, "", 1), "damaged")
	f.get(t, "", 2)
}

func TestContentEncodingIsLeftAlone(t *testing.T) {
	serve(t, func(w http.ResponseWriter) { w.Header().Set("Content-Encoding", "gzip"); intact(w) }).get(t, "", 1)
}

func TestDataFolderComesFirst(t *testing.T) {
	f, dir := serve(t, intact), t.TempDir()
	local := filepath.Join(dir, "my data.csv")
	write(t, local, "other")
	_, err := Get(t.Context(), f.address, digest, dir)
	wantError(t, err, local, digest)
	_, err = Get(t.Context(), f.address, digest, filepath.Join(dir, "typo"))
	wantError(t, err, "--data", "typo")
	write(t, local, content)
	if path := f.get(t, dir, 0); path != local {
		t.Errorf("got %s, want %s", path, local)
	}
}

func TestFailedDownloadLeavesNoFile(t *testing.T) {
	for cause, answer := range map[string]func(http.ResponseWriter){
		"404":            func(w http.ResponseWriter) { w.WriteHeader(http.StatusNotFound) },
		"SHA-256":        func(w http.ResponseWriter) { _, _ = io.WriteString(w, "<html>") },
		"unexpected EOF": func(w http.ResponseWriter) { w.Header().Set("Content-Length", "100"); intact(w) },
		"limit":          func(w http.ResponseWriter) { w.Header().Set("Content-Length", strconv.Itoa(table.MaxBytes+1)) },
	} {
		f := serve(t, answer)
		_, err := Get(t.Context(), f.address, digest, "")
		wantError(t, err, cause, "my data.csv", f.address, "--data DIR")
		if left, _ := filepath.Glob(filepath.Join(f.cache, "*", "*")); len(left) > 0 {
			t.Errorf("%s: left %v", cause, left)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Get(ctx, serve(t, intact).address, digest, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadArguments(t *testing.T) {
	f := serve(t, intact)
	root, _, _ := strings.Cut(f.address, "/some")
	for _, c := range [][3]string{
		{"data.csv", digest, "http or https"},
		{root, digest, "file's name"},
		{root + "/", digest, "file's name"},
		{root + "/a/..", digest, "file's name"},
		{f.address, digest[2:], "64 hexadecimal"},
	} {
		_, err := Get(t.Context(), c[0], c[1], "")
		wantError(t, err, c[2])
	}
	if n := f.requests.Load(); n != 0 {
		t.Errorf("%d requests", n)
	}
}
