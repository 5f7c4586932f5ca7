package fitcmd_test

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/fitcmd"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
)

func Example() {
	var out strings.Builder
	args := strings.Fields("fit local-level - --method if2 --estimate obs_sd -p x0=0 -p x0_sd=0 -p level_sd=0")
	ui.Run(context.Background(), fitcmd.Commands, args, strings.NewReader("y\n3\n-3\n3\n-3\n"), &out, io.Discard)
	fmt.Println(regexp.MustCompile(`obs_sd  +\d`).FindString(out.String()))
	// Output: obs_sd     3
}
