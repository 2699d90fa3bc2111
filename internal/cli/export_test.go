package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/internal/onnx"
	"github.com/jetpinn/jetpinn/nn"
)

func TestExport(t *testing.T) {
	file := read(t, "../../nn/testdata/version1.safetensors")
	workIn(t, map[string]string{
		modelFile: file, "other.safetensors": file, "cut.safetensors": file[:len(file)-8], "plain": "",
		"newer.safetensors": strings.Replace(file, `"version":"1"`, `"version":"2"`, 1),
	})
	model, err := nn.Load(modelFile)
	must(t, err)
	for flags, options := range map[string]onnx.Options{"": {}, "--float32 --eval -u_x --eval p": {Expressions: []string{"-u_x", "p"}, Float32: true}} {
		want, err := onnx.Encode(model, options)
		must(t, err)
		stdout, stderr := jetpinn(t, ExitOK, strings.Fields("export model.safetensors --onnx new/m.onnx "+flags)...)
		if wantText(t, stderr, "m.onnx"); stdout != "" || read(t, "new/m.onnx") != string(want) {
			t.Errorf("with %q, it printed %q or wrote another file", flags, stdout)
		}
		wantEntries(t, "new", "m.onnx")
	}

	for line, want := range map[string]string{
		"model.safetensors":                                 "--onnx",
		"model.safetensors --onnx=":                         "name of a file",
		"model.safetensors --onnx folder/":                  "name of a file",
		"model.safetensors --onnx new":                      "not a plain file",
		"model.safetensors --onnx new/../model.safetensors": "never replaces",
		"model.safetensors --onnx other.safetensors":        "never replaces",
		"model.safetensors --onnx m.onnx --eval w":          "--eval",
		"absent.safetensors --onnx m.onnx":                  "absent.safetensors",
		"cut.safetensors --onnx m.onnx":                     "cut short",
		"newer.safetensors --onnx m.onnx":                   "upgrade jetpinn",
	} {
		_, stderr := jetpinn(t, ExitBadInput, strings.Fields("export "+line)...)
		wantText(t, stderr, want)
	}
	jetpinn(t, ExitFailed, "export", modelFile, "--onnx", "plain/m.onnx")
	if _, err := os.Stat("m.onnx"); err == nil || read(t, modelFile) != file {
		t.Error("a refused export wrote a file")
	}
}
