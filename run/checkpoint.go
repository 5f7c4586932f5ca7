package run

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/series"
)

var checkpointFormat = store.Format{Magic: "KISHCKPT", Version: 2, Name: "a checkpoint of kish filter"}

// A checkpoint has a record for each series: a header, a filter, and that of each draw. docs/files.md describes it.
type header struct {
	// These are of the whole run, and only in the first record.
	Model    string            `json:"model,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	Table    output.Mark       `json:"table,omitzero"`
	Draws    sample            `json:"draws,omitzero"`
	More     int               `json:"more,omitempty"` // records after it

	Params     map[string]savedParam `json:"params"`
	Series     series.State          `json:"series"`
	Track      catalog.Track         `json:"track"`
	ESS        ESS                   `json:"ess"`
	Errors     Errors                `json:"errors"`
	Checks     Checks                `json:"checks"`
	Verdict    Verdict               `json:"verdict"`
	Impossible int                   `json:"impossible"`
	Lost       bool                  `json:"lost,omitempty"`
	Surprise   surpriseWatch         `json:"surprise"`
}

type savedParam struct {
	Value float64        `json:"value"`
	From  catalog.Origin `json:"from"`
}

// writeCheckpoint adds the runners' own parts to the header of the whole run.
func writeCheckpoint(file io.Writer, h header, runners []*runner) error {
	buffer := bufio.NewWriterSize(file, 1<<16)
	err := checkpointFormat.Write(buffer, func(w io.Writer) error {
		h.More = len(runners) - 1
		for _, r := range runners {
			r.describe(&h)
			text, err := json.Marshal(h)
			if err == nil {
				_, err = w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...))
			}
			if err = cmp.Or(err, r.eachFilter(func(f *filter) error { return f.Save(w) })); err != nil {
				return err
			}
			h = header{}
		}
		return nil
	})
	return cmp.Or(err, buffer.Flush())
}

func (r *runner) describe(h *header) {
	h.Params, h.Series, h.Track, h.Impossible = map[string]savedParam{}, *r.data.Rows.State(), r.data.Remembered(), r.impossible
	h.ESS, h.Errors, h.Checks, h.Verdict = r.result.ESS, r.result.Errors, r.result.Checks, r.result.Verdict
	h.Lost, h.Surprise = r.gate.lost, r.surprise
	for _, p := range r.data.Parameters {
		h.Params[p.Name] = savedParam{p.Value, p.From}
	}
}

// restore undoes describe, but for the rows, and reads the filters.
func (r *runner) restore(h *header, saved io.Reader) error {
	r.result.ESS, r.result.Errors.Sums, r.result.Checks, r.result.Resumed = h.ESS, h.Errors.Sums, h.Checks, h.ESS.Steps
	r.result.Verdict, r.impossible, r.gate.lost, r.surprise = h.Verdict, h.Impossible, h.Lost, h.Surprise
	return r.eachFilter(func(f *filter) error { return f.Restore(saved) })
}

// eachFilter goes through those of a series in the order of a checkpoint.
func (r *runner) eachFilter(do func(*filter) error) error {
	err := do(r.filter)
	for i := 0; err == nil && r.ensemble != nil && i < len(r.ensemble.members); i++ {
		err = do(r.ensemble.members[i].filter)
	}
	return err
}

// records reads those of a checkpoint. Each header is followed by its filter.
type records struct {
	io.Reader
	version uint32
}

// openCheckpoint checks the whole file.
func openCheckpoint(file *os.File) (records, error) {
	info, err := file.Stat()
	if err != nil {
		return records{}, err
	} else if info.Size() == 0 {
		return records{}, errors.New("it is empty")
	}
	data, version, err := checkpointFormat.Open(file, info.Size())
	return records{bufio.NewReaderSize(data, 1<<16), version}, err
}

func (c records) header() (*header, error) {
	var length uint32
	var text bytes.Buffer
	var stored struct {
		header
		Memo map[string]store.Float `json:"memo"`
	}
	if binary.Read(c, binary.LittleEndian, &length) != nil {
		return nil, store.ErrDamaged
	}
	if _, err := io.CopyN(&text, c, int64(length)); err != nil || json.Unmarshal(text.Bytes(), &stored) != nil || stored.More < 0 {
		return nil, store.ErrDamaged
	}
	if c.version == 1 {
		stored.takeMemo(stored.Memo)
	}
	return &stored.header, nil
}

// takeMemo reads the numbers that version 1 kept by name.
func (h *header) takeMemo(memo map[string]store.Float) {
	place := func(name string) gps.Origin {
		return gps.Origin{Lat: float64(memo[name+".lat"]), Lon: float64(memo[name+".lon"])}
	}
	if _, ok := memo["origin.lat"]; ok {
		h.Track.Origin, h.Track.Last = new(place("origin")), place("last")
	}
	h.Track.Waiting, h.Checks = memo["before first fix"] != 0, Checks{}
	for key, count := range memo {
		if parts := strings.Split(key, "."); len(parts) == 3 && parts[0] == "pit" {
			check := h.Checks[parts[1]]
			bin, _ := strconv.ParseUint(parts[2], 10, 8)
			check.Histogram[bin%uint64(len(check.Histogram))] = int(count)
			h.Checks[parts[1]] = check
		}
	}
}
