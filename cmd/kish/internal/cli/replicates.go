package cli

import (
	"context"
	"fmt"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/weighted"
)

const maxReplicates = 100_000

// replicate runs further filters, one after the other, for the error of the log-likelihood.
func (run *filterRun) replicate(ctx context.Context, bar *ui.Progress) error {
	logs := []float64{run.filter.LogLikelihood()}
	if run.logLikelihood = logs[0]; run.flags.replicates == 1 {
		return nil
	}
	j := run.job
	f, err := j.newFilter()
	if err != nil {
		return err
	}
	for r := 1; r < run.flags.replicates; r++ {
		if err := f.restart(random.Derive(j.flags.seed, uint64(r))); err != nil {
			return err
		}
		for i, row := range run.kept {
			if _, err := f.step(row); err != nil && (!j.flags.skip || !isSkippable(err)) {
				return fmt.Errorf("replicate %d: %w", r+1, j.rowError(row, err))
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			bar.Set((float64(r) + float64(i)/float64(len(run.kept))) / float64(run.flags.replicates))
		}
		logs = append(logs, f.LogLikelihood())
	}
	run.logLikelihood, run.logLikelihoodSE = weighted.LogMeanExp(logs)
	return nil
}
