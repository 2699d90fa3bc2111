package cases

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Copy writes the named case into dir, with the data files that it names and their README, and
// returns their paths, the problem file's first. The name may also be a study's, which is one file.
//
// It overwrites nothing. If a file is in the way, nothing is written and the error wraps fs.ErrExist.
// An identical data file is not in the way, so cases that share data can share a folder.
func Copy(name, dir string) ([]string, error) {
	if slices.Contains(StudyNames(), name) {
		return copyCase(studies, name, dir)
	}
	return copyCase(embedded, name, dir)
}

func copyCase(files fs.FS, name, dir string) ([]string, error) {
	sources, err := filesOf(files, name)
	if err != nil {
		return nil, err
	}
	paths, absent := make([]string, len(sources)), map[string][]byte{}
	for i, source := range sources {
		content, err := fs.ReadFile(files, source)
		if err != nil {
			return nil, err
		}
		paths[i] = filepath.Join(dir, filepath.FromSlash(source))
		if _, err := os.Lstat(paths[i]); err != nil {
			absent[paths[i]] = content
		} else if old, _ := os.ReadFile(paths[i]); i == 0 || !bytes.Equal(old, content) {
			return nil, fmt.Errorf("%s: %w", paths[i], fs.ErrExist)
		}
	}
	// The problem file goes last, so that it is never there without its data.
	for _, target := range slices.Backward(paths) {
		if content, ok := absent[target]; ok {
			if err := create(target, content); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}

// filesOf lists the files that make up a case, the problem file first.
func filesOf(files fs.FS, name string) ([]string, error) {
	o, err := readOutline(files, name)
	if err != nil {
		return nil, err
	}
	var data []string
	for _, set := range slices.Concat(o.Data, o.Test) {
		if set.File == "" {
			continue // It is downloaded.
		}
		data = append(data, path.Clean(set.File))
		readme := path.Join(path.Dir(set.File), "README.md")
		if _, err := fs.Stat(files, readme); err == nil {
			data = append(data, readme)
		}
	}
	slices.Sort(data)
	return append([]string{name + extension}, slices.Compact(data)...), nil
}

// create writes a new file, and leaves no part of one behind.
func create(target string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(target))
	}
	return nil
}
