package track

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Without a loop, belief propagation is exact. Here the first target may have detection 0 or 1, and the second 1 or 2.
func TestPropagationIsExactOnAChain(t *testing.T) {
	const a0, a1, b1, b2, aUnseen, bUnseen = 2.0, 3.0, 5.0, 0.7, 0.4, 1.5
	targets := []*target{{pairs: [2]int{0, 2}, unseen: aUnseen}, {pairs: [2]int{2, 4}, unseen: bUnseen}}
	pairs := []pair{{detection: 0, weight: a0}, {detection: 1, weight: a1}, {detection: 1, weight: b1}, {detection: 2, weight: b2}}
	total := (aUnseen+a0+a1)*(bUnseen+b1+b2) - a1*b1
	want := []float64{1 - a0*(bUnseen+b1+b2)/total, (aUnseen + a0) * (bUnseen + b2) / total, 1 - b2*(aUnseen+a0+a1)/total, 1}
	assert.InDeltaSlice(t, want, propagate(targets, pairs, 4), 1e-12)
}
