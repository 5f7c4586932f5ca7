package trackcmd_test

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/trackcmd"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
)

func Example() {
	var out strings.Builder
	args := strings.Fields("track - --json")
	ui.Run(context.Background(), trackcmd.Commands, args, strings.NewReader("t,x,y\n0,0,0\n1,5,0\n2,10,0\n"), &out, io.Discard)
	fmt.Println(regexp.MustCompile(`"fixes": \d+`).FindString(out.String()))
	// Output: "fixes": 3
}
