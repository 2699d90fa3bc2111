package nn

import "github.com/jetpinn/jetpinn/kernels"

// cachedBytes is about the most that a tile's layers can keep for the way back before memory, not arithmetic, sets the pace.
const cachedBytes = 1 << 20

// findBlocks gives every other sum the chain of dense layers that only it depends on, if the pass is too deep to keep
// them all. Such blocks share their rows, and go forward again on the way back. Doing so with none, or with all, is slower.
func (p *pass[T]) findBlocks() {
	rows, readers := 0, make([]int, len(p.nodes))
	for _, n := range p.live {
		rows += n.height()
		for _, source := range n.sources {
			readers[source.index]++
		}
	}
	if rows*kernels.RowBytes < cachedBytes {
		return
	}
	shares := false
	for end, sum := range p.live {
		if sum.Sources > 0 {
			continue
		}
		start := end
		for shares = !shares; shares && start > 0 && p.live[start-1].Sources > 0 &&
			readers[p.live[start-1].index] == 1 && p.live[start-1].lastReader == p.live[start].index; {
			start--
			p.live[start].inBlock = true
		}
		sum.block = p.live[start:end]
	}
}
