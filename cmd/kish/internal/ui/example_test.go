package ui_test

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
)

func ExampleRun() {
	status := ui.Run(context.Background(), nil, []string{"--colour"}, nil, io.Discard, os.Stdout)
	fmt.Println(status)
	// Output:
	// kish: unknown flag: --colour
	// See 'kish --help'.
	// 2
}
