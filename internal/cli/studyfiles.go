package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/jetpinn/jetpinn/internal/report"
	"github.com/jetpinn/jetpinn/internal/safefile"
	"github.com/jetpinn/jetpinn/solvers/study"
)

var studyFiles = []struct {
	name  string
	write func(*study.Results, io.Writer) error
}{
	{"study.json", func(r *study.Results, w io.Writer) error { return writeJSON(w, r) }},
	{"runs.csv", (*study.Results).WriteRuns},
	{"summary.csv", (*study.Results).WriteSummary},
	{reportFile, func(r *study.Results, w io.Writer) error { return report.WriteStudy(w, r) }},
}

// writeStudy writes the tables and the report. If that would change an earlier file, all the earlier ones are kept.
func writeStudy(p *process, dir string, results *study.Results) error {
	texts := make([]bytes.Buffer, len(studyFiles))
	var earlier []string
	changed := false
	for i, file := range studyFiles {
		if err := file.write(results, &texts[i]); err != nil {
			return err
		}
		if _, err := os.Lstat(filepath.Join(dir, file.name)); err == nil {
			old, _ := os.ReadFile(filepath.Join(dir, file.name)) // What cannot be read differs.
			earlier, changed = append(earlier, file.name), changed || !bytes.Equal(old, texts[i].Bytes())
		}
	}
	if changed {
		if err := setAside(p, dir, earlier); err != nil {
			return err
		}
	}
	for i, file := range studyFiles {
		if err := safefile.Write(filepath.Join(dir, file.name), texts[i].Bytes()); err != nil {
			return err
		}
	}
	return nil
}
