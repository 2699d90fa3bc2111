package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilSignal returns a context that the first Ctrl-C or SIGTERM cancels. A second one kills the process.
func untilSignal() (context.Context, context.CancelFunc) {
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, release)
	return ctx, release
}

// interruption says how a signal left the command.
type interruption string

func (i interruption) Error() string { return string(i) }
