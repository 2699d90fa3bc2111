package study

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/jetpinn/jetpinn/internal/safefile"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const (
	modelFile  = "model.safetensors"
	recordFile = "record.json"
)

// identity is all that makes one run differ from another.
type identity struct {
	Fingerprint problem.Fingerprint `json:"fingerprint"`
	Budget      float64             `json:"budget_seconds"`
}

// folder is where the run is kept, within the study's folder.
func (id identity) folder() string {
	hash := fmt.Appendf(nil, "%g", id.Budget)
	for _, key := range slices.Sorted(maps.Keys(id.Fingerprint)) {
		hash = fmt.Appendf(hash, " %q %q", key, id.Fingerprint[key])
	}
	sum := sha256.Sum256(hash)
	return fmt.Sprintf("runs/%x", sum[:8])
}

// record is a finished run. It has a Result or a Failure.
type record struct {
	identity
	Threads int             `json:"threads"`
	Failure string          `json:"failure,omitempty"`
	Result  *solvers.Result `json:"result,omitempty"`
	// Strips are those of the result's Conflict, which its own JSON leaves out.
	Strips [][]float64 `json:"conflict_strips,omitempty"`
}

// finished is a run as it is stored, and as it travels between ranks.
type finished struct {
	Record []byte
	Model  *nn.Model // nil if the run failed
}

func (r record) pack() (f finished, err error) {
	if r.Result != nil {
		if f.Model = r.Result.Model; r.Result.Conflict != nil {
			c := r.Result.Conflict
			r.Strips = [][]float64{c.EquationsRose, c.DataRose, c.Opposed}
		}
	}
	f.Record, err = json.MarshalIndent(r, "", " ")
	return f, err
}

func (f finished) unpack() (r record, err error) {
	if err := json.Unmarshal(f.Record, &r); err != nil {
		return r, err
	}
	if r.Result == nil && r.Failure == "" {
		return r, errors.New("its record has no result")
	}
	if r.Result != nil && r.Result.Conflict != nil && len(r.Strips) == 3 {
		c := r.Result.Conflict
		c.EquationsRose, c.DataRose, c.Opposed = r.Strips[0], r.Strips[1], r.Strips[2]
	}
	return r, nil
}

// save writes the record last, so that a run that has one is whole.
func (f finished) save(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if f.Model != nil {
		if err := f.Model.Save(filepath.Join(dir, modelFile)); err != nil {
			return err
		}
	}
	return safefile.Write(filepath.Join(dir, recordFile), f.Record)
}

// find reads the run in a folder, if one finished there. It is an error if that is damaged, or another run.
func (id identity) find(dir string) (f finished, found bool, err error) {
	f.Record, err = os.ReadFile(filepath.Join(dir, recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return f, false, nil
	}
	if err == nil {
		f.Model, err = id.verify(f, dir)
	}
	if err != nil {
		return f, false, fmt.Errorf("the run in %s cannot be reused (%w); move that folder away to train it again", dir, err)
	}
	return f, true, nil
}

func (id identity) verify(f finished, dir string) (*nn.Model, error) {
	r, err := f.unpack()
	switch changes := id.Fingerprint.Changes(r.Fingerprint); {
	case err != nil:
		return nil, err
	case changes != "":
		return nil, errors.New(changes)
	case r.Budget != id.Budget:
		return nil, fmt.Errorf("its budget was %g s, and is now %g s", r.Budget, id.Budget)
	case r.Result == nil:
		return nil, nil
	}
	return nn.Load(filepath.Join(dir, modelFile))
}
