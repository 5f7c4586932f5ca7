package usage_test

import (
	"fmt"
	"io"

	"github.com/kish-smc/kish/internal/usage"
)

func Example() {
	err := fmt.Errorf("--method: %w", usage.Unknown("method", "pmhh", []string{"pmmh", "if2"}))
	fmt.Println(usage.Is(err), usage.Is(io.EOF), err)
	// Output: true false --method: unknown method "pmhh" (did you mean pmmh?); the choices are pmmh, if2
}
