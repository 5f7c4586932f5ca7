package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// buildKish returns the path of the command, built from the checkout.
func buildKish() (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	kish := filepath.Join(cache, "kish")
	if output, err := exec.Command("go", "build", "-o", kish, "./cmd/kish").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building kish: %w\n%s", err, output)
	}
	return kish, nil
}

// command times the whole of `kish filter --out`, from starting the process to its exit.
func command(c contestant) (run, error) {
	kish, err := buildKish()
	if err != nil {
		return nil, err
	}
	cache := filepath.Dir(kish)
	return func(seed uint64) (float64, error) {
		process := exec.Command(kish, "filter", "sv", filepath.Join(peersDir, "sv.csv"), "--json", "--out", filepath.Join(cache, "out.csv"),
			fmt.Sprint("--seed=", seed), fmt.Sprint("--particles=", c.Particles), fmt.Sprint("--workers=", c.Workers),
			fmt.Sprint("--param=mu=", sv.Mu), fmt.Sprint("--param=rho=", sv.Rho), fmt.Sprint("--param=sigma=", sv.Sigma))
		process.Stderr = os.Stderr
		output, err := process.Output()
		if err != nil {
			return 0, err
		}
		var summary struct{ Loglik float64 }
		err = json.Unmarshal(output, &summary)
		return summary.Loglik, err
	}, nil
}
