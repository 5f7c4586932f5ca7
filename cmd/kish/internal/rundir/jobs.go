package rundir

import (
	"errors"
	"io/fs"

	"github.com/kish-smc/kish/cmd/kish/internal/slurm"
)

// Submission is a job that was sent to Slurm for this folder.
type Submission struct {
	slurm.Job
	Units    []int `json:"units,omitempty"`     // none for a job that merges
	MaxIndex int   `json:"max_index,omitempty"` // see [slurm.Task]
}

const jobsFormat = "kish slurm jobs"

type jobs struct {
	header
	Jobs []Submission `json:"jobs"`
}

// Submissions returns the jobs that were last recorded.
func (f Folder) Submissions() ([]Submission, error) {
	var j jobs
	if err := readVersioned(f.Path(JobsFile), jobsFormat, &j); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return j.Jobs, nil
}

// SetSubmissions records the jobs that may be in the queue. The caller holds [Folder.Lock].
func (f Folder) SetSubmissions(submissions []Submission) error {
	return writeJSON(f.Path(JobsFile), jobs{header{jobsFormat, Version}, submissions})
}
