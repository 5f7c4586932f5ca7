package kernel

import (
	"math/rand/v2"
	"testing"
	"unsafe"
)

func BenchmarkKernels(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	x, logw, dst := sample(r, Chunk, false), negative(sample(r, Chunk, false)), make([]float64, Chunk)
	positive := make([]float64, Chunk)
	Mul(positive, x, x)
	var g Generator
	for _, k := range []struct {
		name string
		run  func()
	}{
		{"normals", func() { g.Normals(Chunk) }},
		{"exp", func() { Exp(dst, x) }},
		{"log", func() { Log(dst, positive) }},
		{"log1p", func() { Log1p(dst, positive) }},
		{"expm1", func() { Expm1(dst, x) }},
		{"pow", func() { Pow(dst, positive, x) }},
		{"sine", func() { Sine(dst, x, 0) }},
		{"atan2", func() { Atan2(dst, x, logw) }},
		{"lgamma", func() { LogGamma(dst, positive) }},
		{"normal CDF", func() { NormalCDF(dst, x) }},
		{"decay", func() { Decay(dst, x, -1, -0.5, 1) }},
		{"rebase", func() { Rebase(dst, nil, logw, 0, unsafe.Pointer(&x[0]), unsafe.Pointer(&x[0])) }},
		{"combine", func() { Combine(dst, x, logw, 1, 2, 3) }},
	} {
		for _, path := range Paths() {
			b.Run(k.name+"/"+path.String(), func(b *testing.B) {
				defer Use(path)()
				for b.Loop() {
					k.run()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*Chunk), "ns/element")
			})
		}
	}
}
