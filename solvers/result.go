package solvers

import (
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// Result is what a run found. Its JSON form is result.json; every number in it is finite.
type Result struct {
	// Stop says why the run ended.
	Stop       string  `json:"stop"`
	Seconds    float64 `json:"seconds"`
	Iterations int     `json:"iterations"`
	// Loss is that of the weights returned, on the validation set that chose them.
	Loss float64 `json:"loss"`
	// Verdict says in a sentence how well the relations hold on fresh points. Warnings give the details.
	Verdict  string   `json:"verdict"`
	Warnings []string `json:"warnings"`

	// Errors scores each field or expression that has an [exact] solution or [[test]] values.
	Errors map[string]Score `json:"errors"`
	// MSE is the mean of their mean squared errors.
	MSE      float64             `json:"mse,omitempty"`
	Unknowns map[string]Estimate `json:"unknowns"`
	// Correlations are those of the unknowns' errors, for each pair that has standard errors.
	Correlations map[string]map[string]float64 `json:"correlations,omitempty"`
	// Period is that of the networks' cycle in time, if they have one.
	Period float64 `json:"period,omitempty"`

	// Members and Spread are set for an ensemble. Its Loss and Terms are then averages over the members kept,
	// its Iterations and Weights are sums, and its Stop, History, Stages and Networks are those of the first.
	Members []Member          `json:"members,omitempty"`
	Spread  map[string]Spread `json:"spread,omitempty"`
	// Spacings are the filters that were tried, if the spacing was "auto".
	Spacings []Spacing `json:"spacings,omitempty"`

	Terms []Term `json:"terms"`
	// Conflict is nil unless the problem has both equations and data.
	Conflict *Conflict `json:"conflict,omitempty"`
	Data     []DataUse `json:"data,omitempty"`
	Stages   []Stage   `json:"stages"`

	// Networks describes each network, as in "2-24-24-3 sin".
	Networks []string `json:"networks"`
	// Windows is the number of stretches of time that have networks of their own. Networks are those of the last.
	Windows int    `json:"windows"`
	Weights int    `json:"weights"`
	Seed    uint64 `json:"seed"`
	Threads int    `json:"threads"`
	ISA     string `json:"isa"`

	Model   *nn.Model       `json:"-"`
	System  *problem.System `json:"-"`
	History []Record        `json:"-"`
}

// Diverged reports whether the loss stopped being finite. The model is then the best from before that.
func (r *Result) Diverged() bool { return r.Stop == string(diverged) }

// Score is the error of a prediction, in the user's units.
type Score struct {
	RMS float64 `json:"rms"`
	// RelL2 is RMS over the root mean square of the truth, or RMS itself where the truth is zero.
	RelL2  float64 `json:"rel_l2"`
	Max    float64 `json:"max"`
	Points int     `json:"points"`
	// Aligned is set if a constant, or a function of time, was taken out first because the field has a gauge.
	Aligned bool `json:"aligned,omitempty"`
}

// Member is one of the models that an ensemble trained.
type Member struct {
	// Number counts from 1.
	Number     int              `json:"number"`
	Stop       string           `json:"stop"`
	Iterations int              `json:"iterations"`
	Loss       float64          `json:"loss"`
	Errors     map[string]Score `json:"errors,omitempty"`
	// LeftOut says why the member is not in the model, if it is not.
	LeftOut string `json:"left_out,omitempty"`
}

// Spread is the standard deviation of a field among an ensemble's members, over the domain and in the user's units.
type Spread struct {
	RMS float64 `json:"rms"`
	Max float64 `json:"max"`
}

// Spacing is a filter that was tried.
type Spacing struct {
	// Spacing is empty for no filter.
	Spacing map[string]float64 `json:"spacing"`
	// Misfit is the mean square on the rows held out, over the variance of their values.
	Misfit float64 `json:"misfit"`
	Chosen bool    `json:"chosen"`
}

// Estimate is a fitted unknown.
type Estimate struct {
	Value float64 `json:"value"`
	// StdErr is nil if the data do not determine the unknown, or the network is too large to tell.
	StdErr *float64 `json:"stderr"`
}

// TermKind says where a term of the loss comes from.
type TermKind string

// The kinds of term.
const (
	Equation  TermKind = "equation"
	Condition TermKind = "condition"
	Data      TermKind = "data"
	// Corner is an equation or condition in the term that train.corner_weight adds.
	Corner TermKind = "corner"
)

// Term is one relation's, or one observed quantity's, part of the loss.
type Term struct {
	Name string   `json:"name"`
	Kind TermKind `json:"kind"`
	Text string   `json:"text"`
	// Place is where it holds, or the name of its data set.
	Place string `json:"place"`
	// RMS is its residual on fresh points, or on held-out rows if there are any, in the user's units. Near a small hole
	// or a singular corner, derivatives count for less. It adds Weight·(RMS/Scale)² to the loss.
	RMS    float64 `json:"rms"`
	Scale  float64 `json:"scale"`
	Weight float64 `json:"weight"`
}

// DataUse counts the rows of a data set.
type DataUse struct {
	Name string `json:"name"`
	File string `json:"file"`
	// Used includes the HeldOut rows, which are validated on and not trained on.
	Used    int `json:"used"`
	HeldOut int `json:"held_out"`
	Skipped int `json:"skipped"`
	Outside int `json:"outside"`
}

// Stage is one optimiser's part of a run.
type Stage struct {
	Optimizer  string  `json:"optimizer"`
	Precision  string  `json:"precision"`
	Weights    int     `json:"weights"`
	Points     int     `json:"points"` // in a step
	Iterations int     `json:"iterations"`
	Seconds    float64 `json:"seconds"`
	Stop       string  `json:"stop"`
}

// Record is the state after one iteration. A long run keeps an even selection of a few thousand.
type Record struct {
	Iteration int
	Seconds   float64
	// Loss is on the training points, and is the sum of Terms, which follow Result.Terms.
	Loss  float64
	Terms []float64
	// Validation is the latest validation loss.
	Validation float64
}

// Conflict measures how often, and how hard, the equations' loss and the data's moved in opposite directions.
type Conflict struct {
	// Rate is the share of steps in which one rose and the other fell.
	Rate float64 `json:"rate"`
	// Cost is the mean over all steps of max(ΔL_data/ΔL, ΔL_equations/ΔL), taken as 0 in steps without conflict.
	Cost float64 `json:"cost"`
	// MedianCost is the median of that ratio over the steps with conflict. It is steadier, since ΔL can be near 0.
	MedianCost float64 `json:"median_cost"`

	// These pool the steps, in order, into a few hundred equal bins: the share of each bin's
	// steps in which the equations' loss rose, the data's rose, and exactly one of them did.
	EquationsRose, DataRose, Opposed []float64 `json:"-"`
}

// Progress is passed to Options.Progress after each iteration.
type Progress struct {
	Optimizer string
	Iteration int
	// Done estimates the share of the run that is over. A run can end early, when it converges.
	Done float64
	// Loss is on the training points, and Validation is the least validation loss so far.
	Loss, Validation float64
}
