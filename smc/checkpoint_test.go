package smc_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

func saved[S, Y any](t testing.TB, f *smc.Filter[S, Y]) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, f.Save(&file))
	return file.Bytes()
}

// resumesExactly moves a run into a fresh filter before every row.
func resumesExactly[S any](t *testing.T, m smc.Model[S, float64], options ...smc.Option) {
	rows := []float64{0, 1, 0.5, 2, 1, 40, 41, 40, 2, 1, 9, 9, 9, 9, 9}
	whole := mustFilter(t, m, 2500, append(options, smc.WithSeed(7))...)
	file := saved(t, whole)
	for i, y := range rows {
		resumed := mustFilter(t, m, 2500, append(options, smc.WithWorkers(1+i%3))...)
		require.NoError(t, resumed.Restore(bytes.NewReader(file)))
		require.Equal(t, whole.Weights(nil), resumed.Weights(nil), "row %d", i)
		require.Equal(t, whole.Ancestors(nil), resumed.Ancestors(nil), "row %d", i)
		if i%5 == 4 { // leaves equal weights, if resampling was due
			require.NoError(t, whole.Predict(y))
			require.NoError(t, resumed.Predict(y))
		} else {
			require.Equal(t, mustRun(t, whole, y), mustRun(t, resumed, y), "row %d", i)
		}
		require.Equal(t, whole.Particles(), resumed.Particles(), "row %d", i)
		require.Equal(t, whole.LogLikelihood(), resumed.LogLikelihood(), "row %d", i)
		require.Equal(t, whole.Gated(), resumed.Gated(), "row %d", i)
		file = saved(t, resumed)
	}
}

func TestRestoredFilterHasTheSameBits(t *testing.T) {
	for name, options := range map[string][]smc.Option{
		"defaults":       nil,
		"never":          {smc.WithThreshold(0), smc.WithBlockSize(7)},
		"residual":       {smc.WithThreshold(1), smc.WithResampler(resample.Residual)},
		"guided":         {smc.WithProposal(), smc.WithLookAhead()},
		"gate":           {smc.WithGate(5)},
		"KLD":            {smc.WithKLD(smc.KLDOptions{BinWidths: []float64{0.2}})},
		"regularization": {smc.WithRegularization(1)},
		"injection":      {smc.WithInjection(smc.InjectionOptions{Fast: 0.9, Drop: 0.5})},
	} {
		t.Run(name, func(t *testing.T) { resumesExactly(t, unitWalk, options...) })
	}
	t.Run("wide", func(t *testing.T) { resumesExactly(t, ramp(3)) })
}

// walkOf is a random walk in any type that can hold a number. Far particles are impossible.
func walkOf[S any](wrap func(float64) S, unwrap func(S) float64) smc.Funcs[S, float64] {
	return smc.Funcs[S, float64]{
		InitFunc:       func(r *random.Stream, _ float64) S { return wrap(r.Normal()) },
		TransitionFunc: func(r *random.Stream, _ float64, x S) S { return wrap(unwrap(x) + 20*r.Normal()) },
		LogLikelihoodFunc: func(y float64, x S) float64 {
			return math.Log(max(1-math.Abs(y-unwrap(x))/15, 0))
		},
		CloneFunc: func(x S) S { return wrap(unwrap(x)) },
	}
}

type hidden struct {
	on    bool
	count int
	level [2]float64
}

type trail struct{ levels []float64 }

func (x trail) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, x.levels)
}

func (x *trail) UnmarshalBinary(data []byte) error {
	x.levels = make([]float64, len(data)/8)
	_, err := binary.Decode(data, binary.LittleEndian, x.levels)
	return err
}

var trailWalk = walkOf(func(v float64) trail { return trail{[]float64{v}} }, func(x trail) float64 { return slices.Max(append(x.levels, -1e9)) })

func TestEveryKindOfStateIsSaved(t *testing.T) {
	resumesExactly(t, walkOf(func(v float64) hidden { return hidden{v > 0, int(v), [2]float64{1, v}} },
		func(x hidden) float64 { return x.level[1] }), smc.WithBlockSize(2))
	resumesExactly(t, trailWalk)
	resumesExactly(t, walkOf(func(v float64) *trail { return &trail{[]float64{v}} }, func(x *trail) float64 { return x.levels[0] }))

	err := mustFilter(t, listed[string]{"a"}, 1).Save(new(bytes.Buffer))
	assert.ErrorIs(t, err, smc.ErrUnsupported)
	assert.ErrorContains(t, err, "MarshalBinary")
}

func TestRestoreNamesTheDifference(t *testing.T) {
	type ab struct{ a, b float64 }
	type ba struct{ b, a float64 }
	type renamed ab
	file := saved(t, mustFilter(t, listed[ab]{{a: 1, b: 2}}, 5))
	assert.NoError(t, mustFilter(t, listed[renamed]{}, 5).Restore(bytes.NewReader(file)))
	for want, err := range map[string]error{
		"{b@0 float64, a@8 float64}":               mustFilter(t, listed[ba]{{a: 1, b: 2}}, 5).Restore(bytes.NewReader(file)),
		`particles "5", and this filter has "6"`:   mustFilter(t, listed[ab]{}, 6).Restore(bytes.NewReader(file)),
		`threshold "0.5", and this filter has "1"`: mustFilter(t, listed[ab]{}, 5, smc.WithThreshold(1)).Restore(bytes.NewReader(file)),
		`width "2", and this filter has "3"`:       mustFilter(t, ramp(3), 5).Restore(bytes.NewReader(saved(t, mustFilter(t, ramp(2), 5)))),
		"version 3, and this kish reads up to 2":   mustFilter(t, unitWalk, 5).Restore(bytes.NewReader([]byte("KISHFILT\x03\x00\x00\x00"))),
	} {
		assert.ErrorIs(t, err, smc.ErrCheckpoint)
		assert.ErrorContains(t, err, want)
	}
}

func refusesAllDamage[S any](t *testing.T, m smc.Model[S, float64]) {
	f := mustFilter(t, m, 20, smc.WithThreshold(1))
	mustRun(t, f, 0, 1)
	file := saved(t, f)
	mustRun(t, f, 2)
	before := saved(t, f)
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 0x10
		require.ErrorIs(t, f.Restore(bytes.NewReader(flipped)), smc.ErrCheckpoint, "byte %d", i)
		require.ErrorIs(t, f.Restore(bytes.NewReader(file[:i])), smc.ErrCheckpoint, "%d bytes", i)
	}
	assert.Equal(t, before, saved(t, f))

	both := bytes.NewReader(append(file, "next"...))
	require.NoError(t, f.Restore(both))
	assert.Equal(t, len("next"), both.Len())
}

func TestDamageIsRefusedAndChangesNothing(t *testing.T) {
	refusesAllDamage(t, unitWalk)
	refusesAllDamage(t, trailWalk)
}

// Offsets in a saved filter.
const particlesAt, nextSizeAt, descriptionAt = 20, 36, 116

// resealed mends both checksums, so that a change gets past them.
func resealed(file []byte) []byte {
	if file = slices.Clone(file); len(file) > descriptionAt {
		if end := descriptionAt + int(binary.LittleEndian.Uint16(file[descriptionAt-4:])); end+8 <= len(file) {
			binary.LittleEndian.PutUint32(file[end:], crc32.ChecksumIEEE(file[:end]))
			binary.LittleEndian.PutUint32(file[len(file)-4:], crc32.ChecksumIEEE(file[end+4:len(file)-4]))
		}
	}
	return file
}

func TestClaimedSizeTakesNoMemory(t *testing.T) {
	f := mustFilter(t, unitWalk, 20)
	file := saved(t, f)
	require.Equal(t, file, resealed(file))
	binary.LittleEndian.PutUint64(file[particlesAt:], smc.MaxParticles)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.ErrorIs(t, f.Restore(bytes.NewReader(resealed(file))), smc.ErrCheckpoint)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

// The file holds what its rows dictate and no random draw, so it is right in any release.
func TestVersion1CheckpointOpens(t *testing.T) {
	f := mustFilter(t, listed[float64]{}, 4)
	file, err := os.ReadFile("testdata/filter-v1.bin")
	require.NoError(t, err)
	require.NoError(t, f.Restore(bytes.NewReader(file)))
	assert.Equal(t, []float64{1, 2, 4, 8}, f.Particles())
	assert.InDeltaSlice(t, []float64{.1, .2, .3, .4}, f.Weights(nil), 1e-14)
	assert.InDelta(t, math.Log(.25), f.LogLikelihood(), 1e-14)
	report := mustRun(t, f, logsOf(.4, .3, .2, .1))
	assert.Equal(t, 1, report.Step)
	assert.InDelta(t, math.Log(.2), report.LogLikelihood, 1e-14)
}

func fuzzRestore[S any](f *testing.F, m smc.Model[S, float64]) {
	options := []smc.Option{smc.WithBlockSize(4), smc.WithThreshold(0.9), smc.WithInjection(smc.InjectionOptions{})}
	seed := mustFilter(f, m, 10, options...)
	for _, y := range []float64{0, 3, 1, 1} {
		f.Add(saved(f, seed))
		mustRun(f, seed, y)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		filter := mustFilter(t, m, 10, options...)
		if filter.Restore(bytes.NewReader(resealed(file))) != nil || binary.LittleEndian.Uint64(file[nextSizeAt:]) > 1000 {
			return
		}
		var total float64
		for _, w := range filter.Weights(nil) {
			total += w
		}
		require.InDelta(t, 1, total, 1e-9)
		_, _ = filter.Run(t.Context(), []float64{0, 1}) // may fail, but not panic
	})
}

func FuzzRestore(f *testing.F)          { fuzzRestore(f, unitWalk) }
func FuzzRestoreMarshaled(f *testing.F) { fuzzRestore(f, trailWalk) }
