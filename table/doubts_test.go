package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sixRows are enough for a footer or a code to stand out.
const sixRows, sixRowsRead = "id,y\na,11\nb,14\nc,12\nd,10\ne,13\nf,12\n", "id, y | a 11 | b 14 | c 12 | d 10 | e 13 | f 12"

func TestWhatCouldBeMisreadIsNot(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"rows end in a comma", "w,y\n2.5,7,\n1.5,8,\n", "w, y | 2.5 7 | 1.5 8"},
		{"whole numbers, and rows end in a comma", "t,y\n1,7,\n2,8,\n", "t, y | 1 7 | 2 8"},
		{"rows end in a tab", "t\ty\n1\t7\t\n2\t8\t\n", "t, y | 1 7 | 2 8"},
		{"the header ends in a comma", "t,y,\n1,7\n2,8\n", "t, y | 1 7 | 2 8"},
		{"notes without a name", "t,y\n1,7,\n2,8,wet\n3,9,\n", "t, y, column3 | 1 7  | 2 8 wet | 3 9 "},
		{"R's row numbers", "t,y\n1,5,7\n2,6,8\n", "column1, t, y | 1 5 7 | 2 6 8"},
		{"thousands beside hundreds", "id,y\na,865\nb,\"1,792\"\n", "id, y | a 865 | b 1792"},
		{"dollars", "id,y\na,\"$1,792\"\n", "id, y | a 1792"},
		{"three decimals", "id,y\na,1.792\nb,2\n", "id, y | a 1.792 | b 2"},
		{"a total and an average", sixRows + "Total,72\nAverage,12\n", sixRowsRead},
		{"statistics and a note", sixRows + "\nMean:,12\nStd. dev.,1.4\nSource: the county,\n", sixRowsRead},
		{"subtotals", "id,y\nN,1\nN,2\nN Total,3\nS,4\nS Total,4\nGrand Total,7\n", "id, y | N 1 | N 2 | S 4"},
		{"somebody called Max", sixRows + "Max,15\n", sixRowsRead + " | Max 15"},
		{"99 among its like", "y\n80\n95\n70\n88\n61\n99\n", "y | 80 | 95 | 70 | 88 | 61 | 99"},
		{"an address", "id,note,y\n1,\"5, High St\nLeeds, LS1\",7\n", "id, note, y | 1 5, High St\nLeeds, LS1 7"},
		{"a year of the last century", "d,y\n31-Dec-68,1\n", "d, y | 1968-12-31 1"},
	} {
		for _, live := range []bool{false, true} {
			got, err := digestText(c.text, Options{Live: live})
			if live && err != nil {
				assert.Regexp(t, "give --|the row has", err, c.name) // It cannot see the rows to come.
			} else if assert.NoError(t, err, c.name) {
				assert.Equal(t, c.want, got, "%s, live %v", c.name, live)
			}
		}
	}
}

func TestFilesAndPipesAskAndTakeTheAnswer(t *testing.T) {
	const quotes = "y,note\n1,\"late\n2,ok\n3,pipe 5\"\n"
	for _, c := range []struct {
		text, flag string
		answer     Options
		want       string
	}{
		{"id;y\na;865\nb;1,792\n", "--decimal point", Options{Decimal: '.'}, "id, y | a 865 | b 1792"},
		{"id\ty\na\t865\nb\t1.792\n", "--decimal comma", Options{Decimal: ','}, "id, y | a 865 | b 1792"},
		{"id\ty\na\t1.792\nb\t865\n", "--decimal comma", Options{Decimal: ','}, "id, y | a 1792 | b 865"},
		{"id,y\na,\"2,934\"\nb,\"3,120\"\n", "--decimal comma", Options{Decimal: ','}, "id, y | a 2.934 | b 3.12"},
		{quotes, "--quotes stray", Options{Quotes: StrayQuotes}, `y, note | 1 "late | 2 ok | 3 pipe 5"`},
		{quotes, "--quotes multiline", Options{Quotes: MultilineQuotes}, "y, note | 1 late\n2,ok\n3,pipe 5"},
		{sixRows + "g,-999.99\n", "--missing -999.99", Options{Missing: []string{"-999.99"}}, sixRowsRead + " | g NaN"},
		{sixRows + "g,9999.0\n", "--missing 9999", Options{Missing: []string{"9999"}}, sixRowsRead + " | g NaN"},
		{sixRows + "g,9999\n", "--missing none", Options{Missing: []string{"none"}}, sixRowsRead + " | g 9999"},
		{"y\n-9999\n3\n", "line 2, column y: -9999", Options{Missing: []string{"-9999"}}, "y | NaN | 3"},
		{"d,y\n24/03/01,1\n24/03/02,2\n", "--date-order ymd", Options{DateOrder: YearFirst}, "d, y | 2024-03-01 1 | 2024-03-02 2"},
	} {
		for _, live := range []bool{false, true} {
			name := fmt.Sprintf("%q, live %v", c.text, live)
			_, err := digestText(c.text, Options{Live: live})
			assert.ErrorContains(t, err, c.flag, name)
			c.answer.Live = live
			got, err := digestText(c.text, c.answer)
			assert.NoError(t, err, name)
			assert.Equal(t, c.want, got, name)
		}
	}
}

func TestAGivenOrderHoldsForDots(t *testing.T) {
	got, err := digestText("d,y\n01.02.2020,1\n", Options{DateOrder: MonthFirst})
	require.NoError(t, err)
	assert.Equal(t, "d, y | 2020-01-02 1", got)
}

func TestAWordForMissingLeavesAColumnOfNumbers(t *testing.T) {
	got, err := digestText("t,y\n1,n.d.\n2,N.D.\n3,5\n", Options{Missing: []string{"n.d."}})
	require.NoError(t, err)
	assert.Equal(t, "t, y | 1 NaN | 2 NaN | 3 5", got)
}

func TestWhatNoFlagCanSettleIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"t,y\n1871,5,7\n1872,6,8\n":                           "line 2: the row has one cell more than the header has names",
		strings.Replace(sixRows, "c,12", "Total,25\nc,12", 1): "line 4 is labelled as a total",
	} {
		_, err := digestText(text, Options{})
		assert.ErrorIs(t, err, ErrAmbiguous, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestAStoredRunKeepsTheNumbersThatItHad(t *testing.T) {
	for text, want := range map[string]string{
		"id;y\na;865\nb;1,792\n":   "id, y | a 865 | b 1.792",
		"id,y\na,\"2,934\"\n":      "id, y | a 2934",
		sixRows + "g,-999\n":       sixRowsRead + " | g -999",
		sixRows + "Average,12.5\n": sixRowsRead + " | Average 12.5",
	} {
		got, err := digestText(text, Options{Version1: true})
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
}
