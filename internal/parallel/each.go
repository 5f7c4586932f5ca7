package parallel

// Each calls job for i = 0, …, n−1 on at most workers goroutines, and returns when all
// calls have. It is for coarse jobs, such as whole filters.
func Each(n, workers int, job func(worker, i int)) {
	p := New(max(min(workers, n), 1))
	for k := range p.seats { // There is no next round for a helper to spin for.
		p.seats[k].start = func() { p.work(k) }
	}
	p.Run(workers, n, func(worker, i, _ int) { job(worker, i) })
}
