package memory_test

import (
	"fmt"

	"github.com/kish-smc/kish/internal/memory"
)

func ExampleCheck() {
	fmt.Println(memory.Check(50e6) == nil, memory.Check(1e17) == nil)
	// Output: true false
}
