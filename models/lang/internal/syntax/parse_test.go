package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

func Example() {
	file, _ := syntax.Parse("param a = 1\ninit { x ~ normal(a, 2) }")
	draw := file.Init.Body[0]
	fmt.Println(draw.Targets[0].Name, draw.Verb, draw.Value.Name, draw.Value.Pos)
	// Output: x ~ normal {2 12}
}

func lisp(e *syntax.Expr) string {
	switch e.Form {
	case syntax.Number:
		return fmt.Sprint(e.Value)
	case syntax.Variable:
		return e.Name
	}
	parts := []string{e.Name}
	for _, arg := range e.Args {
		parts = append(parts, lisp(arg))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"a - b - c":             "(- (- a b) c)",
		"a / b * c":             "(* (/ a b) c)",
		"a + b * c":             "(+ a (* b c))",
		"-a^2":                  "(- (^ a 2))",
		"a^b^c":                 "(^ a (^ b c))",
		"a^-b * c":              "(* (^ a (- b)) c)",
		"a / -b / c":            "(/ (/ a (- b)) c)",
		"-a * b":                "(* (- a) b)",
		"a<-1":                  "(< a (- 1))",
		"not a < b and c or d":  "(or (and (not (< a b)) c) d)",
		"a or b and not c":      "(or a (and b (not c)))",
		"(a < b) == (c < d)":    "(== (< a b) (< c d))",
		"f(.5, 1e-3,\n 2.) − σ": "(- (f 0.5 0.001 2) σ)",
		"iffy + notes + index":  "(+ (+ iffy notes) index)",

		"1 + if a then b else c + 2":           "(+ 1 (if a b (+ c 2)))",
		"if a then b else if c then d else e ": "(if a b (if c d e))",
	} {
		e, fault := syntax.ParseExpr(text)
		require.Nil(t, fault, text)
		assert.Equal(t, want, lisp(e), text)
	}
}

func TestLayoutIsFree(t *testing.T) {
	file, fault := syntax.Parse("\n# c\ninput u, v;param p = 1 in [0, 2)\ninit\n{\n\n a = 1; b = 2;\n} step { repeat 2 { a += 1 } b = 3 }\nobserve {}")
	require.Nil(t, fault)
	assert.Len(t, file.Declarations, 3)
	assert.True(t, file.Declarations[2].Support.LowClosed)
	assert.False(t, file.Declarations[2].Support.HighClosed)
	assert.Len(t, file.Init.Body, 2)
	assert.Len(t, file.Step.Body, 2)
	assert.Equal(t, syntax.Increase, file.Step.Body[0].Body[0].Verb)
	assert.Empty(t, file.Observe.Body)
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"parm a = 1":                      `1:1: expected param, input, start, init, step or observe, found "parm"; did you mean "param"?`,
		"init {}\nsetp {}":                `2:1: expected param, input, start, init, step or observe, found "setp"; did you mean "step"?`,
		"a = 1":                           `1:1: expected param, input, start, init, step or observe, found "a"; statements go inside`,
		"param a":                         `1:8: expected "=" and a default value, found the end of the line`,
		"param = 1":                       `1:7: expected a name, found "="`,
		"param a = 0,5":                   `1:12: expected the end of the line, found ","; write decimals with a point`,
		"param a = 1 in 0, 1":             `1:16: expected an interval`,
		"param a = 1 ~ f(1) in (0, 1)":    `1:20: expected the end of the line, found "in"; the support comes before the prior`,
		"init x = 1":                      `1:6: expected "{", found "x"`,
		"init { x = (1 + 2 }":             `1:12: this "(" is never closed`,
		"init { x = 1\nstep { x = 2 }":    `1:6: this "{" is never closed`,
		"init { x = 1) }":                 `1:13: this ")" closes nothing`,
		"init { x = 1 +\n 2 }":            `1:15: expected a value, found the end of the line; to go on`,
		"init { x = 1\n + 2 }":            `2:2: expected a statement`,
		"init { x <- 1 }":                 `1:10: expected "=" or "~", found "<"; assign with =`,
		"init { x = 2y }":                 `1:13: expected the end of the line, found "y"; multiply with *`,
		"init { x = y**2 }":               `1:13: unexpected "**"; write a power as a^b`,
		"init { x[1] = 2 }":               `1:9: expected "=" or "~", found "["; for arrays, start the file with: version 2`,
		"init { x = f(1 2) }":             `1:16: expected "," or ")", found "2"`,
		"init { x = f(1,) }":              `1:16: expected a value, found ")"`,
		"init { x = if a then 1 }":        `1:24: expected "else"`,
		"init { x = if a = 1 then 1 }":    `1:17: expected "then", found "="; compare with ==`,
		"init { if a { x = 1 } }":         `1:8: expected a statement: name = value, name ~ distribution(…) or repeat N { … }, found "if"; a conditional is a value`,
		"init { x = 0 < y < 1 }":          `1:18: comparisons do not chain`,
		"init { x = 1e999 }":              `1:12: this number is too large`,
		"init { σ = $ }":                  `1:12: unexpected character "$"`,
		"init { param a = 1 }":            `1:14: expected "=" or "~", found "a"; param belongs outside the braces`,
		"init {}\ninit {}":                `2:1: the model already has its init block, on line 1`,
		"start 1\nstart 2":                `2:1: the model already has a start, on line 1`,
		"step { repeat { x = 1 } }":       `1:15: expected a value, found "{"`,
		"step { repeat 2 x = 1 }":         `1:17: expected "{", found "x"`,
		"init { x = 1 }\n{ y = 2 }":       `2:1: expected the end of the line, found "{"`,
		"init { x = - }":                  `1:14: expected a value`,
		"init { x = 1 }\n\x00":            `2:1: unexpected character "\x00"`,
		"init { x = 1 } # fine\nobserve ": `2:9: expected "{", found the end of the line`,
	} {
		_, fault := syntax.Parse(text)
		if assert.NotNil(t, fault, text) {
			assert.Contains(t, fault.Error(), want, text)
		}
	}
}

func TestLimits(t *testing.T) {
	nest := func(open, shut string, n int) string {
		return "init { x = " + strings.Repeat(open, n) + "1" + strings.Repeat(shut, n) + " }"
	}
	for _, shape := range [][2]string{{"(", ")"}, {"f(", ")"}, {"-", ""}, {"2^", ""}, {"if 1 then 1 else ", ""}, {"1 or 1 and not 1 < 1 + 1 * -2^(", ")"}} {
		_, fault := syntax.Parse(nest(shape[0], shape[1], syntax.MaxNesting-1))
		assert.Nil(t, fault, shape)
		_, fault = syntax.Parse(nest(shape[0], shape[1], 2000))
		assert.ErrorContains(t, fault, "nested more than 100 deep", shape)
	}
	_, fault := syntax.Parse(nest("(if 1 then 1 else 0) + ", "", 300))
	assert.Nil(t, fault, "a long sum is not nested")
	_, fault = syntax.Parse(strings.Repeat("\n", syntax.MaxBytes+1))
	assert.ErrorContains(t, fault, "at most 256 KiB")
}

func TestSuggest(t *testing.T) {
	known := []string{"x", "mu", "rho", "sigma", "logvar"}
	for name, want := range map[string]string{"sigam": "sigma", "roh": "rho", "Mu": "mu", "log_var": "logvar", "X": "x"} {
		assert.Equal(t, fmt.Sprintf("; did you mean %q?", want), words.Suggest(name, known))
	}
	for _, name := range []string{"y", "beta", "population"} {
		assert.Empty(t, words.Suggest(name, known))
	}
}
