//go:build long

package catalog_test

import "testing"

func TestMeaslesGivesThePublishedLikelihood(t *testing.T) {
	requirePublished(t, "measles", "measles-london.csv", "measles-london-covar.csv", 10_000, -3804.9, 1)
}
