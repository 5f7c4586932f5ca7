package cli

import (
	"fmt"
	"io"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

func (run *filterRun) columns() []string {
	names := append([]string{run.job.data.TimeName(), "ess", "resampled", "loglik"}, stateColumns(run.components)...)
	for _, e := range run.flags.extensions {
		if e.columns != nil {
			names = append(names, e.columns(run)...)
		}
	}
	return names
}

func (run *filterRun) writeRow(row series.Row, report smc.Report) error {
	if run.table == nil {
		return nil
	}
	t := run.table.Writer
	run.job.writeTime(t, row)
	t.Float(report.ESS)
	writeBit(t, report.Resampled)
	t.Float(report.LogLikelihood)
	writeState(t, run.state)
	for _, e := range run.flags.extensions {
		if e.cells != nil {
			e.cells(run, t, report)
		}
	}
	if err := t.EndRow(); err != nil || !run.job.live {
		return err
	}
	return t.Flush()
}

func writeBit(t *table.Writer, set bool) {
	if set {
		t.Int(1)
	} else {
		t.Int(0)
	}
}

// report prints the summary, which ends with what more writes.
func (run *filterRun) report(more func(w io.Writer)) error {
	j := run.job
	skipped := j.data.State().Skipped + run.impossible
	result := j.result()
	run.ess.addTo(j, result)
	run.errors.addTo(result)
	result["loglik"], result["state"], result["skipped"] = run.logLikelihood, stateObject(run.state), skipped
	if run.flags.replicates > 1 {
		result["loglik_se"], result["replicates"] = run.logLikelihoodSE, run.flags.replicates
	}
	for _, e := range run.flags.extensions {
		if e.result != nil {
			e.result(run, result)
		}
	}
	result["warnings"] = j.app.Warnings()
	return j.app.Report(result, func(w io.Writer) {
		j.describe(w)
		run.saver.describe(w)
		if skipped > 0 {
			fmt.Fprintf(w, "Skipped\t%s, taken as missing\n", words.Plural(skipped, "row"))
		}
		run.ess.describe(j, w)
		for _, e := range run.flags.extensions {
			if e.summarize != nil {
				e.summarize(run, w)
			}
		}
		fmt.Fprintf(w, "Log-likelihood\t%.2f", run.logLikelihood)
		if run.flags.replicates > 1 {
			fmt.Fprintf(w, " ± %.2g (the Monte Carlo error, from %d replicates)", run.logLikelihoodSE, run.flags.replicates)
		}
		fmt.Fprintln(w)
		run.errors.describe(w, run.components)
		describeState(w, "Last row", run.state)
		for _, e := range run.flags.extensions {
			if e.describe != nil {
				e.describe(run, w)
			}
		}
		if more != nil {
			more(w)
		}
	})
}
