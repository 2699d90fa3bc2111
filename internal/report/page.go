package report

import (
	"bytes"
	"embed"
	"html/template"
	"math"
	"os"

	"github.com/jetpinn/jetpinn/solvers"
)

//go:embed *.html
var templates embed.FS

func writePage(path string, result *solvers.Result, sections []*section) error {
	page := template.Must(template.New("page.html").Funcs(template.FuncMap{
		"number": number, "percent": percent, "ratio": func(a, b float64) float64 { return a / b },
		"share": func(term solvers.Term) float64 { return lossShare(result.Terms, term) },
	}).ParseFS(templates, "page.html", "shared.html"))
	var text bytes.Buffer
	err := page.Execute(&text, struct {
		*solvers.Result
		Sections []*section
	}{result, sections})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}

func percent(share float64) string {
	if !drawable(share) {
		return "–"
	}
	return number(3, 100*share) + "\u00a0%"
}

// lossShare returns a term's part of the loss, to a thousandth.
func lossShare(terms []solvers.Term, term solvers.Term) float64 {
	loss := func(t solvers.Term) float64 { return t.Weight * (t.RMS / t.Scale) * (t.RMS / t.Scale) }
	total := 0.0
	for _, t := range terms {
		total += loss(t)
	}
	if share := loss(term) / total; drawable(share) {
		return math.Round(1000*share) / 1000
	}
	return 0
}
