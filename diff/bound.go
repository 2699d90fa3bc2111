package diff

import "github.com/jetpinn/jetpinn/kernels"

// BindForward returns Forward for one arena. It is quicker for a jet of few rows, as its operands are built only once.
func (j *Jet[T]) BindForward(arena []T) func() {
	if j.forward != nil {
		return func() { j.Forward(arena) }
	}
	z, a, slopes := j.tile(arena, j.rows.Z, j.channels), j.tile(arena, j.rows.A, j.channels), j.tile(arena, j.rows.Slopes, j.slopes)
	n := j.rows.Width * kernels.Lanes[T]()
	return func() {
		j.set.Activate(j.f, a.Data[:n], slopes, z.Data[:n])
		if j.channels > 1 {
			j.set.JetForward(a, z, slopes, j.laplacian)
		}
	}
}
