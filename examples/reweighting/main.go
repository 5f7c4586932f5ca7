// Reweighting draws data from N(0,1), weights it to stand for N(μ,1), and compares
// what the ESS promises with what happens, as μ grows.
//
//	go run ./examples/reweighting -o reweighting.png
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/ess"
)

// The limits for large samples, with w = exp(μx − μ²/2).
func theoryFraction(mu float64) float64 { return math.Exp(-mu * mu) }
func theoryTopShare(mu float64) float64 {
	return distuv.UnitNormal.CDF(mu - distuv.UnitNormal.Quantile(0.99))
}
func theoryInflation(mu float64) float64 { return 1 + mu*mu }

// trials holds, for one μ, an entry for each simulated data set.
type trials struct {
	mu                 float64
	fraction, topShare []float64
	// Squared errors in units of σ²/ESS: for coin tosses, which are independent of the
	// weights, and for x itself. The second uses the ESS of theory, n·exp(−μ²).
	coinError, xError []float64
	covered           []float64 // 1 if the coins' error was within the 95% Hoeffding bound
}

func simulate(mu float64, rows, runs int) (trials, error) {
	r := rand.New(rand.NewPCG(1, math.Float64bits(mu)))
	x, coins, logw := make([]float64, rows), make([]float64, rows), make([]float64, rows)
	t := trials{mu: mu}
	for range runs {
		for i := range x {
			x[i], coins[i] = r.NormFloat64(), float64(r.IntN(2))
			logw[i] = mu*x[i] - mu*mu/2
		}
		if err := t.add(logw, x, coins); err != nil {
			return t, err
		}
	}
	return t, nil
}

func (t *trials) add(logw, x, coins []float64) error {
	d, err := ess.DiagnoseLogWeights(logw)
	if err != nil {
		return err
	}
	coinMean, err := ess.MeanFromLogWeights(logw, coins)
	if err != nil {
		return err
	}
	xMean, err := ess.MeanFromLogWeights(logw, x)
	if err != nil {
		return err
	}
	halfWidth, err := ess.Hoeffding{Range: 1}.HalfWidth(d.ESS)
	if err != nil {
		return err
	}
	const coinVariance = 0.25
	coinError, xError, covered := coinMean.Value-0.5, xMean.Value-t.mu, 0.0
	if math.Abs(coinError) < halfWidth {
		covered = 1
	}
	t.fraction, t.topShare = append(t.fraction, d.Fraction), append(t.topShare, d.TopShare)
	t.coinError = append(t.coinError, coinError*coinError*d.ESS/coinVariance)
	t.xError = append(t.xError, xError*xError*float64(d.N)*theoryFraction(t.mu))
	t.covered = append(t.covered, covered)
	return nil
}

func mean(x []float64) float64 { return stat.Mean(x, nil) }

func main() {
	out := flag.String("o", "reweighting.png", "the picture to write")
	rows := flag.Int("rows", 10_000, "rows in a data set")
	runs := flag.Int("runs", 500, "data sets for each μ")
	flag.Parse()
	if *rows < 2 || *runs < 2 {
		log.Fatal("-rows and -runs must be at least 2")
	}

	fmt.Println("        ESS/n           heaviest 1%     variance ÷ (σ²/ESS)     Hoeffding")
	fmt.Println("   μ    sample theory   sample theory   coins    x    1 + μ²    covers")
	var all []trials
	for mu := 0.0; mu <= 2; mu += 0.25 {
		t, err := simulate(mu, *rows, *runs)
		if err != nil {
			log.Fatal(err)
		}
		all = append(all, t)
		fmt.Printf("%4.2f   %6.1f%% %5.1f%%  %6.1f%% %5.1f%%   %5.2f  %5.2f  %5.2f     %5.1f%%\n", mu,
			100*mean(t.fraction), 100*theoryFraction(mu), 100*mean(t.topShare), 100*theoryTopShare(mu),
			mean(t.coinError), mean(t.xError), theoryInflation(mu), 100*mean(t.covered))
	}
	if err := figure(all, *rows).Save(*out); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", *out)
}
