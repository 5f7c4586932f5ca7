package run_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// This is "kish filter local-level sites.csv --by site".
func ExampleFilter_by() {
	model, err := catalog.Load("local-level")
	if err != nil {
		log.Fatal(err)
	}
	const text = "site,day,y\nnorth,1,10\nsouth,1,52\nnorth,2,12\nsouth,2,49\nnorth,3,11\nsouth,3,50\n"
	rows, err := table.NewReader(strings.NewReader(text), "sites.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := run.Filter(context.Background(), model, rows, run.Options{Rows: series.Options{By: "site"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, site := range result.Groups {
		fmt.Printf("%s ends at %.0f\n", site.Group, site.State[0].Mean)
	}
	// Output:
	// north ends at 11
	// south ends at 50
}

func TestMemoryDoesNotGrowWithAPanelsRows(t *testing.T) {
	const count, length = 20, 6000
	model, err := catalog.Load("local-level")
	require.NoError(t, err)
	for _, interleaved := range []bool{true, false} {
		text := bytes.NewBufferString("site,t,y\n")
		for i := range count * length {
			site, step := i/length, i%length
			if interleaved {
				site, step = i%count, i/count
			}
			fmt.Fprintf(text, "s%d,%d,%d\n", site, step, i%7)
		}
		rows, err := table.FromBytes(text.Bytes(), "sites.csv", table.Options{})
		require.NoError(t, err)
		var peak, before runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		seen := 0
		_, err = run.Filter(t.Context(), model, rows, run.Options{Rows: series.Options{By: "site"}, Each: func(run.Estimate) {
			if seen++; seen%20_000 == 1 {
				var now runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&now)
				peak.HeapAlloc = max(peak.HeapAlloc, now.HeapAlloc)
			}
		}})
		require.NoError(t, err)
		require.Equal(t, count*length, seen)
		// One batch of estimates takes about 8 MB. The lines alone would take 10 MB more.
		require.Less(t, float64(peak.HeapAlloc)-float64(before.HeapAlloc), 14e6)
		t.Log(peak.HeapAlloc - before.HeapAlloc)
	}
}
