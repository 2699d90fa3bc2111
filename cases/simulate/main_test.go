package main

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/internal/table"
)

func TestShippedFilesAreCurrent(t *testing.T) {
	// Fused multiply-adds can move the sixth digit.
	same := func(a, b float64) bool { return math.Abs(a-b) <= 2e-5*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b) }
	for name, s := range allSheets(runAssay()) {
		file, err := table.ReadFile(filepath.Join("..", "data", name))
		if err != nil {
			t.Fatal(err)
		}
		shipped, err := file.Table(s.names, nil)
		if err != nil {
			t.Fatal(err)
		}
		for j, column := range s.names {
			if got, err := shipped.Numbers(column); err != nil || !slices.EqualFunc(got, s.columns[j], same) {
				t.Errorf("%s: column %s differs (%v); run go run ./cases/simulate", name, column, err)
			}
		}
	}
}
