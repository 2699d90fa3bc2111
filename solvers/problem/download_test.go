package problem

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestDataFromAnAddress(t *testing.T) {
	const content = "t,x,u,v\n0,0,7,1\n"
	t.Setenv("JETPINN_CACHE", t.TempDir())
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path != "/probes.csv" {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, content)
	}))
	defer server.Close()
	read := func(name, hashed, dataDir string) error {
		source := fmt.Sprintf("url = '%s/%s'\nsha256 = '%x'", server.URL, name, sha256.Sum256([]byte(hashed)))
		p, err := Parse("p.toml", []byte(strings.Replace(rod, `file = "probes.csv"`, source, 1)), nil)
		if err != nil {
			t.Fatal(err)
		}
		s, err := p.Compile(t.Context(), Options{DataDir: dataDir})
		if err == nil {
			same(t, "the values", s.Data[0].Observed[0].Values, []float64{7})
		}
		return err
	}
	fails := func(err error, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("the error is %v, want %q in it", err, part)
			}
		}
	}

	same(t, "two runs", []any{read("probes.csv", content, ""), read("probes.csv", content, ""), requests.Load()}, []any{nil, nil, int32(1)})
	fails(read("probes.csv", "something else", ""), "SHA-256", "not the expected")
	fails(read("gone.csv", content, ""), "data.0", "download gone.csv", server.URL+"/gone.csv", "404", "--data DIR")

	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "gone.csv"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	same(t, "the way round", []any{read("gone.csv", content, folder), requests.Load()}, []any{nil, int32(3)})
}
