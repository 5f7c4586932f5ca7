package parallel

// Each calls job for i = 0, …, n−1 on at most workers goroutines, and returns when all
// calls have. It is for coarse jobs, such as whole filters.
func Each(n, workers int, job func(worker, i int)) {
	workers = max(min(workers, n), 1)
	New(workers).Run(workers, n, func(worker, i, _ int) { job(worker, i) })
}
