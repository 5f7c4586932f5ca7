package output_test

import (
	"cmp"
	"os"

	"github.com/kish-smc/kish/internal/output"
)

func ExampleCreate() {
	t, _ := output.Create(output.Destination{Writer: os.Stdout}, []string{"x"})
	defer t.Discard()
	t.Float(1.5)
	_ = cmp.Or(t.EndRow(), t.Commit())
	// Output:
	// x
	// 1.5
}
