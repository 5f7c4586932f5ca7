package cli

import (
	"cmp"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/gps"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/series"
)

func fixOf(r series.Row) models.Fix { return models.Fix{DT: r.DT, X: r.Values[0], Y: r.Values[1]} }

// prepareTrack fits cv to a log. The optimal proposal is the default because after a long
// gap no blind move lands near the next fix.
func prepareTrack(j *job) error {
	j.proposal = cmp.Or(j.proposal, optimalProposal)
	g, err := findGeography(j)
	if err != nil {
		return err
	}
	if !j.resumed {
		readFirstFixes(j, g)
	}
	if j.memo[beforeFirstFix] != 0 {
		holdUntilFirstFix(j)
	}
	return nil
}

// beforeFirstFix is a key of job.memo, set while a prior about the first fix waits for it.
const beforeFirstFix = "before first fix"

// holdUntilFirstFix stops time in the empty rows that a receiver logs while it starts up.
// Otherwise the particles would scatter, and few would be left at the first fix.
func holdUntilFirstFix(j *job) {
	project := j.transform
	j.transform = func(row *series.Row) {
		if project != nil {
			project(row)
		}
		if j.memo[beforeFirstFix] != 0 {
			if row.DT = 0; isWhole(fixOf(*row)) {
				delete(j.memo, beforeFirstFix)
			}
		}
	}
}

func isWhole(f models.Fix) bool { return !math.IsNaN(f.X + f.Y) }

func readFirstFixes(j *job, g *geography) {
	rows, convert := firstFixes(j), fixOf
	if g != nil {
		for _, row := range rows {
			g.anchor(row)
		}
		convert = g.whole
	}
	fixes := make([]models.Fix, len(rows))
	for i, row := range rows {
		fixes[i] = convert(row)
	}
	if g == nil {
		warnOfDegrees(j, fixes)
	}
	setTrackDefaults(j, fixes, g != nil)
}

// firstFixes returns the head, or more of a file whose receiver was slow to find itself.
func firstFixes(j *job) []series.Row {
	const patience = 10_000 // rows
	isFix := func(r series.Row) bool { return math.Abs(r.Values[0])+math.Abs(r.Values[1]) > 0 }
	if j.live || slices.ContainsFunc(j.head[:min(len(j.head), headRows/2)], isFix) {
		return j.head
	}
	rows, _ := j.data.Peek(patience) // An error comes again when its row is taken.
	return rows[:min(len(rows), slices.IndexFunc(rows, isFix)+headRows)]
}

// setTrackDefaults takes what the user has not given from the first fixes. A table in metres
// keeps the model's defaults if it starts as they say.
func setTrackDefaults(j *job, fixes []models.Fix, degrees bool) {
	given, _ := models.CV{}.WithParameters(j.values) // The count is the model's own.
	m := given.(models.CV)
	if m.Validate() != nil {
		return // inspect says why.
	}
	start, found := gps.FindStart(m, fixes)
	if !degrees && (!found || start.FitsPrior(m)) {
		return
	}
	if j.isDefault("x0") && j.isDefault("y0") {
		j.memo[beforeFirstFix] = 1
		if first := slices.IndexFunc(fixes, isWhole); first > 0 {
			fixes = fixes[first:]
			fixes[0].DT = 0
		}
	}
	raise := gps.RaiseNoise
	if degrees {
		raise = gps.ReceiverNoise
	}
	m = raise(m, fixes, j.isDefault("q"), j.isDefault("obs_sd"))
	start, _ = gps.FindStart(m, fixes)
	// A spread about the fixes would not suit a mean from elsewhere.
	keep := map[string]bool{
		"pos_sd": !j.isDefault("x0") && !j.isDefault("y0"),
		"vel_sd": !j.isDefault("vx0") && !j.isDefault("vy0"),
	}
	for _, p := range start.AsPrior(m).Parameters() {
		if !keep[p.Name] && (p.Initial || p.Value != j.value(p.Name)) {
			j.setDefault(p.Name, p.Value)
		}
	}
}
