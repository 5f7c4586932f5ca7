package ui

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilSignalled returns a context that ends on an interrupt, on SIGTERM, and when the terminal
// hangs up. A second interrupt or SIGTERM ends the process at once. A second SIGHUP does not,
// since both the terminal and the shell send one.
func untilSignalled() (context.Context, context.CancelFunc) {
	ctx := context.Background()
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		hangUps := make(chan os.Signal, 1)
		signal.Notify(hangUps, syscall.SIGHUP)
		var hangUp context.CancelFunc
		ctx, hangUp = context.WithCancel(ctx)
		go func() {
			<-hangUps
			hangUp()
		}()
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
