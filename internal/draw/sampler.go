package draw

// A Sampler does a whole systematic resampling on one goroutine. The zero value is ready,
// and its memory is reused.
type Sampler struct {
	plan      Plan
	workspace Workspace
}

// Sample fills dst with indices into w, whose weights must add up to 1.
func (s *Sampler) Sample(dst []int32, w []float64, key uint64) {
	whole := [1]float64{1}
	s.plan.Begin(Systematic, len(dst), whole[:], whole[:], key)
	s.plan.Settle(&s.workspace)
	s.plan.Spawn(&s.workspace, dst, 0, 0, w)
}
