package main

import (
	"testing"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestMatchesTheKalmanFilter(t *testing.T) { testkit.FiltersTheNile(t, main, 10_000) }
