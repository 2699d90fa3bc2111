package diff

// BindForward returns Forward for one arena.
func (j *Jet[T]) BindForward(arena []T) func() { return func() { j.Forward(arena) } }
