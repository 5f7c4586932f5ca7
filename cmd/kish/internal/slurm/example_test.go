package slurm_test

import (
	"fmt"

	"github.com/kish-smc/kish/cmd/kish/internal/slurm"
)

func ExampleScript() {
	options, _ := slurm.ParseOptions([]string{"-p long --time=2:00:00"})
	text, _ := slurm.Script{
		Name: "kish", Dir: "/runs/50% off", Log: "/runs/50% off/task", Options: options,
		Command: []string{"kish", "unit", "/runs/50% off"},
		Items:   []int{1, 2, 3, 7}, MaxIndex: slurm.DefaultMaxIndex,
	}.Text()
	fmt.Print(text)
	// Output:
	// #!/bin/sh
	// #SBATCH --job-name=kish
	// #SBATCH --output="/runs/50%% off/task-%a.log"
	// #SBATCH --open-mode=append
	// #SBATCH --requeue
	// #SBATCH --signal=B:USR1@10
	// #SBATCH -p long
	// #SBATCH --time=2:00:00
	// #SBATCH --chdir="/runs/50% off"
	// #SBATCH --array=1-3,7
	// exec kish unit '/runs/50% off' "$SLURM_ARRAY_TASK_ID"
}
