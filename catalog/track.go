package catalog

import (
	"context"
	"math"
	"slices"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/track"
)

// A Track is what a [Series] remembers from row to row: of its positions, and of its covariates.
type Track struct {
	Origin  *gps.Origin `json:"origin,omitempty"`  // the place that x and y count from, if the rows are in degrees
	Last    gps.Origin  `json:"last,omitzero"`     // the latest of each coordinate
	Waiting bool        `json:"waiting,omitempty"` // for the first fix, which the prior is about
	// If the times are cut to seconds, Rate is the usual number of rows in one, and Count how many the latest has had.
	Rate  int `json:"rate,omitempty"`
	Count int `json:"count,omitempty"`

	Covariates Prefix `json:"covariates,omitzero"`
}

// prepareCV fits cv to a log. The optimal proposal is the default because after a long
// gap no blind move lands near the next fix.
func prepareCV(s *Series) error {
	if s.Proposal = "optimal"; !s.resumed {
		rows := firstFixes(s)
		setTrackDefaults(s, s.inMetres(rows), rows)
	}
	return nil
}

// prepareGPS learns the parameters that are not given, as kish track does.
func prepareGPS(s *Series) error {
	const enough = 30_000 // rows
	if s.resumed {
		return nil
	}
	rows, given, leastSD := s.head, map[string]float64{}, 0.0
	if !s.Rows.Table().Live() {
		rows, _ = s.Rows.Peek(enough) // An error comes again when its row is taken.
	}
	for _, p := range s.Parameters {
		if p.From != ByDefault {
			given[p.Name] = p.Value
		}
	}
	if s.geography != nil {
		leastSD = track.LeastSD
	}
	var fixes []track.Fix
	var time float64
	for i, f := range s.inMetres(rows) {
		time += f.DT
		fixes = append(fixes, track.Fix{Time: time, X: f.X, Y: f.Y, Accuracy: rows[i].Optional})
	}
	learnt, err := track.Learn(context.Background(), fixes, given, leastSD)
	for name, value := range learnt.Values() {
		if value != s.parameter(name).Value {
			s.setDefault(name, value)
		}
	}
	s.Track.Waiting = s.geography != nil && given["x0"] == 0 && given["y0"] == 0
	return err
}

func fixOf(r series.Row) models.Fix { return models.Fix{DT: r.DT, X: r.Values[0], Y: r.Values[1]} }

func isWhole(f models.Fix) bool { return !math.IsNaN(f.X + f.Y) }

// inMetres returns the first rows, which have not been taken, as the model will see them.
func (s *Series) inMetres(rows []series.Row) []models.Fix {
	g, convert := s.geography, fixOf
	if g != nil {
		for _, row := range rows {
			g.anchor(row)
		}
		convert = g.whole
	}
	fixes, clock := make([]models.Fix, len(rows)), s.Track
	for i, row := range rows {
		clock.spread(&row)
		fixes[i] = convert(row)
	}
	if g == nil {
		warnOfDegrees(s, fixes)
	}
	return fixes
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
func setTrackDefaults(s *Series, fixes []models.Fix, rows []series.Row) {
	degrees := s.geography != nil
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
	poorest := m // The prior must allow for what the first fixes state.
	for _, row := range rows[:min(len(rows), 6)] {
		poorest.ObsSD = max(poorest.ObsSD, row.Optional)
	}
	start, _ = findStart(poorest, fixes)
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
