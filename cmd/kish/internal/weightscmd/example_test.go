package weightscmd_test

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/cmd/kish/internal/weightscmd"
)

func Example() {
	var out strings.Builder
	args := strings.Fields("ess -")
	ui.Run(context.Background(), weightscmd.Commands, args, strings.NewReader("weight\n1\n1\n2\n"), &out, io.Discard)
	fmt.Println(regexp.MustCompile(`[\d.]+ of 3`).FindString(out.String()))
	// Output: 2.667 of 3
}
