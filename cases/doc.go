// Package cases holds the built-in problems, with their data, and the built-in studies.
//
// A case is an ordinary problem file, NAME.toml, which names its data as data/FOLDER/FILE.
// A README.md in that folder says where the data came from.
//
// A study is an ordinary study file, studies/NAME.toml, whose problems are cases.
package cases
