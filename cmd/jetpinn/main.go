package main

import (
	"os"

	"github.com/jetpinn/jetpinn/internal/cli"
	"github.com/jetpinn/jetpinn/solvers/cluster"
)

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr, cluster.Alone{})) }
