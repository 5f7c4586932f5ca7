package catalog

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/series"
)

// A Track is what a [Series] remembers from row to row: of its positions, and of its covariates.
type Track struct {
	Origin  *gps.Origin `json:"origin,omitempty"`  // the place that x and y count from, if the rows are in degrees
	Last    gps.Origin  `json:"last,omitzero"`     // the latest of each coordinate
	Waiting bool        `json:"waiting,omitempty"` // for the first fix, which the prior is about

	Covariates Prefix `json:"covariates,omitzero"`
}

// prepareTrack fits cv to a log. The optimal proposal is the default because after a long
// gap no blind move lands near the next fix.
func prepareTrack(s *Series) error {
	s.Proposal = "optimal"
	g, err := findGeography(s)
	if err != nil {
		return err
	}
	if !s.resumed {
		readFirstFixes(s, g)
	}
	return nil
}

func isWhole(f models.Fix) bool { return !math.IsNaN(f.X + f.Y) }

func readFirstFixes(s *Series, g *geography) {
	rows, convert := firstFixes(s), func(r series.Row) models.Fix { return fixOf(Row(r)) }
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
		warnOfDegrees(s, fixes)
	}
	setTrackDefaults(s, fixes, g != nil)
}

// firstFixes returns the head, or more of a file whose receiver was slow to find itself.
func firstFixes(s *Series) []series.Row {
	const patience = 10_000 // rows
	isFix := func(r series.Row) bool { return math.Abs(r.Values[0])+math.Abs(r.Values[1]) > 0 }
	if s.Rows.Table().Live() || slices.ContainsFunc(s.head[:min(len(s.head), headRows/2)], isFix) {
		return s.head
	}
	rows, _ := s.Rows.Peek(patience) // An error comes again when its row is taken.
	return rows[:min(len(rows), slices.IndexFunc(rows, isFix)+headRows)]
}

// setTrackDefaults takes what the user has not given from the first fixes. A table in metres
// keeps the model's defaults if it starts as they say.
func setTrackDefaults(s *Series, fixes []models.Fix, degrees bool) {
	given, _ := models.CV{}.WithParameters(s.Values()) // The count is the model's own.
	m := given.(models.CV)
	if m.Validate() != nil {
		return // Validate says why.
	}
	start, found := findStart(m, fixes)
	if !degrees && (!found || start.fitsPrior(m)) {
		return
	}
	if s.isDefault("x0") && s.isDefault("y0") {
		s.Track.Waiting = true
		if first := slices.IndexFunc(fixes, isWhole); first > 0 {
			fixes = fixes[first:]
			fixes[0].DT = 0
		}
	}
	raise := raiseNoise
	if degrees {
		raise = receiverNoise
	}
	m = raise(m, fixes, s.isDefault("q"), s.isDefault("obs_sd"))
	start, _ = findStart(m, fixes)
	// A spread about the fixes would not suit a mean from elsewhere.
	keep := map[string]bool{
		"pos_sd": !s.isDefault("x0") && !s.isDefault("y0"),
		"vel_sd": !s.isDefault("vx0") && !s.isDefault("vy0"),
	}
	for _, p := range start.asPrior(m).Parameters() {
		if !keep[p.Name] && (p.Initial || p.Value != s.parameter(p.Name).Value) {
			s.setDefault(p.Name, p.Value)
		}
	}
}
