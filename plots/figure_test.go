package plots

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
	"pgregory.net/rapid"
)

func encode(t require.TestingT, f Figure, format string) []byte {
	var out bytes.Buffer
	require.NoError(t, f.Write(&out, format))
	return out.Bytes()
}

// textsOf parses the figure's SVG, and returns what it prints.
func textsOf(t require.TestingT, f Figure) []string {
	var texts []string
	decoder := xml.NewDecoder(bytes.NewReader(encode(t, f, "svg")))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		require.NoError(t, err)
		if start, ok := token.(xml.StartElement); ok {
			require.Contains(t, []string{"svg", "g", "path", "text"}, start.Name.Local)
			if start.Name.Local == "text" {
				var text string
				require.NoError(t, decoder.DecodeElement(&text, &start))
				texts = append(texts, text)
			}
		}
	}
}

// rendering is a PNG that can be asked about by the values on a panel's axes.
type rendering struct {
	image.Image
	page *page
}

func render(t *testing.T, f Figure) rendering {
	picture, err := png.Decode(bytes.NewReader(encode(t, f, "png")))
	require.NoError(t, err)
	page, err := f.layOut()
	require.NoError(t, err)
	return rendering{picture, page}
}

// colored reports whether there is a colour other than grey within two pixels of (x, y).
func (r rendering) colored(row int, x, y float64) bool {
	p := r.page.rows[row][0]
	var a area
	a.Rectangle = p.frame
	a.x, a.y = p.scales()
	px, py := int(a.atX(x).Dots(pngDPI)), int((r.page.height - a.atY(y)).Dots(pngDPI))
	for i := range 25 {
		if c := color.RGBAModel.Convert(r.At(px+i%5-2, py+i/5-2)).(color.RGBA); c.R != c.B {
			return true
		}
	}
	return false
}

func chartOf(layers ...Layer) Figure { return Chart{Layers: layers}.figure() }

func TestSaveChoosesTheFormat(t *testing.T) {
	for name, start := range map[string]string{"a.png": "\x89PNG", "a.SVG": "<?xml", "a.b.pdf": "%PDF"} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, CheckPath(path))
		assert.NoFileExists(t, path)
		require.NoError(t, Chart{Title: "σ café", Layers: []Layer{Line{Y: []float64{1, 3, 2}}}}.Save(path))
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.True(t, bytes.HasPrefix(data, []byte(start)), name)
	}
	assert.ErrorContains(t, CheckPath("plot.jpg"), ".png, .svg or .pdf")
	assert.Error(t, CheckPath(filepath.Join(t.TempDir(), "absent", "a.png")))
}

func TestABadFigureLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.svg")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	two := []float64{1, 2}
	line := chartOf(Line{Y: two}).Panels
	for message, figure := range map[string]Figure{
		"no panels":                      {},
		"no panel has a layer":           {Panels: make([]Chart, 2)},
		"layer 1 (plots.Band): 2 positi": chartOf(Line{Y: two}, Band{Low: two, High: two[:1]}),
		"weight 1 is -1":                 chartOf(Histogram{Values: two, Weights: []float64{1, -1}}),
		"20000 bins":                     chartOf(Histogram{Bins: 20000}),
		"Min must be below Max":          Chart{Y: Axis{Min: 3}, Layers: line[0].Layers}.figure(),
		"at most 1500 square inches":     {Panels: line, Width: 1e6},
		"40 panels do not fit":           {Panels: slices.Repeat(line, 40), Height: 3},
		"2 positions but 3 values":       Filter(Run{Time: two, ESS: []float64{1, 2, 3}}),
		"2 x, 2 y and 1 weights":         Track(Scene{Cloud: XY{two, two}, Weights: two[:1]}),
	} {
		assert.ErrorContains(t, figure.Save(path), message)
	}
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(data))
}

func TestLabelsStayText(t *testing.T) {
	for _, label := range []string{`<b>a</b> & "b"`, `]]><!-- $x^2$ \n`, `100%s (%d`, `style="font-family:Liberation Sans`} {
		figure := Chart{Title: label, X: Axis{Label: label}, Y: Axis{Label: label}, Layers: []Layer{Line{Name: label, Y: []float64{1, 2}}}}.figure()
		figure.Title = label
		assert.Len(t, slices.DeleteFunc(textsOf(t, figure), func(s string) bool { return s != label }), 5)
	}
	figure := chartOf(Line{Name: "a\x00b\nc\xff\ufffe", Y: []float64{1}})
	figure.Title = strings.Repeat("long ", 1e5)
	texts := textsOf(t, figure)
	assert.Contains(t, texts, "a b c\ufffd")
	assert.True(t, strings.HasSuffix(texts[0], "…"))
	assert.LessOrEqual(t, textWidth(texts[0], figureTitleSize), defaultWidth*vg.Inch)
}

func TestNaNLeavesAGap(t *testing.T) {
	nan := math.NaN()
	y, low, high := []float64{1, 1, nan, 1, nan, 1, 1}, []float64{2, 2, nan, 2, 2, 2, 2}, []float64{3, 3, 3, 3, 3, 3, 3}
	picture := render(t, chartOf(Band{Low: low, High: high}, Line{Y: y}))
	for x, want := range map[float64]bool{0.5: true, 1.5: false, 2.5: false, 3: true, 3.5: false, 5.5: true} {
		assert.Equal(t, want, picture.colored(0, x, 1), "line at %v", x)
	}
	assert.False(t, picture.colored(0, 2, 2.5))
	assert.True(t, picture.colored(0, 4, 2.5))
}

func TestThinningKeepsExtremes(t *testing.T) {
	const n = 100_000
	y, low := make([]float64, n), make([]float64, n)
	for i := range y {
		if y[i], low[i] = math.Sin(float64(i)), -2; i%3 == 0 {
			y[i] = math.NaN()
		}
	}
	y[31_337], y[71_234], low[50_002] = 9, -7, -8
	for _, layer := range []Layer{Line{Y: y}, Points{Y: y}, Band{Low: low, High: y}} {
		figure := chartOf(layer)
		assert.Less(t, len(encode(t, figure, "svg")), 1_000_000, "%T", layer)
		picture := render(t, figure)
		assert.True(t, picture.colored(0, 31_337, 8.95), "%T", layer)
		assert.True(t, picture.colored(0, 71_234, -6.95), "%T", layer)
		assert.False(t, picture.colored(0, 40_000, 5), "%T", layer)
	}
}

func TestHistogramIsADensity(t *testing.T) {
	h := Histogram{Values: []float64{0, 0.5, 4, math.NaN(), 9}, Weights: []float64{1, 2, 1, 50, 1}, Bins: 2, Max: 4}
	centers, density, width, err := h.bin()
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 3}, centers)
	assert.InDeltaSlice(t, []float64{0.3, 0.1}, density, 1e-15)
	assert.Equal(t, 2.0, width)
}

type sizedRecorder struct{ *recorder.Canvas }

func (sizedRecorder) Size() (w, h vg.Length) { return 1000, 1000 }

func TestAnyNumbersStayOnThePage(t *testing.T) {
	values := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-10, 10), rapid.SampledFrom([]float64{
		0, 1e9, 1e9 + 1e-7, 1.7e9, 5e-324, -largest, largest, math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}))
	axes := rapid.SampledFrom([]Axis{{}, {Log: true}, {Dates: true}, {Percent: true}, {Max: math.Inf(1)}, {Min: 1, Max: 2}, {Names: []string{"a", "b"}}})
	cases := rapid.Custom(func(t *rapid.T) Chart {
		n := rapid.IntRange(0, 4).Draw(t, "n")
		series := rapid.SliceOfN(values, n, n)
		x, y, z := series.Draw(t, "x"), series.Draw(t, "y"), series.Draw(t, "z")
		layers := []Layer{Line{X: x, Y: y}, Points{X: x, Y: y}, Band{X: x, Low: y, High: z}, ErrorBars{X: x, Low: y, High: z},
			Bars{X: x, Y: y}, Histogram{Values: x}, Rug{X: x}, HLine{Y: values.Draw(t, "h")}, VLine{X: values.Draw(t, "v")}}
		return Chart{X: axes.Draw(t, "x axis"), Y: axes.Draw(t, "y axis"), EqualAxes: rapid.Bool().Draw(t, "equal"),
			Layers: []Layer{rapid.SampledFrom(layers).Draw(t, "layer")}}
	})
	for seed := range 1500 {
		chart := cases.Example(seed)
		page, err := chart.figure().layOut()
		require.NoError(t, err, "%+v", chart)
		var canvas recorder.Canvas
		page.draw(sizedRecorder{&canvas})
		for _, action := range canvas.Actions {
			var path vg.Path
			switch action := action.(type) {
			case *recorder.Stroke:
				path = action.Path
			case *recorder.Fill:
				path = action.Path
			}
			for _, part := range path {
				if p := part.Pos; !(0 <= p.X && p.X <= page.width && 0 <= p.Y && p.Y <= page.height) {
					t.Fatalf("%#v draws at %v", chart, p)
				}
			}
		}
	}
}
