package cli

type studyCommand struct{}
