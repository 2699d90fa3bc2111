package predict

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

// saveNPZ writes a list as columns, and a grid as a vector for each coordinate and an array for each expression.
// A coordinate with one node is a scalar, and takes no dimension.
func (j *Job) saveNPZ(d *drafts, name string, points Points) error {
	if err := d.spool.fill(j, points, binary.LittleEndian); err != nil {
		return err
	}
	return d.write(name, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		shape := []int{points.Len()}
		if grid, ok := points.(Grid); ok {
			shape = nil
			for axis, nodes := range grid.nodes {
				var own []int
				if grid.varies(axis) {
					own, shape = []int{len(nodes)}, append(shape, len(nodes))
				}
				entry, err := startArray(archive, j.model.Axes[axis].Name, own)
				if err == nil {
					_, err = entry.Write(appendFloats(nil, binary.LittleEndian, nodes...))
				}
				if err != nil {
					return err
				}
			}
		}
		for i, name := range d.spool.names {
			entry, err := startArray(archive, name, shape)
			if err == nil {
				err = d.spool.copy(entry, i, 0, points.Len())
			}
			if err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

// startArray begins an NPY 1.0 entry of float64, whose values are to follow with the last index fastest.
func startArray(archive *zip.Writer, name string, shape []int) (io.Writer, error) {
	const signature, alignment = "\x93NUMPY\x01\x00", 64
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
	if err != nil {
		return nil, err
	}
	// Some readers know only NumPy's own punctuation.
	lengths := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		lengths += ","
	}
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s), }", lengths)
	header += strings.Repeat(" ", alignment-1-(len(signature)+2+len(header))%alignment) + "\n"
	_, err = entry.Write(append(binary.LittleEndian.AppendUint16([]byte(signature), uint16(len(header))), header...))
	return entry, err
}
