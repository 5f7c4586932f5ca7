package parquet_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/table/parquet"
)

var options = table.Options{Decoders: []table.Decoder{parquet.Decoder{}}}

func TestTypesAreReadForWhatTheyStandFor(t *testing.T) {
	for file, want := range map[string]map[string]string{
		"int96": {"naive": "2020-03-04 05:06:07.25"},
		"types": {
			"float32": "0.1", "float16": "-1.5", "uint32": "4000000000", "int8": "-5", "decimal": "-1.250", "flag": "1",
			"date": "1968-12-31", "clock": "14:30:05", "naive": "2020-03-04 05:06:07.25", "utc": "2020-03-04T05:06:07.25Z",
			"category": `a, "b"`, "position.lat": "48.5", "list": "(a list)", "bytes": "(bytes)",
		},
	} {
		r, err := table.Open("testdata/"+file+".parquet", options)
		require.NoError(t, err)
		require.True(t, r.Next())
		got := map[string]string{}
		for k, c := range r.Columns() {
			got[c.Name] = r.Text(k)
		}
		assert.Equal(t, want, got)
		assert.NoError(t, r.Close())
	}
}

func written[Row any](t *testing.T, rows []Row) []byte {
	var b bytes.Buffer
	require.NoError(t, pq.Write(&b, rows, pq.MaxRowsPerRowGroup(700)))
	return b.Bytes()
}

// firstColumn reads it as numbers, from a stream.
func firstColumn(content []byte) (values []float64, _ error) {
	r, err := table.NewReader(bytes.NewReader(content), "f", options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for r.Next() {
		v, err := r.Float(0)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, r.Err()
}

func TestEveryRowOfEveryGroupIsReadExactly(t *testing.T) {
	var rows []struct{ Y float64 }
	var want []float64
	for i := range 2500 {
		rows, want = append(rows, struct{ Y float64 }{float64(i) / 7}), append(want, float64(i)/7)
	}
	got, err := firstColumn(written(t, rows))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestOnlyTextIsInDoubtAboutItsDecimalMark(t *testing.T) {
	got, err := firstColumn(written(t, []struct{ Y float64 }{{963}, {1.125}}))
	require.NoError(t, err)
	assert.Equal(t, []float64{963, 1.125}, got)
	_, err = firstColumn(written(t, []struct{ Y string }{{"963"}, {"1.125"}}))
	assert.ErrorIs(t, err, table.ErrAmbiguous)
}

func TestALoneColumnKeepsItsNulls(t *testing.T) {
	got, err := firstColumn(written(t, []struct{ Y *float64 }{{new(1.5)}, {nil}, {new(2.5)}}))
	require.NoError(t, err)
	assert.Equal(t, "[1.5 NaN 2.5]", fmt.Sprint(got))
}

func TestTextMayStartLikeParquet(t *testing.T) {
	got, err := firstColumn([]byte("PAR1\tPAR2\n5\t6\n"))
	require.NoError(t, err)
	assert.Equal(t, []float64{5}, got)
}

func TestADamagedFileIsAnErrorAndNoPanic(t *testing.T) {
	good, err := os.ReadFile("testdata/gauge.parquet")
	require.NoError(t, err)
	_, err = firstColumn(good[:len(good)-10])
	assert.ErrorContains(t, err, "cut short")
	refused := 0
	for at := 5; at < len(good); at += 7 {
		spoilt := bytes.Clone(good)
		spoilt[at] ^= 0x55
		if _, err := firstColumn(spoilt); err != nil {
			refused++
		}
	}
	assert.Greater(t, refused, 20)
}
