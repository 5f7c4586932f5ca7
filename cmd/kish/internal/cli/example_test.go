package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/kish-smc/kish/cmd/kish/internal/cli"
)

func ExampleRun() {
	status := cli.Run(context.Background(), []string{"--colour"}, nil, io.Discard, os.Stdout)
	fmt.Println(status)
	// Output:
	// kish: unknown flag: --colour
	// See 'kish --help'.
	// 2
}
