// Package catalog holds the named models, and suits any model to a table.
//
// Each named model is a text of package lang. Some also take their defaults from the first
// rows, or warn of data that does not suit them. Package run filters a [Model] through a table.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc/fit"
)

// A Model is a text with values for its parameters.
type Model struct {
	Name    string // in the catalogue, or the path of its file
	BuiltIn bool
	Text    *lang.Model
	// Parameters are in the order of the text. A Value of NaN has to come from the data.
	Parameters []Parameter
	Picture    Picture

	entry
	own         map[string]map[string]Parameter // by the key of a series, and by name
	ownFromFile bool
	ownBorrowed bool // from the model that this is a clone of
	files       map[string]File
	covariates  *covariates
	dataSums    map[string]string
}

// A Parameter is one of a model's, and where its value came from.
type Parameter struct {
	fit.Parameter
	From  Origin
	Draws []float64 // from its posterior, if it has one: see [Model.SetDraws]
}

// An Origin is where a value came from.
type Origin string

// The origins.
const (
	ByDefault Origin = "default"
	FromData  Origin = "data"
	FromFile  Origin = "file"
	Given     Origin = "flag"
)

// IsDefault reports whether nobody chose the value. Another release or processor may give another,
// so work that goes on keeps the one that it began with.
func (o Origin) IsDefault() bool { return o == ByDefault || o == FromData }

// A Picture says how a model's estimates are best drawn.
type Picture struct {
	Track    bool   // x and y in the plane, and any two inputs as the place of a sensor
	Measures string // the component on whose scale the observed column is
	Omit     string // a component that another shows better
}

// An entry is what the catalogue knows of a model besides its text. All but the name is optional.
type entry struct {
	name    string
	picture Picture
	priors  []fit.Parameter     // equal to the text's, but stored fits depend on how these round
	scaled  bool                // every default comes from the data
	prepare func(*Series) error // sets defaults from the first rows
	review  func(*Series)       // warns of data that does not suit the model
	inputs  func(step int) []float64
}

var entries = []entry{
	{name: "local-level", scaled: true, prepare: scaleLocalLevel, picture: Picture{Measures: "level"}},
	{name: "sv", priors: models.SV{}.Parameters(), review: reviewReturns, picture: Picture{Omit: "logvar"}},
	{name: "growth"},
	{name: "cv", priors: models.CV{}.Parameters(), prepare: prepareCV, picture: Picture{Track: true}},
	{name: "gps", prepare: prepareGPS, picture: Picture{Track: true}},
	{name: "bearings", priors: models.Bearings{}.Parameters(), review: reviewBearings, inputs: circlingSensor, picture: Picture{Track: true}},
	{name: "sir", priors: models.SIR{}.Parameters(), review: reviewRates, picture: Picture{Measures: "i"}},
	{name: "sv-t"}, {name: "ricker"}, {name: "seir"},
	{name: "measles"}, {name: "cholera", picture: Picture{Measures: "D"}}, {name: "blowflies", picture: Picture{Measures: "N[0]"}},
	{name: "structural", prepare: scaleStructural, picture: Picture{Measures: "level"}},
	{name: "seir-age"}, {name: "nowcast", picture: Picture{Omit: "logR"}},
	{name: "sv-leverage", review: reviewReturns, picture: Picture{Omit: "logvar"}},
}

// circlingSensor goes round the origin, far enough out to see a target that starts there.
func circlingSensor(step int) []float64 {
	const radius, turn = 100, 0.05
	sin, cos := math.Sincos(turn * float64(step))
	return []float64{math.Round(radius*cos*1e3) / 1e3, math.Round(radius*sin*1e3) / 1e3}
}

// Names lists the built-in models.
func Names() (names []string) {
	for _, e := range entries {
		names = append(names, e.name)
	}
	return names
}

// Load returns the built-in model of that name, or else compiles the file.
func Load(name string) (*Model, error) {
	plain := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	if k := slices.Index(Names(), plain); k >= 0 {
		return entries[k].load()
	}
	info, err := os.Stat(name)
	exists, extension := err == nil && !info.IsDir(), filepath.Ext(plain)
	switch {
	case exists && slices.Contains([]string{".csv", ".tsv", ".jsonl", ".ndjson", ".gz", ".xlsx", ".parquet"}, extension):
		return nil, usage.Errorf("%s looks like a table, but MODEL comes first: %s, or a .kish file", name, strings.Join(Names(), ", "))
	case !exists && extension != ".kish":
		return nil, usage.Errorf("%w, or a .kish file", usage.Unknown("model", name, Names()))
	}
	text, err := lang.Load(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		hint := ""
		if stem := strings.TrimSuffix(plain, extension); slices.Contains(Names(), stem) {
			hint = fmt.Sprintf("; 'kish models %s --source > %[1]s.kish' writes that text model", stem)
		}
		return nil, fmt.Errorf("cannot read %s: %w%s", name, failure.Err, hint)
	} else if err != nil {
		return nil, err
	}
	return New(name, text), nil
}

func (e entry) load() (*Model, error) {
	source, err := fs.ReadFile(lang.Examples(), e.name+".kish")
	if err != nil {
		return nil, err
	}
	text, err := lang.Compile(e.name, string(source))
	if err != nil {
		return nil, err
	}
	m := New(e.name, text)
	m.BuiltIn, m.entry, m.Picture = true, e, e.picture
	m.setPriors(e.priors)
	for k := range m.Parameters {
		if e.scaled {
			m.Parameters[k].Value = math.NaN()
		}
	}
	return m, nil
}
