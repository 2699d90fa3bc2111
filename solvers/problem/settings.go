package problem

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
)

// Limits on settings, far above real use.
const (
	MaxWidth         = 4096
	MaxLayers        = 256
	MaxPoints        = 20_000_000
	MaxStencilPoints = 4096
)

// Network describes a network. The solver chooses whatever is left at zero.
type Network struct {
	// Kind is "mlp" (the default), "residual" or "multihead".
	Kind string `toml:"kind"`
	// Hidden gives the widths of the hidden layers: of one block if residual, of the trunk if multihead.
	Hidden []int `toml:"hidden"`
	// Activation is "sin", "tanh", "swish" or "sigmoid". The default is sin in the first layer, and tanh after it.
	Activation string `toml:"activation"`
	// Paths gives the number of blocks in each path of a residual network. The default is 1, 4 and 16.
	Paths []int `toml:"paths"`
	// Heads gives the fields of each head of a multihead network. The default is a head for each field.
	Heads [][]string `toml:"heads"`
	// HeadHidden gives the widths of each head's hidden layers. The default is Hidden.
	HeadHidden []int `toml:"head_hidden"`
	// Init is "spread" (the default), which spreads the first layer's units over the domain, or "xavier".
	Init string `toml:"init"`
	// Features are expressions of the coordinates, of size about 1, that the network gets as further inputs.
	Features []string `toml:"features"`
	// Cycle says that the fields repeat in time, with a period that is to be found from the data.
	Cycle bool `toml:"cycle"`
	// Fields lists the fields of one of several networks. The main network has the rest.
	Fields []string `toml:"fields"`
}

// Stage describes one optimiser's part of a run. The solver chooses whatever is left at zero.
type Stage struct {
	// Optimizer is "auto" (the default), "lm", "bfgs", "ssbroyden", "lbfgs", "adam" or "soap".
	Optimizer string `toml:"optimizer"`
	// Precision is "float64" or "float32".
	Precision string `toml:"precision"`
	// Iterations is the most steps to take.
	Iterations int `toml:"iterations"`
	// Points is the number of points for each place with equations.
	Points int `toml:"points"`
	// BoundaryPoints is the number of points that the conditions share.
	BoundaryPoints int `toml:"boundary_points"`
	// Batch is the number of fresh equation points in each step of Adam or SOAP.
	Batch int `toml:"batch"`
	// DataBatch is the number of rows of each data set in such a step.
	DataBatch int `toml:"data_batch"`
	// LearningRate is their highest rate.
	LearningRate float64 `toml:"learning_rate"`
	// Schedule is how that rate falls: "cosine" (the default), "exponential" or "constant".
	Schedule string `toml:"schedule"`
	// SquareRoot makes a quasi-Newton method minimise the square root of the loss.
	SquareRoot bool `toml:"square_root"`
	// Restarts is how often a quasi-Newton method, after a failed line search, takes a few tiny gradient steps and starts afresh.
	Restarts int `toml:"restarts"`
}

// Train describes a run. Its own Stage is the only one, or else holds the defaults of Stages.
type Train struct {
	Stage
	Stages []Stage `toml:"stages"`
	// Seed fixes the initial weights, the points, and the sampling and noise of data.
	Seed uint64 `toml:"seed"`
	// Scaling is "auto" (the default), or "none" to train in the units given, with unit weights.
	Scaling string `toml:"scaling"`
	// Sampling is "even" (the default) for low-discrepancy points, or "random".
	Sampling string `toml:"sampling"`
	// EquationsAt is "domain" (the default), "data" to impose equations at the observed points only, or the name of one data set.
	EquationsAt string `toml:"equations_at"`
	// Validation is the share of each data set that is held out to choose the weights on. Nil leaves it to the solver.
	Validation *float64 `toml:"validation"`
	// Tolerance ends the run once the square root of the validation loss is below it.
	Tolerance float64 `toml:"tolerance"`
	// Effort is the most work to do when no time is set, in units of 80 GFLOP: about a second of one recent core.
	Effort float64 `toml:"effort"`
	// Balance is "auto" (the default), "fixed" to keep the weights that a run starts with, or "equal" to weigh every scaled term alike.
	Balance string `toml:"balance"`
	// Windows is the number of equal stretches of time that an initial-value problem is solved in, one after another.
	// By default their lengths are found by trial.
	Windows int `toml:"windows"`
	// CornerWeight, from 0 to 1, weighs a further term: the equations and conditions at the corners of the conditions' places.
	CornerWeight float64 `toml:"corner_weight"`
	// LagrangianStep, unless it is 0, repeats the stages LagrangianRounds times, 5 by default. After each round,
	// the factor on the conditions' weights gains the step times their loss.
	LagrangianStep   float64 `toml:"lagrangian_step"`
	LagrangianRounds int     `toml:"lagrangian_rounds"`
	// Ensemble is the number of members, each trained from weights and points of its own. The default is 1.
	Ensemble int `toml:"ensemble"`
	// SpreadRounds is how often an ensemble's members go on with more points where they disagree. The default is never.
	SpreadRounds int `toml:"spread_rounds"`
}

// Filter describes the stencil that equations are averaged over.
type Filter struct {
	// Kind is "gaussian", "box", "lowpass" or "none". It defaults to "gaussian" if there is a spacing.
	Kind string `toml:"kind"`
	// Spacing gives the distance between stencil points along each coordinate that the stencil spans.
	Spacing map[string]float64 `toml:"spacing"`
	// Auto lists coordinates whose spacing is chosen on held-out data, with no filter among the candidates.
	// In a file that is spacing = { x = "auto" }, or spacing = "auto" for AllOfSpace.
	Auto []string
	// Points is the odd number of points along each of those. The default is 5.
	Points int `toml:"points"`
	// Width is the Gaussian's standard deviation, in spacings. The default is 1.
	Width float64 `toml:"width"`
	// Walls is "shrink" (the default) to keep stencils inside the domain, or "cross" to let them leave it.
	Walls string `toml:"walls"`
}

// AllOfSpace stands for every coordinate of space, if it is alone in Filter.Auto.
const AllOfSpace = "*"

// Active reports whether equations are filtered.
func (f Filter) Active() bool { return f.Kind != "none" && len(f.Spacing) > 0 }

// fault is a mistake in a setting. Its key is relative to the table that was validated.
type fault struct{ key, cause string }

func firstFault(faults ...*fault) *fault {
	for _, f := range faults {
		if f != nil {
			return f
		}
	}
	return nil
}

func unless(ok bool, key, format string, args ...any) *fault {
	if ok {
		return nil
	}
	return &fault{key, fmt.Sprintf(format, args...)}
}

func oneOf(key, value string, choices ...string) *fault {
	return unless(value == "" || slices.Contains(choices, value), key,
		"%s %q is not one of %s%s", key, value, strings.Join(choices, ", "), diff.Suggestion(value, choices))
}

func within[T int | float64](key string, value, low, high T) *fault {
	return unless(low <= value && value <= high, key, "%s is %v, but must be from %v to %v", key, value, low, high)
}

func allWithin(key string, values []int, high int) *fault {
	ok := len(values) <= MaxLayers && !slices.ContainsFunc(values, func(v int) bool { return v < 1 || v > high })
	return unless(ok, key, "%s takes at most %d numbers, each from 1 to %d", key, MaxLayers, high)
}

// validate checks a network that gives the fields listed.
func (n Network) validate(fields []string) *fault {
	blocks := 0
	for _, path := range n.Paths {
		blocks += path
	}
	headed := slices.Sorted(slices.Values(slices.Concat(n.Heads...)))
	return firstFault(
		oneOf("kind", n.Kind, "mlp", "residual", "multihead"),
		oneOf("activation", n.Activation, "sin", "tanh", "swish", "sigmoid"),
		oneOf("init", n.Init, "spread", "xavier"),
		allWithin("hidden", n.Hidden, MaxWidth),
		unless(n.Hidden == nil || len(n.Hidden) > 0, "hidden", "a network needs at least one hidden layer"),
		allWithin("head_hidden", n.HeadHidden, MaxWidth),
		allWithin("paths", n.Paths, MaxLayers),
		unless(blocks*len(n.Hidden) <= MaxLayers, "paths", "the paths have more than %d layers in all", MaxLayers),
		unless(n.Heads == nil || slices.Equal(headed, slices.Sorted(slices.Values(fields))) &&
			!slices.ContainsFunc(n.Heads, func(head []string) bool { return len(head) == 0 }),
			"heads", "the heads must share out the network's fields, each once: %s", strings.Join(fields, ", ")),
	)
}

func (s Stage) validate() *fault {
	return firstFault(
		oneOf("optimizer", s.Optimizer, "auto", "lm", "bfgs", "ssbroyden", "lbfgs", "adam", "soap"),
		oneOf("precision", s.Precision, "float64", "float32"),
		oneOf("schedule", s.Schedule, "cosine", "exponential", "constant"),
		within("iterations", s.Iterations, 0, math.MaxInt32),
		within("points", s.Points, 0, MaxPoints),
		within("boundary_points", s.BoundaryPoints, 0, MaxPoints),
		within("batch", s.Batch, 0, MaxPoints),
		within("data_batch", s.DataBatch, 0, MaxPoints),
		within("learning_rate", s.LearningRate, 0, 10),
		within("restarts", s.Restarts, 0, math.MaxInt32),
	)
}

// validate checks the settings of a problem with the data sets named.
func (t Train) validate(sets []string) *fault {
	for i, stage := range t.Stages {
		if f := stage.validate(); f != nil {
			return &fault{fmt.Sprintf("stages.%d.%s", i, f.key), f.cause}
		}
	}
	held := 0.0
	if t.Validation != nil {
		held = *t.Validation
	}
	return firstFault(
		t.Stage.validate(),
		oneOf("scaling", t.Scaling, "auto", "none"),
		oneOf("balance", t.Balance, "auto", "fixed", "equal"),
		within("windows", t.Windows, 0, 1000),
		oneOf("sampling", t.Sampling, "even", "random"),
		oneOf("equations_at", t.EquationsAt, append([]string{"domain", "data"}, sets...)...),
		within("validation", held, 0, 0.9),
		within("effort", t.Effort, 0, 1e9),
		within("tolerance", t.Tolerance, 0, math.MaxFloat64),
		within("corner_weight", t.CornerWeight, 0, 1),
		within("lagrangian_step", t.LagrangianStep, -math.MaxFloat64, math.MaxFloat64),
		within("lagrangian_rounds", t.LagrangianRounds, 0, maxRounds),
		unless(t.LagrangianRounds == 0 || t.LagrangianStep != 0, "lagrangian_rounds", "lagrangian_rounds needs a lagrangian_step"),
		within("ensemble", t.Ensemble, 0, maxMembers),
		within("spread_rounds", t.SpreadRounds, 0, maxRounds),
		unless(t.SpreadRounds == 0 || t.Ensemble > 1, "spread_rounds", "spread_rounds needs an ensemble of at least 2"),
	)
}

// validate checks a filter over the coordinates listed.
func (f Filter) validate(coordinates []string) *fault {
	for _, name := range append(sortedKeys(f.Spacing), f.Auto...) {
		key := "spacing." + name
		step, stated := f.Spacing[name]
		if found := firstFault(
			unless(slices.Contains(coordinates, name), key, "%q is not a coordinate%s", name, diff.Suggestion(name, coordinates)),
			unless(!stated || step > 0 && !math.IsInf(step, 0), key, "the spacing of %s must be a positive number", name),
		); found != nil {
			return found
		}
	}
	size := math.Pow(float64(f.Stencil().Points), float64(len(f.Spacing)+len(f.Auto)))
	return firstFault(
		oneOf("kind", f.Kind, "gaussian", "box", "lowpass", "none"),
		oneOf("walls", f.Walls, "shrink", "cross"),
		unless(f.Points == 0 || f.Points > 0 && f.Points%2 == 1, "points", "points must be odd, so that the stencil has a centre"),
		unless(size <= MaxStencilPoints, "points", "the stencil has %.0f points, and the limit is %d", size, MaxStencilPoints),
		within("width", f.Width, 0, 1000),
		unless(f.Kind == "" || f.Kind == "none" || len(f.Spacing)+len(f.Auto) > 0, "kind", "a filter needs a spacing, as in spacing = { x = 0.1 }"),
	)
}

// Stencil returns the filter's stencil, with the defaults filled in.
func (f Filter) Stencil() diff.Stencil {
	s := diff.Stencil{Kind: diff.Gaussian, Points: 5, Width: 1}
	switch f.Kind {
	case "box":
		s.Kind = diff.Box
	case "lowpass":
		s.Kind = diff.LowPass
	}
	if f.Points != 0 {
		s.Points = f.Points
	}
	if f.Width != 0 {
		s.Width = f.Width
	}
	return s
}
