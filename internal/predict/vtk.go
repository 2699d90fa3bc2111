package predict

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

// The files are in VTK's legacy format, whose binary numbers are big-endian.
const (
	// hiddenPoint is the bit of the array vtkGhostType that blanks a point, and every cell that touches it.
	hiddenPoint = 2
	vertexCell  = 1
)

// series is ParaView's index of the files of an animation.
type series struct {
	Version string  `json:"file-series-version"`
	Files   []frame `json:"files"`
}

type frame struct {
	Name string  `json:"name"`
	Time float64 `json:"time"`
}

// A vtkWriter writes to a buffer of drafts, which reports any error when it is flushed.
type vtkWriter struct{ io.Writer }

func (w vtkWriter) printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func (w vtkWriter) bytes(data []byte) { _, _ = w.Write(data) }

func (w vtkWriter) header(title, dataset string) {
	w.printf("# vtk DataFile Version 4.2\n%.200s\nBINARY\nDATASET %s\n", title, dataset)
}

func (j *Job) saveVTKGrid(d *drafts, name string, s scene) error {
	if err := d.spool.fill(j, s.Grid, binary.BigEndian); err != nil {
		return err
	}
	if s.time == none {
		return d.write(name, func(w io.Writer) error { return j.writeFrame(vtkWriter{w}, &d.spool, s, 0) })
	}
	index, extension := series{Version: "1.0"}, filepath.Ext(name)
	for i, time := range s.nodes[s.time] {
		f := frame{fmt.Sprintf("%s_%04d%s", strings.TrimSuffix(name, extension), i, extension), time}
		if err := d.write(f.Name, func(w io.Writer) error { return j.writeFrame(vtkWriter{w}, &d.spool, s, i) }); err != nil {
			return err
		}
		index.Files = append(index.Files, f)
	}
	return d.write(name+".series", func(w io.Writer) error { return json.NewEncoder(w).Encode(index) })
}

// writeFrame writes the scene at one of its times.
func (j *Job) writeFrame(w vtkWriter, values *spool, s scene, number int) error {
	nodes := [3][]float64{{0}, {0}, {0}}
	for dimension, axis := range s.along {
		if axis != none {
			nodes[dimension] = s.nodes[axis]
		}
	}
	w.header(title(j.model.Axes, s.along), "RECTILINEAR_GRID")
	w.printf("DIMENSIONS %d %d %d\n", len(nodes[0]), len(nodes[1]), len(nodes[2]))
	for dimension := range nodes {
		w.printf("%c_COORDINATES %d double\n", 'X'+dimension, len(nodes[dimension]))
		w.bytes(append(appendFloats(nil, binary.BigEndian, nodes[dimension]...), '\n'))
	}
	rows := len(nodes[0]) * len(nodes[1]) * len(nodes[2])
	return w.pointData(values, number*rows, rows, j.Blank && j.Outside > 0)
}

// saveVTKList writes a vertex for each point. One that lacks a coordinate keeps its row, but has no vertex to be drawn.
func (j *Job) saveVTKList(d *drafts, name string, list List) error {
	if err := d.spool.fill(j, list, binary.BigEndian); err != nil {
		return err
	}
	var space, others []int
	for i, axis := range j.model.Axes {
		if axis.Space {
			space = append(space, i)
		} else {
			others = append(others, i)
		}
	}
	if len(space) < 2 { // On a line, points of different times would hide each other.
		space = append(space, others...)
	}
	along := place(j.model.Axes, space)
	return d.write(name, func(out io.Writer) error {
		w := vtkWriter{out}
		w.header(title(j.model.Axes, along), "UNSTRUCTURED_GRID")
		w.printf("POINTS %d double\n", list.Len())
		var cells, position []byte
		point, vertices := make([]float64, len(list)), 0
		for row := range list.Len() {
			if list.at(row, point); slices.ContainsFunc(point, math.IsNaN) {
				clear(point)
			} else {
				cells, vertices = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(cells, 1), uint32(row)), vertices+1
			}
			var xyz [3]float64
			for dimension, axis := range along {
				if axis != none {
					xyz[dimension] = point[axis]
				}
			}
			position = appendFloats(position[:0], binary.BigEndian, xyz[:]...)
			w.bytes(position)
		}
		w.printf("\nCELLS %d %d\n", vertices, 2*vertices)
		w.bytes(cells)
		w.printf("\nCELL_TYPES %d\n", vertices)
		w.bytes(append(slices.Repeat([]byte{0, 0, 0, vertexCell}, vertices), '\n'))
		return w.pointData(&d.spool, 0, list.Len(), false)
	})
}

// pointData writes the arrays as one FIELD, since VTK's reader by default keeps only the first of several SCALARS.
func (w vtkWriter) pointData(values *spool, from, rows int, blanked bool) error {
	arrays := len(values.names)
	if blanked {
		arrays++
	}
	w.printf("POINT_DATA %d\nFIELD FieldData %d\n", rows, arrays)
	for i := range arrays {
		if i < len(values.names) {
			w.printf("%s 1 %d double\n", arrayName(values.names[i]), rows)
		} else {
			w.printf("vtkGhostType 1 %d unsigned_char\n", rows)
		}
		if err := values.copy(w, i, from, rows); err != nil {
			return err
		}
		w.printf("\n")
	}
	return nil
}

// arrayName makes a name one word of ASCII, in the escapes that VTK decodes, and short enough for its buffer.
func arrayName(name string) string {
	const longest = 250
	var word []byte
	for _, c := range []byte(name) {
		switch {
		case len(word) >= longest:
		case c <= ' ' || c > '~' || c == '%' || c == '"':
			word = fmt.Appendf(word, "%%%02X", c)
		default:
			word = append(word, c)
		}
	}
	return string(word)
}
