// Package nn holds networks, the model file and the predictor. It is all that a program needs to embed a trained model.
//
// [Load] or [Decode] reads a [Model], and [NewPredictor] compiles the expressions wanted from it, derivatives included.
// [NewSpreadPredictor] also says how far an ensemble's members disagree.
// Points and results are in the user's units. The predictor takes batches a tile at a time, with points in the
// vector lanes, and a few points with a layer's units in the lanes.
//
// For training, a [Graph] describes a family of functions by one vector of weights, and a [Plan] evaluates
// expressions of it on a tile of points, with exact gradients and Jacobian rows.
package nn
