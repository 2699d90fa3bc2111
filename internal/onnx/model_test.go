package onnx

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

func TestFileHoldsEachMatrixOnceAndIsRepeatable(t *testing.T) {
	s := flow("", 2, 2, "lap(u)", "v")
	file := must(Encode(s.model, Options{Expressions: s.expressions}))
	if !bytes.Equal(file, must(Encode(s.model, Options{Expressions: s.expressions}))) {
		t.Error("two exports differ")
	}
	for _, window := range slices.Concat(s.model.Members...) {
		matrix := newGraph(typeDouble).array(window.Weights[:20], 5, 4).constant
		if n := bytes.Count(file, matrix); n != 1 {
			t.Errorf("a first layer's matrix is in the file %d times", n)
		}
	}
}

func TestRefusals(t *testing.T) {
	m := flow("", 1, 1).model
	for text, cause := range map[string]string{"psi": "unknown name", "dn(u)": "no normal", "u_xxxx": "beyond order 4"} {
		if _, err := Encode(m, Options{Expressions: []string{text}}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives the error %v, want %q", text, err, cause)
		}
	}
	if testing.Short() {
		return
	}
	nested := diff.Coordinate("x")
	for range 1000 {
		nested = diff.Apply(kernels.OpErf, nested)
	}
	m.Members[0][0].Outputs[diff.Field("u")] = nested
	if _, err := Encode(m, Options{}); !errors.Is(err, tooLarge{}) {
		t.Errorf("a huge graph gives the error %v", err)
	}
}
