package parallel_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/parallel"
)

func ExampleEach() {
	squares := make([]int, 5)
	parallel.Each(len(squares), 3, func(_, i int) { squares[i] += i * i })
	fmt.Println(squares)
	// Output: [0 1 4 9 16]
}

func TestAPanicReachesTheCaller(t *testing.T) {
	assert.Panics(t, func() { parallel.Each(9, 3, func(_, _ int) { panic("broken") }) })
}
