package solvers

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// ensemble is members that have been compared with each other. No [exact] or [[test]] value has a say in which are kept.
type ensemble struct {
	system  *problem.System
	members []outcome
	leftOut []string // why, for each member that is
	// stopped is set if the last round was interrupted, and unsaved says why a checkpoint is missing then.
	stopped bool
	unsaved string

	model *nn.Model // of those kept
	// spoilt names a relation that they meet and their mean does not, if there is one.
	spoilt string
	spread map[string]Spread
	// doubts are points picked in proportion to the variance between members.
	doubts columns
}

// survey is the values of one field at some points, by member. A member that is left out has none.
type survey struct {
	field  string
	points columns
	values [][]float64
}

// compare decides which members are kept, and finds their mean and spread.
func (e *ensemble) compare() error {
	e.leftOut, e.doubts = make([]string, len(e.members)), nil
	for i, member := range e.members {
		if member.Result == nil {
			e.leftOut[i] = member.Failure
		}
	}
	e.dropLaggards()
	surveys, err := e.survey()
	// Members may differ freely while their mean solves the problem: that is doubt, which the spread shows.
	if err == nil && e.spoilt != "" && e.dropDissenters(surveys) {
		surveys, err = e.survey()
	}
	for err == nil && e.dropExcess() {
		surveys, err = e.survey()
	}
	e.measureSpread(surveys)
	return err
}

func (e *ensemble) kept() (results []*Result) {
	for i, member := range e.members {
		if e.leftOut[i] == "" {
			results = append(results, member.Result)
		}
	}
	return results
}

// dropLaggards leaves out the members that miss the relations and data by far more than the median one.
// Each member has scales and weights of its own, so all are measured by those of the best.
func (e *ensemble) dropLaggards() {
	const far = 10
	kept := e.kept()
	best := slices.MinFunc(kept, func(a, b *Result) int { return cmp.Compare(a.Loss, b.Loss) })
	miss := func(member *Result) (total float64) {
		for j, term := range best.Terms {
			total = math.Hypot(total, math.Sqrt(term.Weight)*member.Terms[j].RMS/term.Scale)
		}
		return total
	}
	slices.SortFunc(kept, func(a, b *Result) int { return cmp.Compare(miss(a), miss(b)) })
	median := miss(kept[(len(kept)-1)/2])
	for i, member := range e.members {
		if e.leftOut[i] == "" && miss(member.Result) > far*median {
			e.leftOut[i] = fmt.Sprintf("its residuals are %.2g times the median member's", miss(member.Result)/median)
		}
	}
}

// survey averages the members that are kept, and evaluates each.
func (e *ensemble) survey() (surveys []survey, err error) {
	var models []*nn.Model
	for _, member := range e.kept() {
		models = append(models, member.Model)
	}
	if e.model, err = Average(e.system, models...); err != nil {
		return nil, err
	}
	if e.spoilt, err = spoiltByAveraging(e.system, e.model, e.kept()[0].Terms); err != nil {
		return nil, err
	}
	for _, field := range e.model.Fields {
		s, next := survey{field, supportPoints(e.system, diff.Field(field)), make([][]float64, len(e.members))}, 0
		for i := range e.members {
			if e.leftOut[i] != "" {
				continue
			}
			values, err := predict(memberOf(e.model, next), s.points, []diff.Expr{diff.Field(field)})
			if err != nil {
				return nil, err
			}
			s.values[i], next = values[0], next+1
		}
		surveys = append(surveys, s)
	}
	return surveys, nil
}

// dropDissenters keeps the commonest solution of a problem that has several, such as u and −u. It reports whether it dropped any member.
func (e *ensemble) dropDissenters(surveys []survey) (dropped bool) {
	const far, negligible = 0.5, 0.01 // beside a field's variation, and its scale
	var solved []int
	for i := range e.members {
		if e.leftOut[i] == "" {
			solved = append(solved, i)
		}
	}
	dissenters := func(i int) []int {
		return slices.DeleteFunc(slices.Clone(solved), func(j int) bool {
			return !slices.ContainsFunc(surveys, func(s survey) bool {
				_, variation := meanAndSpread(s.values[i])
				size := max(variation, negligible*cmp.Or(e.members[i].Scales[s.field], 1))
				return floats.Distance(s.values[i], s.values[j], 2) > far*size*math.Sqrt(float64(s.points.len()))
			})
		})
	}
	commonest, fewest := 0, solved
	for _, i := range solved {
		if others := dissenters(i); len(others) < len(fewest) {
			commonest, fewest = i, others
		}
		if len(fewest) == 0 {
			break
		}
	}
	for _, j := range fewest {
		e.leftOut[j] = fmt.Sprintf("it found another solution than member %d, so the problem has several", commonest+1)
	}
	return len(fewest) > 0
}

// dropExcess leaves out the last member if a file could not hold them all, as with very many windows, and reports whether it did.
func (e *ensemble) dropExcess() bool {
	_, err := e.model.Encode()
	if err == nil || len(e.model.Members) == 1 {
		return false
	}
	last := len(e.leftOut) - 1
	for e.leftOut[last] != "" {
		last--
	}
	e.leftOut[last] = "with it, " + err.Error()
	return true
}

func (e *ensemble) measureSpread(surveys []survey) {
	const doubts = 512 // for each field
	e.spread = map[string]Spread{}
	n := float64(len(e.kept()))
	for _, s := range surveys {
		spreads, across := make([]float64, s.points.len()), []float64(nil)
		for k := range spreads {
			across = across[:0]
			for _, values := range s.values {
				if values != nil {
					across = append(across, values[k])
				}
			}
			_, spread := meanAndSpread(across)
			spreads[k] = spread * math.Sqrt(n/max(1, n-1))
		}
		e.spread[s.field] = Spread{min(rms(spreads), math.MaxFloat64), min(slices.Max(spreads), math.MaxFloat64)}
		floats.Mul(spreads, spreads)
		e.doubts = e.doubts.gather(s.points, pickInProportion(nil, spreads, doubts, 0.5))
	}
}
