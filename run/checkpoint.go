package run

import (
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

// A header is all of a checkpoint but the filter. docs/formats.md describes it.
type header struct {
	Model      string                `json:"model"`
	Params     map[string]savedParam `json:"params"`
	Settings   map[string]string     `json:"settings"`
	Series     series.State          `json:"series"`
	Track      catalog.Track         `json:"track"`
	ESS        ESS                   `json:"ess"`
	Errors     Errors                `json:"errors"`
	Checks     Checks                `json:"checks"`
	Verdict    Verdict               `json:"verdict"`
	Impossible int                   `json:"impossible"`
	Table      output.Mark           `json:"table"`
}

type savedParam struct {
	Value float64        `json:"value"`
	From  catalog.Origin `json:"from"`
}

func writeCheckpoint(w io.Writer, h header, f *filter) error {
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return checkpointFormat.Write(w, func(w io.Writer) error {
		if _, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...)); err != nil {
			return err
		}
		return f.Save(w)
	})
}

// readCheckpoint checks the whole file, and returns its header and its saved filter.
func readCheckpoint(file *os.File) (*header, io.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	} else if info.Size() == 0 {
		return nil, nil, errors.New("it is empty")
	}
	data, version, err := checkpointFormat.Open(file, info.Size())
	if err != nil {
		return nil, nil, err
	}
	var length uint32
	var stored struct {
		header
		Memo map[string]store.Float `json:"memo"`
	}
	if binary.Read(data, binary.LittleEndian, &length) != nil || json.NewDecoder(io.NewSectionReader(data, 4, int64(length))).Decode(&stored) != nil {
		return nil, nil, store.ErrDamaged
	}
	if version == 1 {
		stored.takeMemo(stored.Memo)
	}
	return &stored.header, io.NewSectionReader(data, 4+int64(length), data.Size()), nil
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
