package nn

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jetpinn/jetpinn/internal/safefile"
)

const (
	// FormatVersion is the version of the model files that this package writes, and the newest that it reads.
	FormatVersion = 1
	// MaxFileBytes is the size of the largest model file.
	MaxFileBytes = 1 << 30

	formatName = "jetpinn"
)

// metadata is the file's "__metadata__". docs/models.md describes the format.
type metadata struct {
	Format  string `json:"format"`
	Version string `json:"version"`
	Model   string `json:"model"`  // a storedModel, as JSON
	Digest  string `json:"sha256"` // of Model, then the tensors' bytes
}

// Save writes the model as a safetensors file. A reader sees the old file or the whole new one.
func (m *Model) Save(path string) error {
	file, err := m.Encode()
	if err != nil {
		return err
	}
	return safefile.Write(path, file)
}

// Load reads a model file.
func Load(path string) (*Model, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // a pipe or a device has no size to check
		return nil, fmt.Errorf("%s is not a regular file, so it is not a model", path)
	case info.Size() > MaxFileBytes:
		return nil, fmt.Errorf("%s is larger than %d bytes, the limit for a model", path, MaxFileBytes)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err = file.Stat(); err != nil { // Save may have replaced it since
		return nil, err
	}
	m, err := read(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Encode returns the bytes of the model's file. It refuses a model that Decode could not read back.
func (m *Model) Encode() ([]byte, error) {
	file, err := m.encode()
	if err != nil {
		return nil, fmt.Errorf("cannot write the model: %w", err)
	}
	return file, nil
}

func (m *Model) encode() ([]byte, error) {
	if err := m.validate(); err != nil {
		return nil, err
	}
	for _, window := range slices.Concat(m.Members...) {
		if len(window.Weights) != window.Size() {
			return nil, fmt.Errorf("a window has %d weights, and its graph needs %d", len(window.Weights), window.Size())
		}
	}
	stored := m.store()
	if _, err := stored.restore(); err != nil {
		return nil, err
	}
	description, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	header, body := packTensors(m.tensors())
	sum, err := digest(string(description), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	header[metadataKey] = metadata{formatName, strconv.Itoa(FormatVersion), string(description), sum}
	return joinSafetensors(header, body)
}

// GobEncode is Encode, so that a model can travel between processes.
func (m *Model) GobEncode() ([]byte, error) { return m.Encode() }

// GobDecode undoes GobEncode.
func (m *Model) GobDecode(file []byte) error {
	decoded, err := Decode(file)
	if err == nil {
		*m = *decoded
	}
	return err
}

// Decode reads a model from the bytes of its file, such as go:embed gives.
func Decode(file []byte) (*Model, error) { return read(bytes.NewReader(file), int64(len(file))) }

func read(file io.ReaderAt, size int64) (*Model, error) {
	m, err := decode(io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, fmt.Errorf("cannot read the model: %w", err)
	}
	return m, nil
}

// decode goes through the weights twice, so that a damaged file is never held in memory.
func decode(file *io.SectionReader) (*Model, error) {
	header, body, err := splitSafetensors(file)
	if err != nil {
		return nil, err
	}
	var meta metadata
	if json.Unmarshal(header[metadataKey], &meta) != nil || meta.Format != formatName {
		return nil, errors.New("this safetensors file is not a jetpinn model")
	}
	if version, err := strconv.Atoi(meta.Version); err != nil || version < 1 {
		return nil, fmt.Errorf("it is damaged: its format version is %.20q", meta.Version)
	} else if version > FormatVersion {
		return nil, fmt.Errorf("it has format version %d, and this jetpinn reads up to %d: upgrade jetpinn", version, FormatVersion)
	}
	m, invalid := readDescription(meta.Model)
	if invalid == nil && m.weightBytes() != body.Size() {
		return nil, fmt.Errorf("it is cut short or damaged: it describes %d bytes of weights, but holds %d", m.weightBytes(), body.Size())
	}
	switch sum, err := digest(meta.Model, body); {
	case err != nil:
		return nil, err
	case sum != meta.Digest:
		return nil, errors.New("it is cut short or damaged: its checksum does not match")
	case invalid != nil:
		return nil, fmt.Errorf("its description is not valid: %w", invalid)
	}
	for _, member := range m.Members {
		for i := range member {
			member[i].Weights = make([]float64, member[i].Size())
		}
	}
	return m, unpackTensors(m.tensors(), header, bufio.NewReader(io.NewSectionReader(body, 0, body.Size())))
}

func (m *Model) weightBytes() (size int64) {
	for _, member := range m.Members {
		for i := range member {
			size += int64(member[i].Size()) * float64Bytes
		}
	}
	return size
}

func digest(description string, body io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, io.MultiReader(strings.NewReader(description), body))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// tensors returns named views of all the weights.
func (m *Model) tensors() []tensor {
	var tensors []tensor
	for i, member := range m.Members {
		for j, window := range member {
			prefix, weights := fmt.Sprintf("member%d.window%d.", i, j), window.Weights
			for k, network := range window.Networks {
				for layer, s := range network.Shapes() {
					if name := fmt.Sprintf("%snetwork%d.layer%d.", prefix, k, layer); s.Sources > 0 {
						tensors = append(tensors,
							tensor{name + "weight", []int{s.Width, s.Sources}, weights[s.Weights:s.Biases]},
							tensor{name + "bias", []int{s.Width}, weights[s.Biases:s.End()]})
					}
				}
				weights = weights[network.Size():]
			}
			if len(weights) > 0 {
				tensors = append(tensors, tensor{prefix + "parameters", []int{len(weights)}, weights})
			}
		}
	}
	return tensors
}
