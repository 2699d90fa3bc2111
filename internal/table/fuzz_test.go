package table

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	matSeeds   = []string{"types.mat", "grid.mat", "big-endian.mat"}
	numpySeeds = []string{"matrix.npy", "records.npy", "grid.npz", "grid2.npy", "grid3.npy", "grid4.npy", "foreign.npy"}
)

// checkAnyInput holds that any bytes give an *Error, or columns of one length with no infinity.
func checkAnyInput(t *testing.T, data []byte) {
	ok := func(err error) bool {
		if _, located := errors.AsType[*Error](err); err != nil && !located {
			t.Fatalf("%q gives an error with no position: %v", data, err)
		}
		return err == nil
	}
	f, err := Read("data", data)
	if !ok(err) {
		return
	}
	for names := range slices.Chunk(f.Names()[:min(len(f.arrays), 30)], 3) {
		table, err := f.Table(names, nil)
		if !ok(err) {
			continue
		}
		for _, name := range names {
			values, err := table.Numbers(name)
			infinite := slices.ContainsFunc(values, func(v float64) bool { return math.IsInf(v, 0) })
			if ok(err) && (infinite || len(values) != table.Rows() || len(table.Text(name)) != table.Rows()) {
				t.Fatalf("%q gives a bad column %q", data, name)
			}
		}
	}
}

func FuzzText(f *testing.F) {
	for _, text := range savedForms {
		f.Add([]byte(text))
	}
	f.Fuzz(checkAnyInput)
}

func FuzzMAT(f *testing.F) { fuzzFrom(f, matSeeds) }

func FuzzNumPy(f *testing.F) { fuzzFrom(f, numpySeeds) }

func fuzzFrom(f *testing.F, seeds []string) {
	for _, name := range seeds {
		f.Add([]byte(fixture(f, name)))
	}
	f.Fuzz(checkAnyInput)
}

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range slices.Concat(matSeeds, numpySeeds) {
		intact := fixture(t, name)
		for range 200 {
			data := []byte(intact)
			data[random.IntN(len(data))] = byte(random.Uint32())
			checkAnyInput(t, data)
			checkAnyInput(t, data[:random.IntN(len(data))])
		}
	}
}
