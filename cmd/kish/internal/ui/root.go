// Package ui is what the commands share: flags, warnings, progress, JSON and output files.
package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
)

// Exit statuses.
const (
	statusDone = iota
	statusFailed
	statusUsage
)

// DefaultSeed is fixed so that a run repeats.
const DefaultSeed = 1

// App is what one run of the command shares.
type App struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	JSON           bool // --json
	TableOnStdout  bool // so the summary goes to standard error
	console
}

// A Command makes one of the commands.
type Command func(*App) *cobra.Command

// Main runs the command on the process's arguments and returns its exit status.
func Main(commands []Command) int {
	ctx, stop := untilSignalled()
	defer stop()
	surviveClosedPipes()
	return Run(ctx, commands, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run is like [Main] with everything given. Cancelling ctx acts as an interrupt.
func Run(ctx context.Context, commands []Command, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &App{Stdin: stdin, Stdout: standardOutput{stdout}, Stderr: stderr}
	root := a.newRoot(commands)
	root.SetArgs(append([]string{}, args...))
	started := false
	markStart(root, &started)
	cmd, err := checkWords(root, args)
	if err == nil {
		cmd, err = root.ExecuteContextC(ctx)
	}
	a.countRepeats()
	switch {
	case err == nil, store.IsClosedPipe(err):
		return statusDone
	case errors.Is(err, context.Canceled) && errors.Unwrap(err) == nil:
		err = errors.New("interrupted")
	}
	fmt.Fprintln(stderr, "kish:", PrintableLines(err.Error()))
	if usage.Is(err) || !started {
		fmt.Fprintf(stderr, "See '%s --help'.\n", cmd.CommandPath())
		return statusUsage
	}
	return statusFailed
}

// markStart notes when a command's own code begins: whatever cobra refuses before that
// is wrong usage.
func markStart(root *cobra.Command, started *bool) {
	for _, cmd := range root.Commands() {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				*started = true
				return run(cmd, args)
			}
		}
	}
}

func (a *App) newRoot(commands []Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "kish",
		Short: "Particle filters, state-space fitting and effective sample size",
		Long: `kish estimates a hidden state from noisy rows of data, fits the model behind it,
and tells how much a set of weights is really worth.

MODEL is a built-in model (see 'kish models') or a .kish file. DATA is a table,
or - for standard input. Exit status: 0 done, 1 failed, 2 wrong usage.`,
		Example: `  kish demo
  kish filter sv prices.csv --returns --plot volatility.png
  kish fit local-level nile.csv
  kish ess survey.csv --weights pw`,
		Version:       Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(suggestFlag)
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetVersionTemplate("kish {{.Version}}\n")
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print one JSON object instead of the summary")
	for _, newCommand := range commands {
		root.AddCommand(newCommand(a))
	}
	return root
}

// Version is the module's, which the go command takes from the tag or commit.
func Version() string {
	v := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		v = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", v, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
