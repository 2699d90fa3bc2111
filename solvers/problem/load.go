package problem

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads a problem file. Each override is KEY=VALUE, where KEY is a dotted path such as
// data.0.sample, and VALUE is TOML or else a string. Missing tables are created.
func Load(path string, overrides ...string) (*Problem, error) {
	text, err := readAtMost(os.DirFS(filepath.Dir(path)), filepath.Base(path), maxFileSize)
	if err != nil {
		return nil, position{file: path}.errorf("cannot read the problem file: %v", err)
	}
	return Parse(path, text, nil, overrides...)
}

// readAtMost reads a file, but stops one byte past the limit. Its errors leave out the file's name.
func readAtMost(files fs.FS, name string, limit int64) (data []byte, err error) {
	file, err := files.Open(name)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(file, limit+1))
		err = errors.Join(err, file.Close())
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err
	}
	return data, err
}

// Parse reads the text of a problem file, with overrides as for [Load]. Errors cite it by name.
// Its data files are looked up from the root of files or, if that is nil, on disk beside name.
func Parse(name string, text []byte, files fs.FS, overrides ...string) (*Problem, error) {
	root, _, err := readDocument(name, text)
	if err != nil {
		return nil, err
	}
	for _, override := range overrides {
		if err := root.override(override); err != nil {
			return nil, err
		}
	}
	p := &Problem{source: source{map[key]position{}, files, filepath.Dir(name)}}
	if err := decode(root, "", reflect.ValueOf(p).Elem()); err != nil {
		return nil, err
	}
	root.record("", p.source.positions)
	return p, nil
}

// Mend returns a TOML file as Parse would read it: in UTF-8, and without the marks of a word processor.
// With an error, it returns the text as far as it was mended.
func Mend(name string, text []byte) ([]byte, error) {
	_, mended, err := readDocument(name, text)
	return mended, err
}

func readDocument(name string, text []byte) (root *node, mended []byte, err error) {
	start := position{file: name, line: 1}
	if len(text) > maxFileSize {
		return nil, nil, start.errorf("a problem file may have at most %d MB", maxFileSize>>20)
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text); err != nil {
		return nil, nil, start.errorf("%v", err)
	}
	return readMended(text, start)
}

// override applies one KEY=VALUE.
func (n *node) override(setting string) error {
	at := position{file: "--set " + setting, override: true}
	whole := excerpt{setting, 0, len(setting)}
	sides := whole.split("=")
	if len(sides) < 2 {
		return at.errorf("write KEY=VALUE, as in filter.kind=none")
	}
	text := strings.TrimSpace(setting[sides[0].end+strings.Index(setting[sides[0].end:], "=")+1:])
	value := &node{kind: unstable.String, text: text, at: at}
	if tree, err := readTree([]byte("value = "+text), at); err == nil && len(tree.children) == 1 {
		value = tree.children[0]
	}
	var walked key
	path := sides[0].split(".")
	for i, part := range path {
		name, _ := unquote(part.String())
		index, err := strconv.Atoi(name)
		next := value
		if i < len(path)-1 {
			next = &node{kind: unstable.Table, at: at}
		}
		switch {
		case name == "":
			return at.errorf("a part of the key is empty")
		case n.kind == unstable.Table:
			if next == value || n.get(name) == nil {
				n.put(name, next)
			}
			n = n.get(name)
		case n.kind != unstable.Array:
			return at.errorf("%s is %s, not a table, so it has no %s", walked, n.describe(), name)
		case err != nil || index < 0 || index > len(n.children):
			return at.errorf("%s is a list of %d, so a number from 0 follows it, as in %[1]s.0", walked, len(n.children))
		case index == len(n.children):
			n.children = append(n.children, next)
			n = next
		default:
			if next == value {
				n.children[index] = value
			}
			n = n.children[index]
		}
		walked = walked.child(name)
	}
	return nil
}
