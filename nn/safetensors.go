package nn

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// A safetensors file is the length of a JSON header as 8 little-endian bytes, the header, and the tensors' bytes.
// The header maps each tensor's name to its type, shape and byte range, and "__metadata__" to a map of strings.

const (
	metadataKey    = "__metadata__"
	lengthBytes    = 8
	float64Bytes   = 8
	maxHeaderBytes = 16 << 20
	valuesAtATime  = 4096
)

type tensorEntry struct {
	Dtype   string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// tensor is a named stretch of float64 values.
type tensor struct {
	name   string
	shape  []int
	values []float64
}

// packTensors returns the header entries and the bytes of the tensors.
func packTensors(tensors []tensor) (header map[string]any, body []byte) {
	header = map[string]any{}
	for _, t := range tensors {
		start := len(body)
		for _, value := range t.values {
			body = binary.LittleEndian.AppendUint64(body, math.Float64bits(value))
		}
		header[t.name] = tensorEntry{"F64", t.shape, [2]int64{int64(start), int64(len(body))}}
	}
	return header, body
}

func joinSafetensors(header map[string]any, body []byte) ([]byte, error) {
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	for len(text)%float64Bytes != 0 {
		text = append(text, ' ') // so that the tensors are aligned
	}
	if len(text) > maxHeaderBytes || lengthBytes+len(text)+len(body) > MaxFileBytes {
		return nil, fmt.Errorf("it needs a header of %d bytes and %d of weights; the limits are %d, and %d in all",
			len(text), len(body), maxHeaderBytes, MaxFileBytes)
	}
	if err := checkItems(text); err != nil {
		return nil, err
	}
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, body), nil
}

// splitSafetensors reads the header, and nothing of the body.
func splitSafetensors(file *io.SectionReader) (header map[string]json.RawMessage, body *io.SectionReader, err error) {
	var start [lengthBytes + 1]byte
	if _, err := file.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	if start[lengthBytes] != '{' {
		return nil, nil, errors.New("it is not a safetensors file")
	}
	length := binary.LittleEndian.Uint64(start[:])
	if length > uint64(file.Size()-lengthBytes) {
		return nil, nil, errors.New("it is cut short or damaged: its header does not fit")
	}
	if length > maxHeaderBytes || file.Size() > MaxFileBytes {
		return nil, nil, fmt.Errorf("it is too large: the limits are %d bytes of header, and %d in all", maxHeaderBytes, MaxFileBytes)
	}
	text, end := make([]byte, length), lengthBytes+int64(length)
	if _, err := file.ReadAt(text, lengthBytes); err != nil {
		return nil, nil, err
	}
	if err := checkItems(text); err != nil {
		return nil, nil, err
	}
	if err := json.Unmarshal(text, &header); err != nil {
		return nil, nil, fmt.Errorf("its header is damaged: %w", err)
	}
	return header, io.NewSectionReader(file, end, file.Size()-end), nil
}

// unpackTensors fills the tensors from a body of just their size. The header must say that they lie
// as packTensors lays them, since the checksum does not cover its entries.
func unpackTensors(tensors []tensor, header map[string]json.RawMessage, body io.Reader) error {
	start := 0
	for _, t := range tensors {
		end := start + len(t.values)*float64Bytes
		var entry tensorEntry
		if json.Unmarshal(header[t.name], &entry) != nil ||
			entry.Dtype != "F64" || !slices.Equal(entry.Shape, t.shape) || entry.Offsets != [2]int64{int64(start), int64(end)} {
			return fmt.Errorf("it is damaged: it lacks the F64 tensor %s of shape %v at byte %d", t.name, t.shape, start)
		}
		for values := range slices.Chunk(t.values, valuesAtATime) {
			if err := binary.Read(body, binary.LittleEndian, values); err != nil {
				return err
			}
		}
		start = end
	}
	return nil
}
