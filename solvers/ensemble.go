package solvers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/jetpinn/jetpinn/nn"
)

// solveEnsemble trains the members side by side. In each further round they go on, with more points where they disagreed.
func (t *task) solveEnsemble(ctx context.Context) (outcome, error) {
	size, rounds := t.system.Train.Ensemble, t.system.Train.SpreadRounds+1
	e, everyone := &ensemble{system: t.system, members: make([]outcome, size)}, make([]int, size)
	for i := range everyone {
		everyone[i] = i
	}
	var err error
	for round := 0; round < rounds && err == nil && !e.stopped; round++ {
		err = t.trainRound(ctx, e, round, everyone, 1/float64(rounds-round), func(member *task) {
			member.share, member.doubts = 1/float64(rounds), e.doubts
		})
	}
	if behind, tolerance := e.behind(); err == nil && !e.stopped && behind != nil && t.Time <= 0 {
		system := *t.system
		system.Train.Tolerance = tolerance
		err = t.trainRound(ctx, e, rounds, behind, 1, func(member *task) { member.system = &system })
	}
	if err != nil {
		return outcome{}, err
	}
	out := outcome{e.result(), facts{Unsaved: e.unsaved}}
	if out.Threads, out.Seconds = t.Threads, time.Since(t.began).Seconds(); e.stopped {
		out.Stop = string(interrupted)
	}
	return out, out.score()
}

// trainRound trains those members, from where they are, in that part of the time left, and then compares them all.
func (t *task) trainRound(ctx context.Context, e *ensemble, round int, which []int, part float64, adapt func(*task)) error {
	outcomes, err := t.sideBySide(ctx, len(which), part, func(k int, member *task) {
		i := which[k]
		member.name, member.member = fmt.Sprintf("member-%d-round-%d", i+1, round+1), i+round*len(e.members)
		if t.Start != nil {
			member.Start = memberOf(t.Start, i%len(t.Start.Members))
		}
		if e.members[i].Result != nil {
			member.Start = e.members[i].Model
		}
		adapt(member)
	})
	if err != nil && (round == 0 || outcomes == nil) { // Later, members that fail have their earlier models.
		return err
	}
	e.stopped, e.unsaved = anyInterrupted(outcomes)
	for k, i := range which {
		outcomes[k].follow(e.members[i])
		e.members[i] = outcomes[k]
	}
	return e.compare()
}

// behind returns the members that the default rule let stop at a higher loss than the median one, and the root of that one's.
// Errors add in squares, so those few would decide the error of the mean.
func (e *ensemble) behind() (members []int, tolerance float64) {
	const higher = 1.2
	var losses []float64
	for _, member := range e.members {
		if member.Result != nil {
			losses = append(losses, member.Loss)
		}
	}
	if losses == nil || e.system.Train.Tolerance > 0 {
		return nil, 0
	}
	slices.Sort(losses)
	tolerance = max(math.Sqrt(losses[(len(losses)-1)/2]), defaultTolerance)
	for i, member := range e.members {
		if member.Result != nil && member.Stop == string(converged) && math.Sqrt(member.Loss) > higher*tolerance {
			members = append(members, i)
		}
	}
	return members, tolerance
}

// follow makes a member's outcome count its earlier round too, which it falls back on if this one gave no model.
func (o *outcome) follow(earlier outcome) {
	switch {
	case earlier.Result == nil:
	case o.Result == nil:
		o.Result, o.Scales = earlier.Result, earlier.Scales
	default:
		for i := range o.History {
			o.History[i].Iteration, o.History[i].Seconds = o.History[i].Iteration+earlier.Iterations, o.History[i].Seconds+earlier.Seconds
		}
		o.History, o.Stages = slices.Concat(earlier.History, o.History), slices.Concat(earlier.Stages, o.Stages)
		o.Iterations, o.Seconds, o.Period = o.Iterations+earlier.Iterations, o.Seconds+earlier.Seconds, earlier.Period
	}
}

// result sums the members up. It is not yet scored.
func (e *ensemble) result() *Result {
	kept := e.kept()
	sum := *kept[0]
	sum.System, sum.Model, sum.Spread, sum.Iterations, sum.Weights, sum.Loss = e.system, e.model, e.spread, 0, 0, 0
	sum.Terms, sum.Warnings = slices.Clone(sum.Terms), append([]string{}, e.system.Warnings...)
	for _, member := range kept {
		sum.Weights, sum.Loss = sum.Weights+member.Weights, sum.Loss+member.Loss/float64(len(kept))
	}
	for j := range sum.Terms {
		sum.Terms[j].RMS = 0
		for _, member := range kept {
			sum.Terms[j].RMS = min(math.Hypot(sum.Terms[j].RMS, member.Terms[j].RMS/math.Sqrt(float64(len(kept)))), math.MaxFloat64)
		}
	}
	sum.Unknowns = pooledUnknowns(e.model, kept)

	// The member that fared worst speaks for all.
	worst := slices.MaxFunc(kept, func(a, b *Result) int {
		return cmp.Or(cmp.Compare(len(a.Warnings), len(b.Warnings)), cmp.Compare(a.Loss, b.Loss))
	})
	sum.Verdict = fmt.Sprintf("%s That is for the worst member. The model is the mean of %d of %d.", worst.Verdict, len(kept), len(e.members))
	if e.spoilt != "" {
		sum.Verdict = unreliable
		sum.Warnings = append(sum.Warnings, fmt.Sprintf("the members disagree so much that their mean does not meet %s, as they do: the problem may have several solutions", e.spoilt))
	}
	for i, member := range e.members {
		m := Member{Number: i + 1, LeftOut: e.leftOut[i]}
		if member.Result != nil {
			m.Stop, m.Iterations, m.Loss, m.Errors = member.Stop, member.Iterations, member.Loss, member.Errors
		}
		sum.Members, sum.Iterations = append(sum.Members, m), sum.Iterations+m.Iterations
		if m.LeftOut != "" {
			sum.Warnings = append(sum.Warnings, fmt.Sprintf("member %d is left out: %s", m.Number, m.LeftOut))
		}
		for k := len(e.system.Warnings); member.Result == worst && k < len(worst.Warnings); k++ {
			sum.Warnings = append(sum.Warnings, fmt.Sprintf("member %d: %s", m.Number, worst.Warnings[k]))
		}
	}
	return &sum
}

// pooledUnknowns gives each unknown's mean. The variance between members adds to that from the noise, which they share.
func pooledUnknowns(model *nn.Model, members []*Result) map[string]Estimate {
	pooled := maps.Clone(members[0].Unknowns)
	for _, name := range model.Unknowns {
		var values, variances []float64
		for _, member := range members {
			estimate := member.Unknowns[name]
			if values = append(values, estimate.Value); estimate.StdErr != nil {
				variances = append(variances, square(*estimate.StdErr))
			}
		}
		mean, spread := meanAndSpread(values)
		estimate := Estimate{Value: mean}
		if len(variances) == len(values) {
			estimate.StdErr = new(math.Sqrt(stat.Mean(variances, nil) + square(spread)))
		}
		pooled[name] = estimate
	}
	return pooled
}
