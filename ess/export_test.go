package ess

const PileChunk = pileChunk
