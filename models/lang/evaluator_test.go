package lang_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/smc/vec"
)

// This file makes random programs, and runs them by walking their trees for one particle.
// It shares nothing with the compiler but the functions of one number, whose last bit floor would magnify.

type scope map[string]float64

type expression struct {
	text string
	eval func(scope) float64
}

type statement struct {
	text string
	run  func(scope)
}

// A form is an operator or a function, with a %s for each argument.
type form struct {
	format string
	of     func(a, b, c float64) float64
}

func of1(name string, f func(float64) float64) form {
	return form{name + "(%s)", func(a, _, _ float64) float64 { return f(a) }}
}

func of2(format string, f func(a, b float64) float64) form {
	return form{format, func(a, b, _ float64) float64 { return f(a, b) }}
}

func power(exponent float64) form {
	return form{fmt.Sprintf("(%%s ^ %v)", exponent), func(a, _, _ float64) float64 { return math.Pow(a, exponent) }}
}

// truth is 0 or 1, or NaN if a value that decided it is NaN.
func truth(holds bool, from ...float64) float64 {
	if slices.ContainsFunc(from, math.IsNaN) {
		return math.NaN()
	} else if holds {
		return 1
	}
	return 0
}

var linearForms = []form{
	of2("(%s + %s)", func(a, b float64) float64 { return a + b }),
	of2("(%s - %s)", func(a, b float64) float64 { return a - b }),
	of2("(%s * %s)", func(a, b float64) float64 { return a * b }),
	of2("(%s / %s)", func(a, b float64) float64 { return a / b }),
	{"(-%s)", func(a, _, _ float64) float64 { return -a }},
}

var allForms = slices.Concat(linearForms, linearForms, linearForms, linearForms, []form{
	of2("(%s < %s)", func(a, b float64) float64 { return truth(a < b, a, b) }),
	of2("(%s <= %s)", func(a, b float64) float64 { return truth(a <= b, a, b) }),
	of2("(%s > %s)", func(a, b float64) float64 { return truth(a > b, a, b) }),
	of2("(%s >= %s)", func(a, b float64) float64 { return truth(a >= b, a, b) }),
	of2("(%s == %s)", func(a, b float64) float64 { return truth(a == b, a, b) }),
	of2("(%s != %s)", func(a, b float64) float64 { return truth(a != b, a, b) }),
	of2("(%s and %s)", func(a, b float64) float64 {
		if a == 0 {
			return 0
		}
		return truth(b != 0, a, b)
	}),
	of2("(%s or %s)", func(a, b float64) float64 {
		if a != 0 {
			return truth(true, a)
		}
		return truth(b != 0, b)
	}),
	{"(not %s)", func(a, _, _ float64) float64 { return truth(a == 0, a) }},
	{"(if %s then %s else %s)", func(c, yes, no float64) float64 {
		if c == 0 {
			return no
		}
		return truth(true, c) * yes
	}},
	// A constant 3 would be multiplied out.
	of2("(%s ^ (%s + 0*dt))", kernel.PowOf), of2("pow(%s, %s + 0*dt)", kernel.PowOf), of2("atan2(%s, %s)", kernel.Atan2Of),
	power(2), power(3),
	of2("min(%s, %s)", func(a, b float64) float64 { return min(a, b) }),
	{"max(%s, %s, %s)", func(a, b, c float64) float64 { return max(a, b, c) }},
	of2("mod(%s, %s)", func(a, b float64) float64 {
		if r := math.Mod(a, b); r == 0 || math.Signbit(r) == math.Signbit(b) {
			return r
		}
		return math.Mod(a, b) + b
	}),
	of1("exp", vec.ExpOf), of1("log", vec.LogOf), of1("sqrt", math.Sqrt), of1("abs", math.Abs),
	of1("log1p", kernel.Log1pOf), of1("expm1", kernel.Expm1Of), of1("log10", kernel.Log10Of),
	of1("sin", func(x float64) float64 { return kernel.SineOf(x, 0) }), of1("cos", func(x float64) float64 { return kernel.SineOf(x, 1) }), of1("tan", kernel.TanOf),
	of1("asin", kernel.AsinOf), of1("acos", kernel.AcosOf), of1("atan", func(x float64) float64 { return kernel.Atan2Of(x, 1) }),
	of1("sinh", kernel.SinhOf), of1("cosh", kernel.CoshOf), of1("tanh", kernel.TanhOf),
	of1("floor", math.Floor), of1("ceil", math.Ceil), of1("round", math.Round),
	of1("logit", func(p float64) float64 { return vec.LogOf(p / (1 - p)) }),
	of1("inv_logit", func(x float64) float64 { return 1 / (1 + vec.ExpOf(-x)) }),
	of1("normal_cdf", kernel.NormalCDFOf),
	{"normal_cdf(%s, %s, %s)", kernel.NormalBelowOf}, of1("lgamma", kernel.LogGammaOf), of1("wrap", kernel.WrapOf),
})

// A generator writes programs in the parameters p and q, the input u, and its variables.
type generator struct {
	*rand.Rand
	forms     []form
	numbers   []float64
	variables []string
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) expression(depth int) expression {
	if depth == 0 || g.IntN(6) == 0 {
		name := pick(g, g.variables...)
		switch g.IntN(5) {
		case 0:
			v := pick(g, g.numbers...)
			return expression{fmt.Sprint(v), func(scope) float64 { return v }}
		case 1:
			name = pick(g, "p", "q", "u", "t", "time", "dt", "pi")
		}
		return expression{name, func(s scope) float64 { return s[name] }}
	}
	f := pick(g, g.forms...)
	var args []expression
	var texts []any
	for range strings.Count(f.format, "%s") {
		arg := g.expression(depth - 1)
		args, texts = append(args, arg), append(texts, arg.text)
	}
	return expression{fmt.Sprintf(f.format, texts...), func(s scope) float64 {
		var v [3]float64
		for k, arg := range args {
			v[k] = arg.eval(s)
		}
		return f.of(v[0], v[1], v[2])
	}}
}

func (g *generator) block(length, depth int) statement {
	var body []statement
	var text string
	for range length {
		body = append(body, g.statement(depth))
		text += body[len(body)-1].text + "\n"
	}
	return statement{"{\n" + text + "}", func(s scope) {
		for _, one := range body {
			one.run(s)
		}
	}}
}

func (g *generator) statement(depth int) statement {
	if depth > 0 && g.IntN(4) == 0 {
		return g.repeat(depth)
	}
	e, name := g.expression(g.IntN(4)), pick(g, g.variables...)
	switch g.IntN(5) {
	case 0:
		return statement{name + " += " + e.text, func(s scope) { s[name] += e.eval(s) }}
	case 1:
		return statement{name + " -= " + e.text, func(s scope) { s[name] -= e.eval(s) }}
	case 2:
		name = fmt.Sprint("v", len(g.variables))
		g.variables = append(g.variables, name)
	}
	return statement{name + " = " + e.text, func(s scope) { s[name] = e.eval(s) }}
}

func (g *generator) repeat(depth int) statement {
	count, outer := pick(g, "0", "1", "2", "3", "t"), len(g.variables)
	body := g.block(1+g.IntN(4), depth-1)
	g.variables = g.variables[:outer]
	return statement{"repeat " + count + " " + body.text, func(s scope) {
		passes, time, dt := s["t"], s["time"], s["dt"]
		_, _ = fmt.Sscan(count, &passes)
		for left := passes - 1; left >= 0; left-- {
			s["time"], s["dt"] = time-float64(left*(dt/passes)), dt/passes
			body.run(s)
		}
		s["time"], s["dt"] = time, dt
	}}
}
