package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/jetpinn/jetpinn/internal/report"
	"github.com/jetpinn/jetpinn/internal/safefile"
	"github.com/jetpinn/jetpinn/internal/table"
	"github.com/jetpinn/jetpinn/solvers"
)

const (
	modelFile   = "model.safetensors"
	resultFile  = "result.json"
	historyFile = "history.csv"
	reportFile  = "report.html"
	plotFiles   = "plots/*.svg"
)

// runFiles and plotFiles are all that a run writes in its folder.
var runFiles = []string{modelFile, resultFile, historyFile, reportFile}

// writeFiles writes a run's files, the most precious first.
func writeFiles(dir string, result *solvers.Result) error {
	if err := result.Model.Save(filepath.Join(dir, modelFile)); err != nil {
		return err
	}
	var text bytes.Buffer
	if err := writeJSON(&text, result); err != nil {
		return err
	}
	if err := safefile.Write(filepath.Join(dir, resultFile), text.Bytes()); err != nil {
		return err
	}
	text.Reset()
	if err := writeHistory(&text, result); err != nil {
		return err
	}
	if err := safefile.Write(filepath.Join(dir, historyFile), text.Bytes()); err != nil {
		return err
	}
	if err := report.Write(dir, result, result.Threads); err != nil {
		return fmt.Errorf("the model is in %s, but its report could not be written: %w", dir, err)
	}
	return nil
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // Places hold < and >.
	return encoder.Encode(value)
}

func writeHistory(w io.Writer, result *solvers.Result) error {
	names := []string{"iteration", "seconds", "loss", "validation"}
	for _, term := range result.Terms {
		names = append(names, term.Name)
	}
	columns := make([][]float64, len(names))
	for _, r := range result.History {
		for j, value := range slices.Concat([]float64{float64(r.Iteration), r.Seconds, r.Loss, r.Validation}, r.Terms) {
			columns[j] = append(columns[j], value)
		}
	}
	return table.WriteCSV(w, names, columns)
}
