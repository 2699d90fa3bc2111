// Package solvers trains networks to solve a problem.
//
// Three things are kept apart. A [problem.Problem] states the mathematics, and is read from a file or filled in from Go.
// [Options] holds what belongs to one run: threads, a time budget, checkpoints, a cluster and a model to start from. [Solve] returns a [Result],
// with the model, why training stopped, a verdict, the fitted unknowns and the scores.
//
// # What a run does
//
// Coordinates, fields and residuals are first scaled to a size of about 1, so that units do not matter. The loss is the
// weighted sum of each relation's mean squared residual, over equations, conditions and data.
//
// Unless the problem's settings say otherwise, a small network is trained by Levenberg-Marquardt on points that are
// redrawn where the residual is large, and is widened when progress slows. A long or stiff evolution is cut into windows
// of time. Data that outgrow small networks get a wide one and a stochastic optimiser.
//
// The weights that are kept are those with the least loss on a fixed validation set. They are then judged on fresh points.
//
// An ensemble, or a filter's "auto" spacing, takes several such runs, which train side by side.
//
// # Conventions
//
// A nil error means that a model was trained, not that it is right: read [Result.Verdict] and [Result.Warnings].
// Exact solutions and test tables are only scored, and never change the weights.
//
// The model, the scores and the unknowns are in the user's units. Losses are scaled, and compare only within a stage.
//
// Without [Options.Time], the same problem, seed, instruction set and number of threads give the same bits.
//
// Solve does not change its problem, and several calls may run at once. Each has workers of its own.
package solvers
