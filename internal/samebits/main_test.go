package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/kernel"
)

func Example() {
	printSum(os.Stdout, "the check value of CRC-64/XZ", []byte("123456789"))
	// Output: 995dc9bbdf1939fa the check value of CRC-64/XZ
}

func TestEveryKernelPathPrintsTheSame(t *testing.T) {
	t.Chdir("../..")
	var portable string
	for _, path := range kernel.Paths() {
		var got strings.Builder
		restore := kernel.Use(path)
		err := report(&got)
		restore()
		require.NoError(t, err)
		if path == kernel.Portable {
			portable = got.String()
		}
		require.Equal(t, portable, got.String(), path)
	}
}
