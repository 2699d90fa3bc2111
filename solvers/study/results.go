package study

import (
	"encoding/json"
	"math"

	"github.com/jetpinn/jetpinn/solvers"
)

// Results is what a study found. Its JSON form is study.json.
type Results struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Size        string `json:"size,omitempty"`
	Seeds       int    `json:"seeds"`
	// Measure says in words what an error is.
	Measure string `json:"measure"`
	// Factors names the levels of every Setting.
	Factors []string `json:"factors"`

	Arms []Total `json:"arms"`
	// Cells go arm by arm, with the last factor changing fastest. Runs go cell by cell, and then by seed.
	Cells []Cell `json:"cells"`
	Runs  []Run  `json:"runs"`
}

// Run is one cell with one seed.
type Run struct {
	Setting
	Seed int `json:"seed"`
	// Folder holds its model and its record. It is relative to the study's folder, with forward slashes.
	Folder string `json:"folder"`
	// Failure says why there is no model, if there is none. Stop is then "failed", and every Number is missing.
	Failure    string `json:"failure,omitempty"`
	Stop       string `json:"stop"`
	Iterations int    `json:"iterations"`
	Seconds    Number `json:"seconds"`
	Loss       Number `json:"loss"`
	// Residual is the root of the sum of the equations' mean squares on fresh points, in the user's units.
	Residual Number `json:"residual"`
	Accuracy
	Unknowns map[string]solvers.Estimate `json:"unknowns,omitempty"`
	Conflict *solvers.Conflict           `json:"conflict,omitempty"`
	Warnings []string                    `json:"warnings,omitempty"`
}

// Accuracy is how far a model is from the truth.
type Accuracy struct {
	// Error is MSE, or else the sum of the RMS errors that Study.ErrorOf names.
	Error  Number                   `json:"error"`
	MSE    Number                   `json:"mse"`
	Errors map[string]solvers.Score `json:"errors,omitempty"`
}

// Cell sums up one setting over the seeds whose runs did not fail.
type Cell struct {
	Setting
	Runs   int `json:"runs"`
	Failed int `json:"failed"`

	Error    Statistics `json:"error"`
	Residual Statistics `json:"residual"`
	Loss     Statistics `json:"loss"`
	Seconds  Statistics `json:"seconds"`
	// RMS has the error of each scored quantity.
	RMS      map[string]Statistics `json:"rms,omitempty"`
	Unknowns map[string]Statistics `json:"unknowns,omitempty"`
	// Averaged scores the mean of the runs' models.
	Averaged Accuracy `json:"averaged"`
	// Tau is Kendall's rank correlation between the runs' errors and residuals.
	Tau Number `json:"kendall_tau"`

	ConflictRate       Statistics `json:"conflict_rate"`
	ConflictCost       Statistics `json:"conflict_cost"`
	ConflictMedianCost Statistics `json:"conflict_median_cost"`
}

// Total sums up an arm.
type Total struct {
	Arm    string `json:"arm"`
	Runs   int    `json:"runs"`
	Failed int    `json:"failed"`
	// Error is the geometric mean of its cells' mean errors. It is missing if any of those is.
	Error Number `json:"error_geometric_mean"`
	// Seconds is the sum over its runs.
	Seconds Number `json:"seconds"`
}

// Statistics describes a sample. Deviation is the root of the variance with the divisor n − 1.
type Statistics struct {
	Mean      Number `json:"mean"`
	Deviation Number `json:"deviation"`
	Median    Number `json:"median"`
}

// A Number is a figure that may be missing. It is then NaN, and null in JSON.
type Number float64

var missing = Number(math.NaN())

// Known reports whether the number is finite.
func (n Number) Known() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// MarshalJSON writes null for a number that is not known.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON reads null as NaN.
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = missing
	return json.Unmarshal(text, (*float64)(n))
}

func numberIf(known bool, value float64) Number {
	if !known {
		return missing
	}
	return Number(value)
}
