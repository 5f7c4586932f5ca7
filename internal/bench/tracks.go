package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/traffic"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/track"
)

// A trackRun is what a tracker took, in seconds of CPU, and where it put the targets.
type trackRun struct {
	seconds float64
	found   *traffic.Positions
}

// timeTrack returns the least CPU time of a few runs of the whole command, and its table. It is
// piped the input if the file is "-".
func timeTrack(kish, file string, input []byte, runs int, args ...string) (seconds float64, out []byte, err error) {
	seconds = math.Inf(1)
	for range runs {
		var summary bytes.Buffer
		process := exec.Command(kish, append([]string{"track", file, "--out=-", "--workers=1"}, args...)...)
		process.Stdin, process.Stderr = bytes.NewReader(input), &summary
		if out, err = process.Output(); err != nil {
			return 0, nil, fmt.Errorf("kish track: %w\n%s", err, &summary)
		}
		seconds = min(seconds, (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds())
	}
	return seconds, out, nil
}

func trackScans(kish, file string, input []byte, runs int, given map[string]float64) (r trackRun, err error) {
	args := []string{"--detections"}
	for name, value := range given {
		args = append(args, fmt.Sprint("--param=", name, "=", value))
	}
	var out []byte
	if r.seconds, out, err = timeTrack(kish, file, input, runs, args...); err == nil {
		r.found, err = readPositions(out, "x_mean", "y_mean")
	}
	return r, err
}

func readPositions(text []byte, x, y string) (*traffic.Positions, error) {
	t, err := table.FromBytes(text, "positions", table.Options{})
	if err != nil {
		return nil, err
	}
	positions := new(traffic.Positions)
	for t.Next() {
		var row [3]float64
		for k, name := range []string{"t", x, y} {
			if row[k], err = t.Float(t.Find(name)); err != nil {
				return nil, err
			}
		}
		positions.Add(row[0], row[1], row[2])
	}
	return positions, t.Err()
}

// printTrackScaling shows how the time grows with a fleet, and with the targets at one density.
func printTrackScaling() error {
	kish, err := buildKish(false)
	if err != nil {
		return err
	}
	file := filepath.Join(filepath.Dir(kish), "tracks.csv")
	fmt.Println("| work | rows | CPU, s | µs a row |\n|---|--:|--:|--:|")
	measure := func(work string, text []byte, runs int, args ...string) error {
		if err := store.WriteFile(file, text); err != nil {
			return err
		}
		seconds, _, err := timeTrack(kish, file, nil, runs, args...)
		if rows := bytes.Count(text, []byte("\n")) - 1; err == nil {
			fmt.Printf("| %s | %s | %.2f | %.0f |\n", work, words.Count(rows), seconds, 1e6*seconds/float64(rows))
		}
		return err
	}
	for _, size := range []struct{ scale, runs int }{{1, 3}, {10, 1}} {
		if err := measure(fmt.Sprint("a fleet of ", 5*size.scale), fleetLog(5*size.scale), size.runs); err != nil {
			return err
		}
		_, scans := traffic.Crossing(1, size.scale)
		if err := measure(fmt.Sprintf("%d targets on %d km²", 12*size.scale, size.scale), scanLog(scans), size.runs, "--detections"); err != nil {
			return err
		}
	}
	return nil
}

func fleetLog(vehicles int) []byte {
	text := []byte("t,vehicle,x,y\n")
	for k := range vehicles {
		_, fixes := traffic.Drive(uint64(k), 300, 1, 3)
		for _, f := range fixes {
			text = fmt.Appendf(text, "%v,v%d,%.2f,%.2f\n", f.Time, k, f.X, f.Y)
		}
	}
	return text
}

func scanLog(scans []track.Scan) []byte {
	text := []byte("t,x,y\n")
	for _, scan := range scans {
		for _, z := range scan.Detections {
			text = fmt.Appendf(text, "%v,%.2f,%.2f\n", scan.Time, z[0], z[1])
		}
	}
	return text
}

const scansFile = "data/scans.csv"

// printTrackers sets kish track beside Stone Soup's trackers.
func printTrackers() error {
	scans, err := os.ReadFile(scansFile)
	if err != nil {
		return fmt.Errorf("run this from the root of the checkout: %w", err)
	}
	text, err := os.ReadFile("data/scans-truth.csv")
	if err != nil {
		return err
	}
	truth, err := readPositions(text, "x", "y")
	if err != nil {
		return err
	}
	kish, err := buildKish(false)
	if err != nil {
		return err
	}
	rates, cache, fastest := traffic.Scene(1).Values(), filepath.Dir(kish), math.Inf(1)
	fmt.Println("| tracker | mean GOSPA | CPU, s | speed over the faster peer's |\n|---|--:|--:|--:|")
	for _, row := range []struct {
		name string
		peer bool
		run  func() (trackRun, error)
	}{
		{"Stone Soup's JPDA", true, func() (trackRun, error) { return stoneSoup(cache, "jpda", rates) }},
		{"Stone Soup's GM-PHD", true, func() (trackRun, error) { return stoneSoup(cache, "phd", rates) }},
		{"kish, filtering a pipe", false, func() (trackRun, error) { return trackScans(kish, "-", scans, 5, rates) }},
		{"kish, smoothing the file", false, func() (trackRun, error) { return trackScans(kish, scansFile, nil, 5, rates) }},
		{"the same, given nothing", false, func() (trackRun, error) { return trackScans(kish, scansFile, nil, 5, nil) }},
	} {
		r, err := row.run()
		if err != nil {
			return err
		}
		ratio := fmt.Sprintf("%.0f", fastest/r.seconds)
		if row.peer {
			fastest, ratio = min(fastest, r.seconds), ""
		}
		fmt.Printf("| %s | %.1f | %.3g | %s |\n", row.name, truth.GOSPA(r.found), r.seconds, ratio)
	}
	return nil
}

func stoneSoup(cache, tracker string, rates map[string]float64) (trackRun, error) {
	python, err := pythonWith(cache, "stonesoup")
	if err != nil {
		return trackRun{}, err
	}
	parameters, _ := json.Marshal(rates) // They are finite.
	process := exec.Command(python, filepath.Join(peersDir, "stone_soup.py"), tracker, scansFile, string(parameters))
	process.Env, process.Stderr = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "PYTHONDONTWRITEBYTECODE=1", "PYTHONNOUSERSITE=1"), os.Stderr
	output, err := process.Output()
	if err != nil {
		return trackRun{}, err
	}
	var answer struct {
		Seconds   float64
		Estimates [][3]float64
	}
	err = json.Unmarshal(output, &answer)
	r := trackRun{answer.Seconds, new(traffic.Positions)}
	for _, e := range answer.Estimates {
		r.found.Add(e[0], e[1], e[2])
	}
	return r, err
}
