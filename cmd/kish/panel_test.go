package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc/random"
)

// sites returns the lines of random walks of these lengths, as "site,t,y", one series after
// another. With all of local-level's parameters 1, their log-likelihoods are those returned.
func sites(lengths ...int) (lines []string, logliks []float64) {
	r := random.New(7)
	for k, length := range lengths {
		level, mean, variance, sum := 1.0, 1.0, 0.0, 0.0
		for t := range length {
			level += r.Normal()
			y := level + r.Normal()
			lines, variance = append(lines, fmt.Sprintf("s%d,%d,%v\n", k, t, y)), variance+1
			sum -= (math.Log(2*math.Pi*(variance+1)) + (y-mean)*(y-mean)/(variance+1)) / 2
			mean, variance = mean+(y-mean)*variance/(variance+1), variance/(variance+1)
		}
		logliks = append(logliks, sum)
	}
	return lines, logliks
}

const unitLevel = "local-level -p x0=1 -p x0_sd=1 -p level_sd=1 -p obs_sd=1 "

func interleave(lines []string) []string {
	return slices.SortedStableFunc(slices.Values(lines), func(a, b string) int {
		var i, j, k int
		_, _ = fmt.Sscanf(a, "s%d,%d", &k, &i)
		_, _ = fmt.Sscanf(b, "s%d,%d", &k, &j)
		return i - j
	})
}

func siteTable(lines []string) string { return "site,t,y\n" + strings.Join(lines, "") }

// onTable runs a command line on text, which is a file or else a pipe.
func onTable(t *testing.T, command, text string, pipe bool) string {
	path := ui.Stdio
	if !pipe {
		path = writeText(t, filepath.Join(t.TempDir(), "sites.csv"), text)
	}
	return succeed(t, text, append(strings.Fields(command), path)...)
}

func linesOf(table, key string) []string {
	return slices.DeleteFunc(strings.SplitAfter(table, "\n"), func(line string) bool { return !strings.HasPrefix(line, key+",") })
}

func TestTheLogLikelihoodsOfSeriesAdd(t *testing.T) {
	lines, want := sites(150, 1, 40, 20)
	text, sum := siteTable(interleave(lines)), want[0]+want[1]+want[2]+want[3]
	exact := onTable(t, "filter "+unitLevel+"--by site --json", text, false)
	for k := range want {
		assert.InDelta(t, want[k], numberAt(t, exact, fmt.Sprint("groups.", k, ".loglik")), 1e-9)
	}
	assert.InDelta(t, sum, numberAt(t, exact, "loglik"), 1e-9)
	assert.EqualValues(t, len(lines), numberAt(t, exact, "steps"))
	sampled := onTable(t, "filter "+unitLevel+"--by site --json --proposal bootstrap -n 5000", text, true)
	testkit.WithinSE(t, sum, numberAt(t, sampled, "loglik"), numberAt(t, sampled, "loglik_se"), "loglik")
}

func TestASeriesDoesNotDependOnTheOthers(t *testing.T) {
	lines, _ := sites(140, 30, 3, 30)
	for _, command := range []string{
		"filter sv -n 50 --forecast 2 --check", "filter sv -n 50 --gate 2 --replicates 2", "filter sv -n 50 --proposal bootstrap",
		"smooth sv -n 50", "smooth sv -n 50 --lag 3", "smooth " + unitLevel, "smooth local-level",
	} {
		command += " --by site -o -"
		want := onTable(t, command+" --workers 1", siteTable(lines), false)
		alone := onTable(t, command, siteTable(linesOf(siteTable(lines), "s1")), false)
		assert.Equal(t, linesOf(want, "s1"), linesOf(alone, "s1"), command)
		for _, pipe := range []bool{false, true} {
			got := onTable(t, command+" --workers 3", siteTable(interleave(lines)), pipe)
			for _, key := range []string{"s0", "s1", "s2", "s3"} {
				require.NotEmpty(t, linesOf(want, key))
				assert.Equal(t, linesOf(want, key), linesOf(got, key), command)
			}
		}
	}
}

func TestRowsKeepTheirOrderAndKeysTheirOwnNoise(t *testing.T) {
	table := onTable(t, "filter sv -n 50 --by site -o -", "site,t,y\nb,1,1\na,1,1\na,2,2\nb,2,2\n", false)
	assert.Regexp(t, `^site,t,ess.*\nb,1,.*\na,1,.*\na,2,.*\nb,2,.*\n$`, table)
	loglik := columnOf(t, table, "loglik")
	assert.NotEqual(t, loglik[0], loglik[1])
}

func TestAPanelInAPipeIsAnsweredAsItArrives(t *testing.T) {
	c := converse(t, "filter", "sv", "-", "-o", "-", "-n", "50", "--by", "site", "--returns")
	assert.Regexp(t, `^b,2,`, c.ask(t, "site,t,y\na,1,10\nb,1,10\nb,2,11\n", 2))
	assert.Regexp(t, `^b,3,`, c.ask(t, "c,1,10\na,2,11\nb,3,12\na,", 2))
	c.interrupt()
	assert.Zero(t, <-c.status)
	assert.Regexp(t, `(?s)left out: site c of .* gives no returns.*3 rows in 2 series by site`, c.stderr.String())
}

func TestAGrowingPanelEndsAsOneRunWould(t *testing.T) {
	lines, _ := sites(140, 30, 3, 30)
	for _, text := range []string{siteTable(lines), siteTable(interleave(lines))} {
		r := newResumable(t, "sv -n 50 --by site --forecast 2 --check")
		summary, table := r.unbroken(t, text)
		for end := len(text) / 9; end < len(text); end += len(text) / 7 {
			writeText(t, r.data, text[:end])
			succeed(t, "", r.args()...)
		}
		writeText(t, r.data, text)
		assert.Equal(t, withoutWarnings(summary), withoutWarnings(succeed(t, "", r.args()...)))
		assert.Equal(t, table, fileText(t, r.table))

		for by, want := range map[string]string{"none": "made with --by site", "t": "--by site, and this run has site/t"} {
			_, stderr, _ := runKish(t, "", r.args("--by", by)...)
			assert.Contains(t, stderr, want)
		}
		writeText(t, r.data, strings.Replace(text, "s3,2,", "s3,2,1e-9\ns9,2,", 1))
		_, stderr, _ := runKish(t, "", r.args()...)
		assert.Contains(t, stderr, "the earlier rows of site s3")
	}
}

func TestACheckpointKeepsTheSeriesThatAPipeLeavesOut(t *testing.T) {
	lines, want := sites(20, 20, 20)
	r := newResumable(t, unitLevel+"--by site")
	r.data = ui.Stdio
	succeed(t, siteTable(slices.Concat(lines[:10], lines[20:30])), r.args()...)
	succeed(t, siteTable(slices.Concat(lines[40:], lines[30:40])), r.args()...)
	assert.InDelta(t, want[0]+want[1]+want[2], numberAt(t, succeed(t, siteTable(lines[10:20]), r.args()...), "loglik"), 1e-9)
	assert.Len(t, columnOf(t, fileText(t, r.table), "t"), 60)
}

func TestABadRowOfAPanelIsNamedAndMended(t *testing.T) {
	lines, _ := sites(30, 30)
	text := siteTable(interleave(lines))
	r := newResumable(t, "sv -n 50 --by site")
	summary, table := r.unbroken(t, text)
	writeText(t, r.data, strings.Replace(text, "s0,20,", "s0,20,oops", 1))
	before, stderr, _ := runKish(t, "", "filter", "sv", r.data, "-n", "50", "--by", "site", "-o", "-")
	assert.Contains(t, stderr, "line 42")
	assert.Equal(t, strings.Join(strings.SplitAfter(table, "\n")[:41], ""), before)

	_, _, status := runKish(t, "", r.args()...)
	require.Equal(t, statusFailed, status)
	writeText(t, r.data, text)
	assert.Equal(t, withoutWarnings(summary), withoutWarnings(succeed(t, "", r.args()...)))
	assert.ElementsMatch(t, strings.Split(table, "\n"), strings.Split(fileText(t, r.table), "\n"))
}

func TestSeveralSeriesAreAskedAbout(t *testing.T) {
	lines, _ := sites(12, 12, 12)
	for _, text := range []string{siteTable(lines), siteTable(interleave(lines))} {
		for _, command := range []string{"filter", "smooth", "fit"} {
			for _, path := range []string{ui.Stdio, writeText(t, filepath.Join(t.TempDir(), "sites.csv"), text)} {
				_, stderr, status := runKish(t, text, command, "sv", path, "-n", "20")
				assert.Equal(t, statusFailed, status)
				assert.Contains(t, stderr, "give --by site")
			}
		}
	}
}

func TestKeysStayText(t *testing.T) {
	const text = "ess,t,y\n=1+1,1,1\n007,1,1\n7,1,1\n\"<b>&\x1b,\",1,1\n"
	plot := filepath.Join(t.TempDir(), "sites.svg")
	assert.Regexp(t, `^by_ess,t,ess.*\n'=1\+1,.*\n007,.*\n7,.*\n"<b>&.,",`, onTable(t, "filter sv -n 20 --by ess -o - --plot "+plot, text, false))
	assert.Contains(t, fileText(t, plot), "&lt;b&gt;&amp; ,")
	assert.Contains(t, onTable(t, "filter sv -n 20 --by ess -o - --format jsonl", text, false), `{"by_ess":"7",`)
	assert.NotContains(t, onTable(t, "filter sv -n 20 --by ess", text, false), "\x1b")
}

func TestTooManySeriesAreRefused(t *testing.T) {
	var text strings.Builder
	for k := range series.MaxSeries + 1 {
		fmt.Fprintf(&text, "s%d,1,1\n", k)
	}
	path := writeText(t, filepath.Join(t.TempDir(), "sites.csv"), "site,t,y\n"+text.String())
	_, stderr, _ := runKish(t, "", "filter", "sv", path, "--by", "site")
	assert.Contains(t, stderr, "more series than the limit of 100,000")
	_, stderr, _ = runKish(t, "site,t,y\n"+text.String()[:20_000], "filter", "sv", "-", "--by", "site", "-n", "1e9")
	assert.Contains(t, stderr, "give a smaller -n")
}

func TestAFitSharesTheNoiseAndNotTheStart(t *testing.T) {
	folder := t.TempDir()
	const text = "site,t,y\nlow,1,1\nlow,2,2.5\nlow,3,2\nlow,4,4\nhigh,1,900\nhigh,2,899\nhigh,3,901.5\nhigh,4,900\nbrief,1,50\n"
	data, dir := writeText(t, filepath.Join(folder, "sites.csv"), text), filepath.Join(folder, "run")
	fitted := succeed(t, "", "fit", "local-level", data, "--by=site", "--method=if2", "-n=100", "--iterations=5", "--chains=1", "--json", "--dir", dir)
	assert.EqualValues(t, 900, numberAt(t, fitted, "groups.1.fixed.x0"))
	assert.EqualValues(t, 50, numberAt(t, fitted, "groups.2.fixed.x0"))
	assert.Equal(t, fitted, succeed(t, "", "merge", dir, "--json"))

	params := writeText(t, filepath.Join(folder, "fit.json"), fitted)
	filtered := succeed(t, "", "filter", "local-level", data, "--by=site", "--json", "--params", params)
	assert.EqualValues(t, 900, numberAt(t, filtered, "groups.1.parameters.x0.value"))
	// The one-row series takes its spread from the noise, which the fit has changed.
	assert.InDelta(t, numberAt(t, fitted, "loglik"), numberAt(t, filtered, "loglik"), 1)
}

func TestShipsShareAMap(t *testing.T) {
	var text strings.Builder
	for i := range 10 {
		fmt.Fprintf(&text, "%d,Ada,%v,10\n%[1]d,Bea,50,%[3]v\n", 10*i, 50+float64(i)/1e3, 10.2+float64(i)/1e3)
	}
	plot := filepath.Join(t.TempDir(), "ships.svg")
	summary := onTable(t, "filter cv --by ship --json --plot "+plot, "t,ship,lat,lon\n"+text.String(), false)
	assert.InDelta(t, 50.009, numberAt(t, summary, "groups.0.state.lat.mean"), 1e-5)
	assert.InDelta(t, 10.209, numberAt(t, summary, "groups.1.state.lon.mean"), 1e-5)
	picture, err := os.ReadFile(plot)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)>1[0-4],?000<.*>Ada<.*>Bea<`, string(picture), "Bea starts 14 km east of Ada")
}
