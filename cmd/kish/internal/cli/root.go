// Package cli is the kish command: flags, files and wording. All that it computes comes
// from the library.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// Exit statuses.
const (
	statusDone = iota
	statusFailed
	statusUsage
)

// defaultSeed is fixed so that a run repeats.
const defaultSeed = 1

// app is what one run of the command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json           bool
	tableOnStdout  bool
	console
}

var commands []func(*app) *cobra.Command

// register adds a command. Each command's file calls it from init.
func register(newCommand func(*app) *cobra.Command) { commands = append(commands, newCommand) }

// Main runs the command on the process's arguments and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	surviveClosedPipes()
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run is like [Main] with everything given. Cancelling ctx acts as an interrupt.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.newRoot()
	root.SetArgs(append([]string{}, args...))
	started := false
	markStart(root, &started)
	cmd, err := checkWords(root, args)
	if err == nil {
		cmd, err = root.ExecuteContextC(ctx)
	}
	a.countRepeats()
	_, wrongUsage := errors.AsType[usageError](err)
	switch {
	case err == nil, errors.Is(err, errOutputClosed):
		return statusDone
	case errors.Is(err, context.Canceled) && errors.Unwrap(err) == nil:
		err = errors.New("interrupted")
	}
	fmt.Fprintln(stderr, "kish:", printableLines(err.Error()))
	if wrongUsage || !started {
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

func (a *app) newRoot() *cobra.Command {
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
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(suggestFlag)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("kish {{.Version}}\n")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object instead of the summary")
	for _, newCommand := range commands {
		root.AddCommand(newCommand(a))
	}
	return root
}

// version is the module's, which the go command takes from the tag or commit.
func version() string {
	v := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		v = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", v, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
