// Package cases holds the built-in problems, with their data.
//
// A case is an ordinary problem file, NAME.toml, which names its data as data/FOLDER/FILE.
// A README.md in that folder says where the data came from.
package cases
