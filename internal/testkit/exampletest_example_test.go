package testkit_test

import (
	"flag"
	"fmt"

	"github.com/kish-smc/kish/internal/testkit"
)

func ExampleOutput() {
	text, err := testkit.Output(func() {
		out := flag.String("o", "", "a file")
		flag.Parse()
		fmt.Println("wrote", *out)
	}, "-o", "a.png")
	fmt.Printf("%q %v\n", text, err)
	// Output: "wrote a.png\n" <nil>
}
