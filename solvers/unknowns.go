package solvers

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// Standard errors come from the fit linearised about its end. With H = JᵀJ over all weights, noise e in the
// residuals moves the weights by −H⁻¹Jᵀe, and so moves an unknown by −(J z)·e, where z is its column of H⁻¹.
// The networks' freedom to absorb a change in the unknown is thereby counted.

// estimateUnknowns sets the result's unknowns, with their standard errors and correlations.
func (f *fit) estimateUnknowns(result *Result) {
	result.Unknowns = map[string]Estimate{}
	names := result.Model.Unknowns
	for _, name := range names {
		value, _ := result.Model.Unknown(name)
		result.Unknowns[name] = Estimate{Value: value}
	}
	if len(names) == 0 {
		return
	}
	if !f.affordsErrors() {
		result.Warnings = append(result.Warnings, "the unknowns have no standard errors, for want of time or memory beside the size of the network")
		return
	}
	covariance, determined := f.covariance(len(names))
	for a, name := range names {
		// A bounded unknown's parameter is the logarithm of its distance from a bound.
		theta, deviation := f.trial.weights[f.trial.Offset(len(f.trial.Networks))+a], math.Sqrt(covariance[a][a])
		slope := diff.Eval(diff.Partial(f.trial.placed[diff.Variable(name)], diff.Variable(name)), func(diff.Expr) float64 { return theta })
		stdErr := math.Abs(slope) * deviation
		bounded := finite(f.system.Unknowns[a].Min) || finite(f.system.Unknowns[a].Max)
		if determined[a] = determined[a] && finite(stdErr) && (!bounded || deviation < 3); !determined[a] {
			result.Warnings = append(result.Warnings, fmt.Sprintf("the data do not determine %s, or it lies at a bound: other values fit as well", name))
			continue
		}
		result.Unknowns[name] = Estimate{result.Unknowns[name].Value, &stdErr}
		for b, other := range names[:a] {
			if correlation := covariance[a][b] / math.Sqrt(covariance[a][a]*covariance[b][b]); determined[b] && finite(correlation) {
				result.correlate(name, other, correlation)
				result.correlate(other, name, correlation)
			}
		}
	}
}

// errorsCost estimates the seconds that standard errors take.
func (f *fit) errorsCost() float64 {
	return f.iterationCost(len(f.trial.weights), f.interiorPoints(len(f.trial.weights)))
}

// affordsErrors reports whether there are unknowns, and time and memory for their standard errors.
func (f *fit) affordsErrors() bool {
	allowed := f.clock.budget / 4
	if !f.clock.real {
		allowed = max(allowed, defaultEffort)
	}
	return len(f.system.Unknowns) > 0 && f.checkMemory("lm", len(f.trial.weights)) == nil && f.errorsCost() <= allowed
}

func (r *Result) correlate(a, b string, correlation float64) {
	if r.Correlations == nil {
		r.Correlations = map[string]map[string]float64{}
	}
	if r.Correlations[a] == nil {
		r.Correlations[a] = map[string]float64{}
	}
	r.Correlations[a][b] = correlation
}

// covariance returns that of the first n parameters, each of which rises with its unknown or falls with it.
// One is not determined if only the damping bounds its element of H⁻¹, which then grows as the damping shrinks.
func (f *fit) covariance(n int) (covariance [][]float64, determined []bool) {
	weights, first := f.trial.weights, f.trial.Offset(len(f.trial.Networks))
	size := len(weights)
	points := f.newFeed(f.compile("float64"), f.pointCounts(f.interiorPoints(size), 0), geom.LowDiscrepancy)
	points.objective.SetWeights(f.weights())
	points.draw(newRandom(f.system.Train.Seed, streamVerdict))
	diagonal := make([]float64, size)
	points.objective.Linearize(weights, make([]float64, size), diagonal)
	meanSquares := slices.Clone(points.objective.MeanSquares())

	inverse := func(damping float64) columns {
		z := columns(nil).resize(n, size)
		if points.objective.Factor(slices.Repeat([]float64{damping * floats.Max(diagonal)}, size)) {
			for a := range z {
				z[a][first+a] = 1
				points.objective.Solve(z[a], z[a])
			}
		}
		return z
	}
	damped, z := inverse(1e-13), inverse(1e-14)
	effects := make(columns, n) // of each residual's noise, on each parameter
	for a := range z {
		determined = append(determined, z[a][first+a] < 2*damped[a][first+a])
		effects[a] = f.noiseEffects(points, z[a], meanSquares, n)
		if finite(f.system.Unknowns[a].Max) && !finite(f.system.Unknowns[a].Min) {
			floats.Scale(-1, effects[a])
		}
	}
	for a := range effects {
		covariance = append(covariance, make([]float64, n))
		for b := range effects {
			covariance[a][b] = floats.Dot(effects[a], effects[b])
		}
	}
	return covariance, determined
}

// noiseEffects returns J z, by central differences, times the noise of each residual: its sigma, or else its relation's misfit.
func (f *fit) noiseEffects(points *feed, z, meanSquares []float64, unknowns int) (effects []float64) {
	step, index := 1e-5/max(floats.Norm(z, 2), math.SmallestNonzeroFloat64), 0
	moved := make([]float64, len(z))
	for i, s := range points.streams {
		ahead := columns(nil).join(points.objective.Residuals(floats.AddScaledTo(moved, f.trial.weights, step, z), i))
		behind := points.objective.Residuals(floats.AddScaledTo(moved, f.trial.weights, -step, z), i)
		for j, r := range s.relations {
			rows := float64(ahead.len())
			noise := math.Sqrt(meanSquares[index] * rows / max(1, rows-float64(unknowns)))
			if r.sigma > 0 {
				noise = r.sigma / r.scale
			}
			floats.Sub(ahead[j], behind[j])
			floats.Scale(noise*r.weight/rows/(2*step), ahead[j])
			effects, index = append(effects, ahead[j]...), index+1
		}
	}
	return effects
}
