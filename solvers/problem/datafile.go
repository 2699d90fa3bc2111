package problem

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/internal/fetch"
	"github.com/jetpinn/jetpinn/internal/table"
)

var digestPattern = regexp.MustCompile(`^\s*[0-9a-fA-F]{64}\s*$`)

// open reads the table that a data set names, and returns the name to call it by.
func (c *compiler) open(ctx context.Context, k key, data Data) (file *table.File, name string, err error) {
	switch hasValues := len(data.Values) > 0; {
	case data.File != "" && data.URL == "" && !hasValues:
		return c.openFile(k.child("file"), data.File)
	case data.File == "" && data.URL == "" && hasValues:
		file, err = c.tabulate(k.child("values"), data.Values)
		return file, string(k.child("values")), err
	case data.File != "" || data.URL == "" || hasValues:
		return nil, "", c.errorf(k, "%s needs exactly one of file, url and values", k)
	case !strings.HasPrefix(data.URL, "http://") && !strings.HasPrefix(data.URL, "https://"):
		return nil, "", c.errorf(k.child("url"), "%q is not an http or https address; for a local file, use the key file", data.URL)
	case !digestPattern.MatchString(data.SHA256):
		return nil, "", c.errorf(k.child("sha256"), "a url needs the sha256 of its file: 64 hexadecimal digits, as sha256sum prints them")
	}
	if name, err = fetch.Get(ctx, data.URL, data.SHA256, c.options.DataDir); err != nil {
		return nil, "", fmt.Errorf("%s: %w", k, err)
	}
	file, err = table.ReadFile(name)
	return file, name, err
}

// openFile looks in the data folder, then beside the problem and, for an override, in the working directory.
func (c *compiler) openFile(k key, name string) (*table.File, string, error) {
	source, slashed := c.problem.source, strings.ReplaceAll(name, `\`, "/")
	var tried []string
	onDisk := func(candidate string) bool {
		tried = append(tried, candidate)
		_, err := os.Stat(candidate)
		return !errors.Is(err, fs.ErrNotExist)
	}
	switch local := filepath.FromSlash(slashed); {
	case c.options.DataDir != "" && onDisk(filepath.Join(c.options.DataDir, path.Base(slashed))):
	case filepath.IsAbs(local) && onDisk(local):
	case !filepath.IsAbs(local) && source.files == nil && onDisk(filepath.Join(source.folder, local)):
	case source.files != nil && exists(source.files, path.Clean(slashed)):
		content, err := readAtMost(source.files, path.Clean(slashed), table.MaxBytes)
		if err != nil {
			return nil, "", c.errorf(k, "cannot read %s: %v", name, err)
		}
		file, err := table.Read(name, content)
		return file, name, err
	case source.locate(k).override && onDisk(local):
	default:
		places := cmp.Or(strings.Join(slices.Compact(tried), " or "), "the problem's own files")
		return nil, "", c.errorf(k, "cannot find the data file %q: there is no such file at %s", name, places)
	}
	found := tried[len(tried)-1]
	file, err := table.ReadFile(found)
	return file, found, err
}

func exists(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}

// tabulate turns columns that were given directly into a file, so that they are treated like any other.
func (c *compiler) tabulate(k key, values map[string][]float64) (*table.File, error) {
	names := sortedKeys(values)
	var columns [][]float64
	for _, name := range names {
		column := values[name]
		if want := len(values[names[0]]); len(column) != want {
			return nil, c.errorf(k.child(name), "%s has %d values, but %s has %d", name, len(column), names[0], want)
		}
		if i := slices.IndexFunc(column, func(v float64) bool { return math.IsInf(v, 0) }); i >= 0 {
			return nil, c.errorf(k.child(name).item(i), "the value is infinite; write nan if it is missing")
		}
		columns = append(columns, column)
	}
	var text bytes.Buffer
	if err := table.WriteCSV(&text, names, columns); err != nil {
		return nil, err
	}
	return table.Read(string(k), text.Bytes())
}

// blameData gives a mistake in a data file its own line or, if it has none, the line of the key that names it.
func (c *compiler) blameData(k key, err error) error {
	mistake, ok := errors.AsType[*table.Error](err)
	switch {
	case !ok:
		return err
	case mistake.Line > 0:
		return &Error{mistake.File, mistake.Line, mistake.Cause}
	}
	return c.errorf(k, "%v", mistake)
}
