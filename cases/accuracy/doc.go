// Package accuracy holds the long checks of accuracy, as tests behind a build tag:
//
//	go test -tags accuracy -timeout 0 -v ./cases/accuracy [-run /NAME] [-seeds 1,2] [-scale 0.1] [-threads 2]
//
// Each check logs its figures beside their targets, and fails if it misses one. The time budgets are meant for two idle
// cores, and all checks together take over an hour. Those that need third-party data look for it in
// ../shared/data from the repository's root, and are skipped without it.
package accuracy
