package solvers

import (
	"cmp"
	"math"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/internal/loss"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const gigabyte = 1 << 30

// AvailableMemory returns the bytes that the process may take: the least of the machine's memory, its cgroup's limit, ulimit's
// and GOMEMLIMIT. It ignores what other processes hold, so that a run makes the same choices however busy the machine is.
func AvailableMemory() int64 { return min(debug.SetMemoryLimit(-1), systemRoom()) }

var systemRoom = sync.OnceValue(func() int64 {
	room := int64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil && limit < uint64(room) {
			room = int64(limit)
		}
	}
	limits, _ := os.ReadFile("/proc/self/limits") // Only Linux has it.
	return min(room, ulimitRoom(limits))
})

var ulimits = regexp.MustCompile(`Max (data size|address space) +(\d+)`)

// ulimitRoom reads the room for a heap from the text of /proc/self/limits.
func ulimitRoom(limits []byte) int64 {
	const reserved = 1300 << 20 // the addresses that Go's runtime takes and leaves empty
	room := int64(math.MaxInt64)
	for _, match := range ulimits.FindAllSubmatch(limits, -1) {
		limit, _ := strconv.ParseInt(string(match[2]), 10, 64) // Overflow gives the largest number.
		if string(match[1]) == "address space" {
			limit = max(limit-reserved, limit/4)
		}
		room = min(room, limit)
	}
	return room
}

// checkMemory refuses an optimiser whose matrices, for that many weights, would take too much of the run's room.
func (f *fit) checkMemory(optimizer string, size int) error {
	copies, limit := map[string]int{"lm": f.pool.Workers(), "bfgs": 0, "ssbroyden": 0}, min(4*gigabyte, f.room/2)
	if optimizer != "lm" { // Saving a checkpoint copies its matrix several times.
		limit = min(limit, f.room/4)
	}
	if workers, dense := copies[optimizer]; dense && loss.NormalBytes(size, workers) > limit {
		return f.system.Errorf("train.optimizer", "%s would need %.1f GB for its matrices with %d weights, and the limit is %.2g GB: use a smaller network, or soap, adam or lbfgs",
			optimizer, float64(loss.NormalBytes(size, workers))/gigabyte, size, float64(limit)/gigabyte)
	}
	return nil
}

// checkRoom refuses a problem whose networks, points and data would not fit in room bytes, before any of them is allocated.
// That many runs train side by side, each with that many workers. An optimiser's matrices are left to checkMemory.
func checkRoom(system *problem.System, runs, workers int, room int64) error {
	stages := system.Train.Stages
	if len(stages) == 0 {
		stages = []problem.Stage{{}}
	}
	for _, stage := range stages {
		needs, total := memoryNeeds(system, stage, workers), 0.0
		for _, n := range needs {
			total += float64(runs) * n.bytes
		}
		if total > float64(room) {
			most := slices.MaxFunc(needs, func(a, b memoryNeed) int { return cmp.Compare(a.bytes, b.bytes) })
			return system.Errorf(most.key, "the run would need about %.1f GB of memory, and may use %.1f GB: %s", total/gigabyte, float64(room)/gigabyte, most.advice)
		}
	}
	return nil
}

// A memoryNeed is one use of memory, with the setting that governs it.
type memoryNeed struct {
	bytes       float64
	key, advice string
}

// memoryNeeds estimates a stage's peak. The factors were measured, and include the garbage that the collector lets stand.
func memoryNeeds(system *problem.System, stage problem.Stage, workers int) []memoryNeed {
	const (
		perWeight, perWorker = 112, 8
		perCoordinate        = 24 // of a point
		perObserved          = 64 // value of data
		validated            = 512
	)
	var weights, units, observed float64
	for _, n := range system.Networks {
		size := n.LeastSize(len(system.Coordinates))
		weights, units = weights+float64(size.Weights), units+float64(size.Units)
	}
	for _, set := range slices.Concat(system.Data, system.Tests) {
		observed += float64(len(set.Points[0]) * (len(set.Points) + len(set.Observed)))
	}
	optimizer := cmp.Or(stage.Optimizer, system.Train.Optimizer, "auto")
	state := map[string]float64{"auto": 112, "soap": 112, "lbfgs": 800}[optimizer]
	tiles := 2 * kernels.RowBytes * units * float64(len(system.Derivatives())+len(system.Conditions))

	stated, setting := system.EvaluatedPoints(stage)
	stencil, columns := float64(system.StencilPoints()), float64(len(system.Coordinates))
	points := float64(stated) + validated*stencil
	if cmp.Or(stage.Points, system.Train.Points) == 0 && len(system.Equations) > 0 {
		// These optimisers get points by the network's size, which are picked among four times as many.
		factor := map[string]float64{"lm": 5, "bfgs": 15, "ssbroyden": 15, "lbfgs": 15}[optimizer]
		points += factor * residualsPerWeight * weights * stencil / float64(len(system.Equations[0].Relations))
	}
	if stencil > 1 {
		columns += 2 // each point's weight, and whether it is the centre
	}
	return []memoryNeed{
		{weights*(perWeight+state) + float64(workers)*(weights*perWorker+tiles), "network.hidden", "use a smaller network"},
		{points * columns * perCoordinate, "train." + setting, "set fewer train." + setting},
		{observed * perObserved, "data", "keep fewer rows of data, with where or sample"},
	}
}
