package solvers

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/jetpinn/jetpinn/internal/safefile"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const (
	checkpointVersion      = 1
	defaultCheckpointEvery = 30 * time.Second
	manifestFile           = "problem.json"
)

// ErrResume is wrapped by the error for checkpoints that cannot be gone on from: of another problem, damaged, or too new.
var ErrResume = errors.New("cannot resume")

// manifest says what a folder's journals belong to. docs/checkpoints.md describes the files.
type manifest struct {
	Version int `json:"version"`
	// ID is in each journal too, so that one left by another run is not taken for this one's.
	ID      string              `json:"id"`
	Time    time.Duration       `json:"nanoseconds,omitempty"`
	Problem problem.Fingerprint `json:"problem"`
}

// checkpoints is a folder with a manifest, and a journal for each run that the problem takes.
type checkpoints struct {
	manifest
	dir   string
	every time.Duration
}

// HasCheckpoints reports whether a folder has been some run's Options.Checkpoints.
func HasCheckpoints(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestFile))
	return err == nil
}

// abandon leaves no trace of a run that failed before it had anything to save.
func (c *checkpoints) abandon() {
	if entries, _ := os.ReadDir(c.dir); len(entries) == 1 {
		_, _ = os.Remove(filepath.Join(c.dir, manifestFile)), os.Remove(c.dir) // What stays does no harm.
	}
}

// openManifest returns the folder's manifest, if that is for this problem, or else writes one if there is none.
func openManifest(dir string, fingerprint problem.Fingerprint, budget time.Duration) (m manifest, err error) {
	path := filepath.Join(dir, manifestFile)
	safefile.Sweep(dir)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		m = manifest{checkpointVersion, rand.Text(), budget, fingerprint}
		if text, err = json.MarshalIndent(m, "", "  "); err != nil {
			return m, err
		}
		return m, writeInFolder(path, text)
	}
	if err != nil {
		return m, err
	}
	switch err := json.Unmarshal(text, &m); {
	case m.Version > checkpointVersion:
		return m, fmt.Errorf("%w: %s has format version %d, and this jetpinn reads up to %d: upgrade jetpinn", ErrResume, path, m.Version, checkpointVersion)
	case err != nil || m.Version < 1 || m.ID == "":
		return m, fmt.Errorf("%w: %s is damaged", ErrResume, path)
	case fingerprint.Changes(m.Problem) != "":
		return m, fmt.Errorf("%w, as the problem has changed: %s", ErrResume, fingerprint.Changes(m.Problem))
	case budget > 0 && m.Time == 0:
		return m, fmt.Errorf("%w, as the problem has changed: a time was not set, and now is", ErrResume)
	}
	return m, nil
}

func writeInFolder(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return safefile.Write(path, data)
}

type storedJournal struct {
	ID      string
	Journal journal
}

func (c *checkpoints) path(name string) string { return filepath.Join(c.dir, name+".journal") }

// save writes the journal, and then its SHA-256.
func (c *checkpoints) save(name string, j journal) error {
	var file bytes.Buffer
	if err := gob.NewEncoder(&file).Encode(storedJournal{c.ID, j}); err != nil {
		return err
	}
	sum := sha256.Sum256(file.Bytes())
	return writeInFolder(c.path(name), append(file.Bytes(), sum[:]...))
}

// load returns an empty journal if the run has none.
func (c *checkpoints) load(name string) (journal, error) {
	file, err := os.ReadFile(c.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return journal{}, nil
	}
	if err != nil {
		return journal{}, err
	}
	var stored storedJournal
	body := file[:max(0, len(file)-sha256.Size)]
	if sum := sha256.Sum256(body); !bytes.Equal(sum[:], file[len(body):]) || gob.NewDecoder(bytes.NewReader(body)).Decode(&stored) != nil {
		return journal{}, fmt.Errorf("%w: %s is cut short or damaged; remove it to train that part afresh", ErrResume, c.path(name))
	}
	if stored.ID != c.ID {
		return journal{}, nil
	}
	return stored.Journal, nil
}

// has reports whether there are checkpoints, and a journal of that name among them.
func (c *checkpoints) has(name string) bool {
	if c == nil {
		return false
	}
	_, err := os.Stat(c.path(name))
	return err == nil
}
