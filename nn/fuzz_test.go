package nn

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// sealed returns a file with that description and, if it is valid and small, the tensors and checksum that it calls for.
func sealed(description string) []byte {
	const mostWeights = 100_000
	m, size := &Model{}, 0
	if described, err := readDescription(description); err == nil {
		m = described
	}
	for _, member := range m.Members {
		for i := range member {
			if size += member[i].Size(); size > mostWeights {
				return nil
			}
			member[i].Weights = uniform(seeded(1), member[i].Size())
		}
	}
	header, body := packTensors(m.tensors())
	header[metadataKey] = metadata{Format: formatName, Version: "1"}
	return rewritten(must(joinSafetensors(header, body)), func(string) string { return description })
}

// exercise reads a file and uses all that it offers. It reports whether the file was a model.
func exercise(t *testing.T, file []byte) bool {
	m, err := Decode(file)
	if err != nil {
		return false
	}
	for _, name := range m.Unknowns {
		if _, ok := m.Unknown(name); !ok {
			t.Errorf("the unknown %s has no value", name)
		}
	}
	p, err := NewSpreadPredictor[float64](m)
	if err != nil && !errors.Is(err, errEffort) && !errors.Is(err, errMemory) {
		t.Fatalf("a model that was read cannot predict: %v", err)
	}
	slope, _ := NewPredictor[float32](m, "d("+m.Fields[0]+", "+m.Axes[0].Name+")")
	if p != nil {
		predict(p, uniform(seeded(2), 5*p.Inputs()))
	}
	if slope != nil {
		predict(slope, make([]float32, slope.Inputs()))
	}
	return true
}

// FuzzDecode takes its input both as a file and as a description, which the checksum would otherwise shield.
func FuzzDecode(f *testing.F) {
	m := testModel()
	f.Add(must(json.Marshal(m.store())))
	m.Members = [][]Window{m.Members[0][:1]}
	f.Add(must(json.Marshal(m.store())))
	f.Add(must(lineModel(1, 2).Encode()))
	f.Add(must(json.Marshal(lineModel(1, 2).store())))
	f.Fuzz(func(t *testing.T, input []byte) {
		exercise(t, input)
		exercise(t, sealed(string(input)))
	})
}

// TestChangedDescriptions swaps a few of a description's words and numbers, which leaves it JSON more often than changing bytes does.
func TestChangedDescriptions(t *testing.T) {
	m, rounds := testModel(), 1500
	if m.Members = m.Members[:1]; testing.Short() {
		rounds = 100
	}
	tokens := regexp.MustCompile(`[\w.]+|.`).FindAllString(string(must(json.Marshal(m.store()))), -1)
	others := strings.Fields(`0 1 2 -1 33 4096 1e308 1e-320 null t x k w psi p nu nx u_x sin bar(x) mean(x) psi_xxyy 1/k log(k) 0*x swish (k-k) if(x<0,p,1/0^t)`)
	random, read := seeded(7), 0
	for range rounds {
		changed := slices.Clone(tokens)
		for swaps := 1 + random.IntN(2); swaps > 0; {
			if i := random.IntN(len(changed)); inName(rune(changed[i][0])) {
				changed[i], swaps = others[random.IntN(len(others))], swaps-1
			}
		}
		if exercise(t, sealed(strings.Join(changed, ""))) {
			read++
		}
	}
	if read < rounds/20 || read > rounds/2 {
		t.Errorf("%d of %d changed descriptions were read", read, rounds)
	}
}
