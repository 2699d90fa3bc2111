// Package bench times training and prediction on fixed workloads, through the code that run and predict use.
//
// The workloads are ordinary problems, with the networks, precisions, points and equations of the scripts in bench/peers.
package bench

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/cases"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

//go:embed problems
var problems embed.FS

// A Workload is a problem, and the part of solving it that is timed.
type Workload struct {
	Name string

	load      func(name string, overrides ...string) (*problem.Problem, error)
	problem   string
	overrides []string
	measure   func(*meter, Workload, *Result) error
	// fields are those that a prediction asks for. The default is all.
	fields []string
	// alone marks work that ranks do not share.
	alone bool
}

var (
	adam   = []string{"train.optimizer=adam", "train.batch=6400"}
	lm     = []string{"train.optimizer=lm", "train.square_root=false"}
	resnet = []string{"network.kind=residual", "network.paths=[1, 4, 16]", "network.hidden=[20, 20, 20]"}
)

// Workloads lists them all.
var Workloads = []Workload{
	{Name: "poisson", load: cases.Load, problem: "poisson-paper", measure: (*meter).step},
	{Name: "kovasznay", load: cases.Load, problem: "kovasznay-paper", measure: (*meter).step},
	{Name: "burgers", load: loadOwn, problem: "burgers", measure: (*meter).step},
	{Name: "cylinder-mlp", load: loadOwn, problem: "cylinder-mlp", measure: (*meter).step},
	{Name: "cylinder-fpde", load: loadOwn, problem: "cylinder-fpde", measure: (*meter).step},
	{Name: "cylinder-resnet", load: loadOwn, problem: "cylinder-fpde", overrides: resnet, measure: (*meter).step},
	{Name: "adam-cylinder-mlp", load: loadOwn, problem: "cylinder-mlp", overrides: adam, measure: (*meter).iteration},
	{Name: "lm-poisson", load: cases.Load, problem: "poisson-paper", overrides: lm, measure: (*meter).iteration},
	{Name: "lm-kovasznay", load: cases.Load, problem: "kovasznay-paper", overrides: lm, measure: (*meter).iteration},
	{Name: "predict-cylinder-mlp", load: loadOwn, problem: "cylinder-mlp", measure: prediction[float32], alone: true},
	{Name: "predict-kovasznay", load: cases.Load, problem: "kovasznay-paper", measure: prediction[float64], fields: []string{"u", "v"}, alone: true},
}

// Find returns the workload of that name.
func Find(name string) (Workload, error) {
	var names []string
	for _, w := range Workloads {
		names = append(names, w.Name)
	}
	if i := slices.Index(names, name); i >= 0 {
		return Workloads[i], nil
	}
	return Workload{}, fmt.Errorf("no workload is called %q; they are %s", name, strings.Join(names, ", "))
}

func loadOwn(name string, overrides ...string) (*problem.Problem, error) {
	text, err := problems.ReadFile("problems/" + name + ".toml")
	if err != nil {
		return nil, err
	}
	return problem.Parse(name+".toml", text, problems, overrides...)
}

// start returns the workload before its first step, and the precision that it trains in.
func (w Workload) start(ranks cluster.Cluster, threads int) (b *solvers.Bench, precision string, err error) {
	p, err := w.load(w.problem, w.overrides...)
	if err != nil {
		return nil, "", err
	}
	if precision = p.Train.Precision; precision == "" {
		precision = "float64"
	}
	b, err = solvers.NewBench(context.Background(), p, solvers.Options{Threads: threads, Cluster: ranks})
	return b, precision, err
}

// State is a workload's first weights and points, with its loss and gradient there, for another program to check.
type State struct {
	// Weights has, for each layer, a row for each unit and then the biases.
	Weights []float64 `json:"weights"`
	// Points has a column for each coordinate of each term.
	Points   [][][]float64 `json:"points"`
	Loss     float64       `json:"loss"`
	Gradient []float64     `json:"gradient"`
}

// State evaluates the workload once.
func (w Workload) State(ranks cluster.Cluster, threads int) (*State, error) {
	b, _, err := w.start(ranks, threads)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	s := &State{Weights: weightsOf(b), Points: b.Points()}
	s.Gradient = make([]float64, len(s.Weights))
	s.Loss = b.Gradient(s.Gradient)
	return s, nil
}

func weightsOf(b *solvers.Bench) []float64 { return b.Model().Members[0][0].Weights }
