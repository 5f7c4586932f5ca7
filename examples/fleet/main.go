// Fleet simulates the GPS log of six vans in a town, with stops, outages and wild fixes, and
// turns it into clean tracks as kish track does.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/track"
)

const (
	vans, seconds, interval = 6, 300, 2
	sd                      = 6    // of a good fix, in metres
	wild                    = 0.02 // the share of fixes that are some 150 m off
)

var (
	depot = gps.Origin{Lat: 48.137, Lon: 11.575}
	start = time.Date(2024, 5, 4, 9, 0, 0, 0, time.UTC)
)

// A van drives straight, and at the end of each street turns a corner, or stops.
type van struct {
	x, y, speed, heading float64
	wanted, bearing      float64 // the speed and the heading that it is making for
	left                 int     // seconds until it chooses again
}

func (v *van) drive(r *random.Stream) {
	if v.left--; v.left < 0 {
		v.left, v.wanted = 15+int(25*r.Float64()), 7+5*r.Float64()
		if u := r.Float64(); u < 0.2 {
			v.wanted = 0
		} else if u < 0.8 {
			v.bearing += math.Copysign(math.Pi/2, r.Normal())
		}
	}
	v.speed += min(max(v.wanted-v.speed, -2), 1.5)
	v.heading += min(max(v.bearing-v.heading, -0.25), 0.25)
	v.x, v.y = v.x+v.speed*math.Cos(v.heading), v.y+v.speed*math.Sin(v.heading)
}

// simulate returns the log, and how many of its fixes are wild.
func simulate(seed uint64) (text []byte, thrown int) {
	r, fleet := random.New(seed), make([]van, vans)
	for k := range fleet {
		heading := 2 * math.Pi * float64(k) / vans
		fleet[k] = van{x: 500 * math.Cos(heading), y: 200 * math.Sin(heading), heading: heading, bearing: heading}
	}
	text = []byte("time,vehicle,lat,lon,true_lat,true_lon\n")
	for t := range seconds {
		for k := range fleet {
			v, outage := &fleet[k], (t-40*k)/20 == 2
			if v.drive(r); t%interval != 0 || outage {
				continue
			}
			x, y := v.x+sd*r.Normal(), v.y+sd*r.Normal()
			if r.Float64() < wild {
				sin, cos := math.Sincos(2 * math.Pi * r.Float64())
				x, y, thrown = x+150*cos, y+150*sin, thrown+1
			}
			lat, lon := depot.Degrees(x, y)
			trueLat, trueLon := depot.Degrees(v.x, v.y)
			text = fmt.Appendf(text, "%s,van %d,%.7f,%.7f,%.7f,%.7f\n", start.Add(time.Duration(t)*time.Second).Format(time.RFC3339), k+1, lat, lon, trueLat, trueLon)
		}
	}
	return text, thrown
}

func clean(ctx context.Context, text []byte) (*track.Result, error) {
	in, err := table.FromBytes(text, "the log", table.Options{})
	if err != nil {
		return nil, err
	}
	fleet, err := track.Open(in, series.Options{})
	if err != nil {
		return nil, err
	}
	return fleet.Run(ctx, track.Settings{})
}

func main() {
	out := flag.String("o", "fleet.png", "the picture to write: .png, .svg or .pdf")
	save := flag.String("log", "", "also write the raw log to this file")
	flag.Parse()

	text, thrown := simulate(1)
	if *save != "" {
		if err := os.WriteFile(*save, text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
	result, err := clean(context.Background(), text)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d vans, %d fixes: %d were thrown, and %d are marked wild\n", len(result.Tracks), result.Fixes, thrown, result.Outliers)
	fmt.Printf("position RMSE %.1f m, against %.1f m for a good fix\n", result.RMSE(), math.Sqrt2*sd)
	if err := plots.Fleet(result).Save(*out); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", *out)
}
