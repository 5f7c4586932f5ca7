package fitcmd

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/slurm"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

type fitFlags struct {
	model ui.ModelFlags
	out   fitOutputs

	method, profile               string
	estimate, each, priors, boxes []string
	options                       fit.Options // check completes them

	dir                          string
	every                        time.Duration
	prepare, slurm, wait, dryRun bool
	throttle                     int
	sbatch                       []string
	sbatchOptions                []slurm.Option // from check
}

const (
	maxFitUnits      = 10_000
	maxFitIterations = 100_000_000
)

func (f *fitFlags) add(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	ui.ChoiceVar(cmd, &f.method, "method", o.Method.String(), fit.MethodNames(""), "how to fit")
	flags.StringArrayVar(&f.priors, "prior", nil, "estimate a parameter under a prior, as `NAME=PRIOR`, such as 'sd=uniform(0,150)'; repeatable")
	flags.StringSliceVar(&f.estimate, "estimate", nil, "estimate these parameters, as `NAME,...`")
	flags.StringSliceVar(&f.each, "each", nil, "under --by, estimate these once for each series, as `NAME,...`")
	ui.CountVar(cmd, &o.Chains, "chains", "", 4, 1, maxFitUnits, "the number of chains, runs of smc2 or starts of if2")
	ui.CountVar(cmd, &o.Iterations, "iterations", "", 0, 1, maxFitIterations,
		"draws from each chain or run, or passes of each start (default: by method)")
	ui.CountVar(cmd, &o.Warmup, "warmup", "", 0, 0, maxFitIterations, "iterations in which a chain tunes itself (default: by the number of parameters)")
	f.out.Add(cmd)

	f.model.Add(cmd)
	f.model.Particles, f.model.ParamsAreStart = 0, true
	particles := flags.Lookup("particles")
	particles.DefValue, particles.Usage = "0", "the number of particles in each filter (default: chosen by the method)"
	ui.CountVar(cmd, &o.MaxParticles, "max-particles", "", 0, 1, smc.MaxParticles, "the most that pmmh and smc2 may choose (default: by the number of rows)")

	flags.StringVar(&f.profile, "profile", "", "find a profile likelihood and its interval with if2, as `NAME=LO:HI:COUNT`")
	flags.StringArrayVar(&f.boxes, "box", nil, "where if2 searches, as `NAME=LO:HI`; repeatable (default: from the prior)")
	flags.Float64Var(&o.Perturbation, "perturbation", 0, "the `SD` of if2's random walk over its first pass, on the logit scale of the box")
	flags.Float64Var(&o.Cooling, "cooling", 0, "the `FRACTION` of that which is left after 50 passes")
	ui.CountVar(cmd, &o.Replicates, "replicates", "", 0, 2, maxFitUnits, "how many filters give the log-likelihood at the end of each search")

	flags.StringVar(&f.dir, "dir", "", "keep the fit in the folder `DIR`, and go on from it if it exists")
	_ = cmd.MarkFlagDirname("dir") // The flag exists.
	addFitInterval(cmd, &f.every)
	flags.BoolVar(&f.prepare, "prepare", false, "only make the folder, for 'kish unit' to work in")
	flags.BoolVar(&f.slurm, "slurm", false, "submit the unfinished units to Slurm as a job array")
	flags.StringArrayVar(&f.sbatch, "sbatch", nil, "give sbatch an `OPTION`, such as time=2:00:00 or partition=long; repeatable")
	ui.CountVar(cmd, &f.throttle, "throttle", "", 0, 1, maxFitUnits, "the most tasks of the array that run at once (default no limit)")
	flags.BoolVar(&f.wait, "wait", false, "wait for Slurm, and give the result")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the batch scripts, and neither write nor submit anything")
}

// settingOfFlag has the library's names for the flags that only some methods use.
var settingOfFlag = map[string]string{
	"warmup": "Warmup", "max-particles": "MaxParticles", "proposal": "Filter", "resampler": "Filter", "threshold": "Filter",
	"profile": "Profile", "box": "Box", "perturbation": "Perturbation", "cooling": "Cooling", "replicates": "Replicates",
}

// check refuses flags that would do nothing, and works out the options.
func (f *fitFlags) check(cmd *cobra.Command) (err error) {
	given, o := cmd.Flags().Changed, &f.options
	if given("profile") && !given("method") {
		f.method = fit.MethodNames("Profile")[0]
	}
	for _, flag := range slices.Sorted(maps.Keys(settingOfFlag)) {
		if methods := fit.MethodNames(settingOfFlag[flag]); given(flag) && !slices.Contains(methods, f.method) {
			return usage.Errorf("--%s is for --method %s, not %s", flag, strings.Join(methods, " or "), f.method)
		}
	}
	switch {
	case given("particles") && given("max-particles"):
		return usage.Errorf("-n fixes the number of particles, so --max-particles has nothing to cap; give one of them")
	case given("perturbation") && !(o.Perturbation > 0), given("cooling") && !(o.Cooling > 0):
		return usage.Errorf("--perturbation and --cooling must be above 0")
	case given("warmup") && o.Warmup == 0:
		o.Warmup = fit.NoWarmup
	}
	if given("profile") {
		if o.Profile, o.ProfileValues, err = parseProfile(f.profile); err != nil {
			return err
		}
	}
	o.Particles, o.Seed = f.model.Particles, f.model.Seed
	if err := o.Method.UnmarshalText([]byte(f.method)); err != nil {
		return err
	}
	return f.checkPlace(given)
}

// checkPlace checks the flags that say where the fit runs.
func (f *fitFlags) checkPlace(given func(flag string) bool) (err error) {
	for _, flag := range []string{"sbatch", "throttle", "wait", "dry-run"} {
		if given(flag) && !f.slurm {
			return usage.Errorf("--%s needs --slurm", flag)
		}
	}
	for _, flag := range []string{"slurm", "prepare", "checkpoint-every"} {
		if given(flag) && f.dir == "" {
			return usage.Errorf("--%s needs --dir, a folder to keep the fit in", flag)
		}
	}
	switch {
	case given("dir") && f.dir == "":
		return usage.Errorf("--dir needs the name of a folder")
	case f.prepare && f.slurm:
		return usage.Errorf("--prepare runs nothing, so it cannot go with --slurm; --dry-run shows the scripts")
	case f.prepare && f.out != (fitOutputs{}):
		return usage.Errorf("--prepare runs nothing; give --out, --forecast and the plots to kish merge")
	case f.slurm && !f.wait && (f.out.Path == ui.Stdio || f.out.forecastOut == ui.Stdio):
		return usage.Errorf("a table on standard output needs --wait, since the jobs run later")
	case f.slurm && given("workers"):
		return usage.Errorf("each task uses the CPUs that Slurm gives it; in place of --workers give --sbatch cpus-per-task=%d", max(f.model.Workers, 1))
	}
	if f.sbatchOptions, err = slurm.ParseOptions(f.sbatch); err != nil {
		return usage.Mark(err)
	}
	if f.slurm && !f.dryRun {
		return slurm.Check()
	}
	return nil
}

// parseRange reads NAME=LO:HI and then so many more numbers, each after a colon.
func parseRange(text string, more int) (name string, numbers []float64, ok bool) {
	name, rest, _ := strings.Cut(text, "=")
	for part := range strings.SplitSeq(rest, ":") {
		v, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return "", nil, false
		}
		numbers = append(numbers, v)
	}
	return strings.TrimSpace(name), numbers, len(numbers) == 2+more && numbers[0] < numbers[1]
}

func parseProfile(text string) (name string, values []float64, err error) {
	name, numbers, ok := parseRange(text, 1)
	if !ok || name == "" || numbers[2] != math.Floor(numbers[2]) || numbers[2] < 2 || numbers[2] > maxFitUnits {
		return "", nil, usage.Errorf("--profile %s: the form is NAME=LO:HI:COUNT, with LO below HI and 2 to %s points, such as rho=0.9:0.99:10",
			text, words.Count(maxFitUnits))
	}
	low, high, n := numbers[0], numbers[1], int(numbers[2])
	for i := range n {
		share := float64(i) / float64(n-1)
		// Rounding gives 0.93 and not 0.9299999999999999, on every processor.
		v, _ := strconv.ParseFloat(strconv.FormatFloat(float64(low*(1-share))+float64(high*share), 'g', 14, 64), 64)
		values = append(values, v)
	}
	return name, values, nil
}
