package cli

import (
	"math"
	"os"
	"slices"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc/fit"
)

// builtIns returns a fresh catalogue.
func builtIns() []*model {
	scalar := func(r series.Row) float64 { return r.Values[0] }
	y := []string{"y"}
	return []*model{
		withoutDefaults(entry(models.LocalLevel{X0SD: 1, LevelSD: 1, ObsSD: 1}, scalar, model{
			name: "local-level", about: "a level that wanders, measured with noise",
			observed: y, prepare: scaleLocalLevel,
			equations: `level₀ ~ normal(x0, x0_sd)
level  ~ normal(level, level_sd)
y      ~ normal(level, obs_sd)`,
		})),
		entry(models.DefaultSV(), scalar, model{
			name: "sv", about: "stochastic volatility of returns in percent",
			observed: y, review: reviewReturns,
			equations: `logvar₀ ~ normal(mu, sigma/√(1 − rho²))
logvar  ~ normal(mu + rho·(logvar − mu), sigma)
y       ~ normal(0, vol), where vol = exp(logvar/2)`,
		}),
		entry(models.DefaultGrowth(), scalar, model{
			name: "growth", about: "the nonlinear benchmark, whose state has two modes",
			observed: y,
			equations: `x₀ ~ normal(0, x0_sd)
x  ~ normal(x/2 + 25·x/(1 + x²) + 8·cos(1.2·t), state_sd)
y  ~ normal(x²/20, obs_sd)`,
		}),
		entry(models.DefaultCV(), fixOf, model{
			name: "cv", about: "a target at nearly constant velocity, from noisy positions",
			observed: []string{"x", "y"}, aliases: trackAliases, usesTime: true, prepare: prepareTrack,
			equations: motion + "\nEach measured coordinate is normal(position, obs_sd).",
		}),
		entry(models.DefaultBearings(), func(r series.Row) models.Bearing {
			return models.Bearing{DT: r.DT, Angle: r.Values[0], SensorX: r.Values[1], SensorY: r.Values[2]}
		}, model{
			name: "bearings", about: "the same target, from its direction alone",
			observed: []string{"bearing"}, inputs: []string{"sensor_x", "sensor_y"}, usesTime: true,
			review: reviewBearings, defaultInputs: circlingSensor,
			equations: motion + "\nbearing ~ normal(atan2(y − sensor_y, x − sensor_x), obs_sd), in radians, wrapped.",
		}),
		entry(models.DefaultSIR(), func(r series.Row) models.Count {
			return models.Count{DT: r.DT, Y: r.Values[0]}
		}, model{
			name: "sir", about: "an epidemic, from counts of the infected",
			observed: y, usesTime: true,
			equations: `One time unit before the first row, s = population − i0 and i = i0.
Each of ceil(dt·substeps) steps of length h draws
  infections ~ binomial(s, 1 − exp(−beta·i·h/population))
  recoveries ~ binomial(i, 1 − exp(−gamma·h))
y ~ poisson(rho·i + 1e-6)`,
		}),
	}
}

const motion = `At first, position ~ normal((x0, y0), pos_sd) and velocity ~ normal((vx0, vy0), vel_sd).
On each axis position gains dt·velocity, and both gain noise of covariance q·[dt³/3, dt²/2; dt²/2, dt].`

// entry completes a catalogue entry from the library's model at its defaults.
func entry[S, Y any](defaults fit.Parametric[S, Y], row func(series.Row) Y, m model) *model {
	m.params, m.family = defaults.Parameters(), &adapter[S, Y]{build: defaults.WithParameters, row: row}
	return &m
}

func withoutDefaults(m *model) *model {
	for i := range m.params {
		m.params[i].Value = math.NaN()
	}
	return m
}

// circlingSensor goes round the origin, far enough out to see a target that starts there.
func circlingSensor(step int) []float64 {
	const radius, turn = 100, 0.05
	sin, cos := math.Sincos(turn * float64(step))
	return []float64{math.Round(radius*cos*1e3) / 1e3, math.Round(radius*sin*1e3) / 1e3}
}

func builtInNames() []string {
	var names []string
	for _, m := range builtIns() {
		names = append(names, m.name)
	}
	return names
}

// loadModel resolves MODEL.
func loadModel(arg string) (*model, error) {
	all := builtIns()
	name := canonicalModelName(arg)
	if i := slices.IndexFunc(all, func(m *model) bool { return m.name == name }); i >= 0 {
		return all[i], nil
	}
	info, err := os.Stat(arg)
	exists := err == nil && !info.IsDir()
	switch {
	case exists && slices.Contains(tableExtensions, ui.FileExtension(arg)):
		return nil, ui.Usagef("%s looks like a table, but MODEL comes first: %s, or a .kish file", arg, strings.Join(builtInNames(), ", "))
	case exists || ui.FileExtension(arg) == "kish":
		return loadTextModel(arg)
	case exampleHint(arg) != "":
		return nil, ui.Usagef("%s is not built in%s", arg, exampleHint(arg))
	}
	return nil, ui.Usagef("%w, or a .kish file", ui.Unknown("model", arg, builtInNames()))
}

var tableExtensions = []string{"csv", "tsv", "jsonl", "ndjson", "gz"}
