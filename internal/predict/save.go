package predict

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Check returns the reason, if there is one, why the format that a path's extension names cannot hold the points.
func (j *Job) Check(path string, points Points) error {
	_, err := j.saver(path, points)
	return err
}

func (j *Job) saver(path string, points Points) (func(*drafts) error, error) {
	name := filepath.Base(path)
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv":
		return func(d *drafts) error {
			return d.write(name, func(w io.Writer) error { return j.WriteCSV(d.spool.ctx, w, points) })
		}, nil
	case ".npz":
		return func(d *drafts) error { return j.saveNPZ(d, name, points) }, nil
	case ".vtk":
		grid, ok := points.(Grid)
		if !ok {
			return func(d *drafts) error { return j.saveVTKList(d, name, points.(List)) }, nil
		}
		scene, err := arrange(j.model.Axes, grid)
		return func(d *drafts) error { return j.saveVTKGrid(d, name, scene) }, err
	}
	return nil, fmt.Errorf("the name %q must end in .csv, .npz or .vtk, which chooses the format", name)
}

// Save writes a file in the format that its extension names, or for several times in VTK a series of files.
// It returns the path of the one to open. No file is replaced until all are whole.
func (j *Job) Save(ctx context.Context, path string, points Points) (opened string, err error) {
	save, err := j.saver(path, points)
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	d := &drafts{spool: spool{ctx: ctx}}
	if d.dir, err = os.MkdirTemp(dir, ".jetpinn-"); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(d.dir)) }()
	if d.spool.file, err = os.Create(filepath.Join(d.dir, "spool")); err != nil {
		return "", err
	}
	if err := errors.Join(save(d), d.spool.file.Close()); err != nil {
		return "", err
	}
	for _, name := range d.names {
		opened = filepath.Join(dir, name)
		if err := replace(opened, filepath.Join(d.dir, name)); err != nil {
			return "", err
		}
	}
	return opened, nil
}

// drafts are files being written in a hidden folder, on the same disk as their destination.
type drafts struct {
	dir   string
	names []string
	spool spool
}

func (d *drafts) write(name string, content func(io.Writer) error) error {
	file, err := os.Create(filepath.Join(d.dir, name))
	if err != nil {
		return err
	}
	d.names = append(d.names, name)
	// The buffer keeps its first error for Flush, so content need not check each small write.
	buffer := bufio.NewWriterSize(file, 1<<18)
	if err = content(buffer); err == nil {
		err = buffer.Flush()
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// replace moves a draft into place, with the permissions of any file that was there.
func replace(path, draft string) error {
	if old, err := os.Stat(path); err == nil {
		if err := os.Chmod(draft, old.Mode().Perm()); err != nil {
			return err
		}
	}
	return os.Rename(draft, path)
}
