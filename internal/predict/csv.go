package predict

import (
	"context"
	"io"

	"github.com/jetpinn/jetpinn/internal/table"
)

// WriteCSV writes a row for each point: its coordinates, and then the values.
func (j *Job) WriteCSV(ctx context.Context, w io.Writer, points Points) error {
	names := j.names()
	if err := table.WriteCSV(w, names, make([][]float64, len(names))); err != nil {
		return err
	}
	const cellBytes = 24
	encode := func(b *block) []byte {
		text := make([]byte, 0, blockRows*len(names)*cellBytes)
		for row := range b.columns[0] {
			text = table.AppendRow(text, b.columns, row)
		}
		return text
	}
	return j.stream(ctx, points, encode, func(b *block) error {
		_, err := w.Write(b.encoded)
		return err
	})
}
