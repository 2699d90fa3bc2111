package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/jetpinn/jetpinn/kernels"
)

type infoCommand struct {
	JSON bool `help:"Print one JSON object."`
}

type info struct {
	Version   string   `json:"version"`
	Go        string   `json:"go"`
	Platform  string   `json:"platform"`
	ISA       string   `json:"isa"`
	Supported []string `json:"supported"`
	Threads   int      `json:"threads"`
}

func (c *infoCommand) Run(p *process) error {
	i := info{
		Version: version(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		ISA: kernels.Active().String(), Threads: runtime.GOMAXPROCS(0),
	}
	for _, isa := range kernels.Supported() {
		i.Supported = append(i.Supported, isa.String())
	}
	if c.JSON {
		return writeJSON(p.stdout, i)
	}
	var page page
	page.table(
		fmt.Sprintf("Version\t%s (%s, %s)", i.Version, i.Go, i.Platform),
		fmt.Sprintf("Instruction set\t%s (JETPINN_ISA chooses among %s)", i.ISA, strings.Join(i.Supported, ", ")),
		fmt.Sprintf("Threads\t%d", i.Threads),
	)
	_, err := page.WriteTo(p.stdout)
	return err
}

// version is the module's, as the go command recorded it from a tag or a commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
