package nmea_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/table/nmea"
)

func Example() {
	text := "$GPRMC,123519,A,4807.038,N,01131.000,E,022.4,084.4,230394,003.1,W*6A\r\n" +
		"$GPGGA,123519,4807.038,N,01131.000,E,1,08,0.9,545.4,M,46.9,M,,*47\r\n"
	r, err := table.FromBytes([]byte(text), "log.nmea", table.Options{Decoders: []table.Decoder{nmea.Decoder{}}})
	if err != nil {
		log.Fatal(err)
	}
	for r.Next() {
		fmt.Println(r.Text(r.Find("time")), r.Text(r.Find("lat")), r.Text(r.Find("lon")), r.Text(r.Find("accuracy")))
	}
	// Output: 1994-03-23T12:35:19Z 48.117300000 11.516666667 2.7
}

func sentences(bodies ...string) (text string) {
	for _, body := range bodies {
		var sum byte
		for i := range len(body) {
			sum ^= body[i]
		}
		text += fmt.Sprintf("$%s*%02X\n", body, sum)
	}
	return text
}

func read(text string, live bool) (rows, notes []string, _ error) {
	r, err := table.NewReader(strings.NewReader(text), "log", table.Options{Live: live, Decoders: []table.Decoder{nmea.Decoder{}}})
	if err != nil {
		return nil, nil, err
	}
	for r.Next() {
		rows = append(rows, strings.TrimSpace(strings.Join([]string{r.Text(0), r.Text(1), r.Text(2), r.Text(3)}, " ")))
	}
	return rows, r.Notes(), r.Err()
}

var night = sentences(
	"GNGGA,235957.00,,,,,0,00,99.99,,,,,,", "GNRMC,235957.00,V,,,,,,,060180,,,N",
	"GNGGA,235958.50,3330.000,S,07015.000,W,1,08,2.0,5,M,4,M,,", "GPGSV,1,1,01,03,03,111,00",
	"GNGGA,235959.50,3330.060,S,07015.000,W,1,08,2.0,5,M,4,M,,", "GNRMC,235959.50,A,3330.060,S,07015.000,W,1,1,311223,,,A",
	"GNGST,235959.50,1,1,1,0,1.5,1.5,3", "GNGLL,3330.120,S,07015.000,W,000000.50,A,A", "GNGLL,3330.180,S,07015.000,W,000001.50,V,N",
)

func TestMidnightAndSentencesWithoutAFix(t *testing.T) {
	want := []string{
		"2023-12-31T23:59:58.5Z -33.500000000 -70.250000000 6",
		"2023-12-31T23:59:59.5Z -33.501000000 -70.250000000 1.5",
		"2024-01-01T00:00:00.5Z -33.502000000 -70.250000000",
	}
	for name, text := range map[string]string{
		"plain": night, "CR": strings.ReplaceAll("# a, b\n"+night, "\n", "\r"), "a title": "Log of the night\n\n" + night,
		"stamped": strings.ReplaceAll(night, "$", "1704067198: $"), "begun mid-sentence": "08,2.0,5,M,4,M,,*4B\r\n" + night,
	} {
		rows, notes, err := read(text, false)
		require.NoError(t, err, name)
		assert.Equal(t, want, rows, name)
		assert.Empty(t, notes, name)
	}
	rows, _, err := read(night, true)
	require.NoError(t, err)
	require.Len(t, rows, len(want))
	for i, row := range rows { // A pipe cannot wait for the accuracy.
		assert.Equal(t, strings.Fields(want[i])[:3], strings.Fields(row)[:3])
	}
}

func TestDamageIsCounted(t *testing.T) {
	rows, notes, err := read(strings.Replace(night, "3330.000", "3930.000", 1)+"$GNGGA,000002.50,3330.2", false)
	require.NoError(t, err)
	assert.Len(t, rows, 2)
	assert.Equal(t, []string{"log: left out 2 damaged sentences, the first at line 3"}, notes)
}

func TestWithoutADate(t *testing.T) {
	rows, notes, err := read(sentences("GPGLL,0100.0,N,00200.0,E,235959,A", "GPGLL,0100.0,N,00200.0,E,000001,A"), false)
	require.NoError(t, err)
	assert.Equal(t, []string{"1970-01-01T23:59:59Z 1.000000000 2.000000000", "1970-01-02T00:00:01Z 1.000000000 2.000000000"}, rows)
	assert.Len(t, notes, 1)
}

func TestRefusals(t *testing.T) {
	_, _, err := read(sentences("GNGGA,235957.00,,,,,0,00,99.99,,,,,,"), false)
	assert.ErrorContains(t, err, "has no fix")
	_, _, err = read(night+strings.Repeat("x", 2<<20), false)
	assert.ErrorContains(t, err, "line 10 is longer than the limit")
}

func TestALiveAccuracyLastsOneInstant(t *testing.T) {
	gga := func(second string) string {
		return "GPGGA,1200" + second + ",4807.038,N,01131.000,E,1,08,20,545.4,M,46.9,M,,"
	}
	rows, _, err := read(sentences(gga("00"), "GPGST,120000,0.01,0.01,0.01,0,0.01,0.01,0.01", gga("01"), gga("02"), gga("03")), true)
	require.NoError(t, err)
	last := func(row string) string { return row[strings.LastIndexAny(row, ", "):] }
	assert.NotEqual(t, last(rows[0]), last(rows[1]))
	assert.Equal(t, last(rows[0]), last(rows[2]))
}
