package cli

import (
	"os"
	"path/filepath"

	"github.com/jetpinn/jetpinn/internal/onnx"
	"github.com/jetpinn/jetpinn/internal/safefile"
	"github.com/jetpinn/jetpinn/nn"
)

type exportCommand struct {
	Model string `arg:"" help:"A model.safetensors that \"jetpinn run\" wrote."`

	ONNX    string         `name:"onnx" required:"" placeholder:"FILE" help:"The file to write."`
	Eval    expressionList `placeholder:"EXPR" help:"An expression to give instead of the fields. It may hold derivatives. May be repeated."`
	Float32 bool           `name:"float32" help:"Use single precision, which more runtimes have (default: double)."`
}

func (*exportCommand) Help() string {
	return `The input has a row for each point and a column for each coordinate. There is an output for each field,
in the problem's units, and for an ensemble one more for its spread.

Examples:

	jetpinn export results/poisson/model.safetensors --onnx poisson.onnx
	jetpinn export flow/model.safetensors --onnx flow.onnx --float32 --eval p --eval 'v_x - u_y'`
}

func (c *exportCommand) Run(p *process) error {
	if c.ONNX == "" || os.IsPathSeparator(c.ONNX[len(c.ONNX)-1]) {
		return inputErrorf("--onnx needs the name of a file")
	}
	model, err := nn.Load(c.Model)
	if err != nil {
		return inputError{err}
	}
	// Another run's model would be as much of a loss.
	if _, err := nn.Load(c.ONNX); err == nil {
		return inputErrorf("--onnx: %s is a trained model, which export never replaces", c.ONNX)
	}
	if err := checkPlainFile("--onnx", c.ONNX); err != nil {
		return err
	}
	if _, err := os.Stat(c.ONNX); err == nil && filepath.Ext(c.ONNX) != ".onnx" {
		return inputErrorf("--onnx: %s exists, and export never replaces a file whose name does not end in .onnx", c.ONNX)
	}
	file, err := onnx.Encode(model, onnx.Options{Expressions: c.Eval, Float32: c.Float32})
	if err != nil {
		return c.Eval.refusal(c.Model, err)
	}
	if err := os.MkdirAll(filepath.Dir(c.ONNX), 0o777); err != nil {
		return err
	}
	if err := safefile.Write(c.ONNX, file); err != nil {
		return err
	}
	p.note("wrote %s", c.ONNX)
	return nil
}
