package ui

import (
	"strings"

	"github.com/kish-smc/kish/catalog"
)

// ArrayOf returns the array of which a name is an element, or else "".
func ArrayOf(name string) string {
	if array, _, ok := strings.Cut(name, "["); ok {
		return array
	}
	return ""
}

// runOf counts the names from the first on that are of one array, and at least that one.
func runOf(n int, name func(k int) string) (length int) {
	for length = 1; length < n && ArrayOf(name(0)) != "" && ArrayOf(name(length)) == ArrayOf(name(0)); length++ {
	}
	return length
}

// Abridged gives the first and the last of three or more texts that start with elements of one array.
func Abridged(texts []string) (short []string) {
	for len(texts) > 0 {
		n := runOf(len(texts), func(k int) string { return texts[k] })
		if n < 3 {
			short = append(short, texts[:n]...)
		} else {
			short = append(short, texts[0]+" … "+texts[n-1])
		}
		texts = texts[n:]
	}
	return short
}

// An Array is parameters that print as one.
type Array struct {
	First        catalog.Parameter
	Place        int // of the first
	Name, Values string
}

// Arrays joins the elements of each array, if they are all alike. Its values are as -p takes them.
func Arrays(params []catalog.Parameter, alike func(a, b catalog.Parameter) bool) (arrays []Array) {
	const most = 20
	for at := 0; at < len(params); {
		own := params[at:][:runOf(len(params)-at, func(k int) string { return params[at+k].Name })]
		var values []string
		joins, same := len(own) > 1, true
		for _, p := range own {
			values, joins, same = append(values, ParamText(p.Value)), joins && alike(p, own[0]), same && p.Value == own[0].Value
		}
		if same {
			values = values[:1]
		} else if len(values) > most {
			values = append(values[:most], "…")
		}
		if joins {
			arrays = append(arrays, Array{own[0], at, ArrayOf(own[0].Name), strings.Join(values, ",")})
		}
		for k := 0; k < len(own) && !joins; k++ {
			arrays = append(arrays, Array{own[k], at + k, own[k].Name, ParamText(own[k].Value)})
		}
		at += len(own)
	}
	return arrays
}
