package main

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/jetpinn/jetpinn/internal/table"
)

func main() {
	log.SetFlags(0)
	cells := runAssay()
	for name, s := range allSheets(cells) {
		var text bytes.Buffer
		if err := table.WriteCSV(&text, s.names, s.columns); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join("cases", "data", name), text.Bytes(), 0o644); err != nil {
			log.Fatalf("%v; run this from the repository's root", err)
		}
	}
	fmt.Println("cells: relative L2 error at n = 16000, at n = 18000, and pooled")
	fmt.Printf("  linear interpolation in n  %.4f\n", cells.errors(cells.interpolated))
	fmt.Printf("  solved forward from t = 0  %.4f\n", cells.errors(cells.solvedForward))
}

func allSheets(cells assay) map[string]*sheet {
	sheets := map[string]*sheet{}
	sheets["cells/simulated-observations.csv"], sheets["cells/simulated-truth.csv"] = cells.sheets()
	sheets["artery/simulated-observations.csv"], sheets["artery/simulated-truth.csv"] = arterySheets()
	return sheets
}

// sheet is a table under construction.
type sheet struct {
	names   []string
	columns [][]float64
}

func newSheet(names ...string) *sheet { return &sheet{names, make([][]float64, len(names))} }

// add appends a row, to six significant digits. Columns that it does not name are left empty.
func (s *sheet) add(row map[string]float64) {
	for j, name := range s.names {
		v, ok := row[name]
		if !ok {
			v = math.NaN()
		}
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 6, 64), 64)
		s.columns[j] = append(s.columns[j], v)
	}
}
