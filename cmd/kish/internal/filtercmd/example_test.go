package filtercmd_test

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/filtercmd"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
)

func Example() {
	var out strings.Builder
	args := strings.Fields("filter local-level - -p x0=0 -p x0_sd=3 -p level_sd=1 -p obs_sd=4")
	ui.Run(context.Background(), filtercmd.Commands, args, strings.NewReader("y\n0\n"), &out, io.Discard)
	fmt.Println(regexp.MustCompile(`Log-likelihood.*`).FindString(out.String()))
	// Output: Log-likelihood  -2.53
}
