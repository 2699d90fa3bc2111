package cli

import (
	"fmt"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"github.com/jetpinn/jetpinn/cases"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Examples, for ~/.bashrc, ~/.zshrc and ~/.config/fish/config.fish:

	eval "$(jetpinn completion bash)"
	eval "$(jetpinn completion zsh)"
	jetpinn completion fish | source`
}

// Each shell calls jetpinn with the line so far in COMP_LINE, and offers files if that gives nothing.
var completionScripts = map[string]string{
	"bash": "complete -o default -o filenames -C jetpinn jetpinn jetpinn-mpi",
	"zsh":  "autoload -Uz compinit bashcompinit; (( $+functions[compdef] )) || compinit; bashcompinit; complete -o default -C jetpinn jetpinn jetpinn-mpi",
	"fish": "complete -c jetpinn -c jetpinn-mpi -a '(COMP_LINE=(commandline -cp) jetpinn)'",
}

func (c *completionCommand) Run(p *process) error {
	_, err := fmt.Fprintln(p.stdout, completionScripts[c.Shell])
	return err
}

// answerShell prints completions, and calls the parser's Exit, if a shell is asking for them.
func answerShell(parser *kong.Kong) {
	builtIn := func(names func() []string) complete.Predictor {
		return complete.PredictFunc(func(complete.Args) []string { return names() })
	}
	// A shell that has a name to offer would offer no files of its own.
	problem := complete.PredictOr(complete.PredictFiles("*.toml"), builtIn(cases.Names))
	kongplete.Complete(parser, kongplete.WithPredictor("problem", problem), kongplete.WithPredictor("study", complete.PredictOr(problem, builtIn(cases.StudyNames))))
}
