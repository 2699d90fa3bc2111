package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	countedArea    = 71500.0 // µm² in a strip
	replicates     = 3
	stripIntervals = 10
	strayDensity   = 1.5e-5 // cells left in the scratch

	fewest, most = 14000.0, 20000.0
)

// well is one seeding and its scratch. Each pair is for the left and the right side.
type well struct {
	n                  float64
	level, edge, width [2]float64
}

// Wells are seeded and scratched one by one, so their profiles are no smooth function of n.
var wells = [...]well{
	{n: fewest, level: [2]float64{6.0e-4, 5.7e-4}, edge: [2]float64{630, 1520}, width: [2]float64{40, 30}},
	{n: 16000, level: [2]float64{7.1e-4, 6.5e-4}, edge: [2]float64{550, 1450}, width: [2]float64{45, 50}},
	{n: 18000, level: [2]float64{8.7e-4, 8.2e-4}, edge: [2]float64{660, 1470}, width: [2]float64{50, 30}},
	{n: most, level: [2]float64{1.12e-3, 1.09e-3}, edge: [2]float64{570, 1420}, width: [2]float64{25, 25}},
}

func (w well) initial(x float64) float64 {
	return strayDensity + w.level[0]/(1+math.Exp((x-w.edge[0])/w.width[0])) + w.level[1]/(1+math.Exp((w.edge[1]-x)/w.width[1]))
}

func (w well) heldOut() bool { return w.n != fewest && w.n != most }

// between interpolates linearly in n, from values at the fewest and the most cells.
func (w well) between(low, high float64) float64 {
	return low + (high-low)*(w.n-fewest)/(most-fewest)
}

// linearLaw interpolates the coefficients of Chen, Liu and Sun, Nat. Commun. 12 (2021) 6136.
func (w well) linearLaw() fisherKPP {
	return fisherKPP{d: w.between(530.39, 982.26), r: w.between(0.066, 0.078), b: w.between(46.42, 47.65)}
}

// trueLaw sags below the straight line, as the published coefficients do, but by less.
func (w well) trueLaw() fisherKPP {
	law, sag := w.linearLaw(), 4*w.between(0, 1)*w.between(1, 0)
	return fisherKPP{d: law.d - 75*sag, r: law.r - 0.002*sag, b: law.b - sag}
}

// assay holds the true and the counted densities of each well.
type assay struct{ truth, counted [len(wells)]profiles }

func runAssay() assay {
	var a assay
	source := rand.NewPCG(1, 1)
	for k, w := range wells {
		a.truth[k] = w.trueLaw().solve(w.initial, stripIntervals)
		for frame, profile := range a.truth[k] {
			for i, c := range profile {
				// The replicates' counts add up to one Poisson count.
				const area = replicates * countedArea
				a.counted[k][frame][i] = distuv.Poisson{Lambda: c * area, Src: source}.Rand() / area
			}
		}
	}
	return a
}

func (a assay) sheets() (observations, truth *sheet) {
	observations, truth = newSheet("t", "x", "n", "C"), newSheet("t", "x", "n", "C")
	for k, w := range wells {
		for frame := range frames {
			into, from := observations, a.counted[k]
			if w.heldOut() && frame > 0 {
				into, from = truth, a.truth[k]
			}
			for i, c := range from[frame] {
				into.add(map[string]float64{"t": float64(frame) * frameGap, "x": stripCentre(i), "n": w.n, "C": c})
			}
		}
	}
	return observations, truth
}

// interpolated predicts well k from the two observed wells, strip by strip.
func (a assay) interpolated(k int) profiles {
	var out profiles
	for frame := range frames {
		for i := range strips {
			out[frame][i] = wells[k].between(a.counted[0][frame][i], a.counted[len(wells)-1][frame][i])
		}
	}
	return out
}

// solvedForward predicts well k from its own counts at t = 0, with interpolated coefficients.
func (a assay) solvedForward(k int) profiles {
	centres := make([]float64, strips)
	for i := range centres {
		centres[i] = stripCentre(i)
	}
	var initial interp.PiecewiseLinear
	_ = initial.Fit(centres, a.counted[k][0][:]) // its error is always nil
	return wells[k].linearLaw().solve(initial.Predict, stripIntervals)
}

// errors gives a prediction's relative L2 error after t = 0 in each held-out well, then in both.
func (a assay) errors(predict func(k int) profiles) []float64 {
	var relative []float64
	var pooledMiss, pooledSize float64
	for k, w := range wells {
		if !w.heldOut() {
			continue
		}
		var miss, size float64
		predicted := predict(k)
		for frame := 1; frame < frames; frame++ {
			for i, c := range a.truth[k][frame] {
				miss, size = math.Hypot(miss, predicted[frame][i]-c), math.Hypot(size, c)
			}
		}
		relative = append(relative, miss/size)
		pooledMiss, pooledSize = math.Hypot(pooledMiss, miss), math.Hypot(pooledSize, size)
	}
	return append(relative, pooledMiss/pooledSize)
}
