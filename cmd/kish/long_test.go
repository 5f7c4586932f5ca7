//go:build long && unix

package main

import (
	"os"
	"slices"
	"testing"
)

func TestFiftyKillsChangeNothing(t *testing.T) {
	endsAsOneRunWould(t, "150000", slices.Repeat([]os.Signal{os.Kill}, 50)...)
}

func TestMillionsOfRowsTakeFlatMemory(t *testing.T) { streamsInFlatMemory(t, 2_000_000) }
