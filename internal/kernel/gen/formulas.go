package main

import (
	"fmt"
	"go/ast"
	"strings"
)

// formulaKernels gives each function marked //kish:vector a form for slices. The word
// unrolled after the name says that the formula is short and has no branch.
func formulaKernels(s *source) {
	for _, f := range s.ordered {
		if words, ok := directive(f, "vector"); ok {
			name, unrolled := strings.CutSuffix(words, " unrolled")
			formulaKernel(s, f, name, unrolled)
		}
	}
}

func formulaKernel(s *source, f *ast.FuncDecl, name string, unrolled bool) {
	outputs, inputs := parameters(f.Type.Results), parameters(f.Type.Params)
	if len(outputs) < 2 {
		outputs = []parameter{{name: "dst"}}
	}
	all, first, stops := append(outputs, inputs...), outputs[0].name, false
	signature := spell(all, "%s []float64", "%s float64", ", ")
	bulk := strings.ToLower(name[:1]) + name[1:]
	kernel(bulk, signature, first, func(m machine) {
		t := &translator{source: s, m: m, stop: m.label()}
		var args []*value
		for _, p := range inputs {
			if p.shared {
				args = append(args, given(m.scalar(p.name)))
			} else {
				args = append(args, t.load(m.column(p.name)))
			}
		}
		for k, v := range t.call(f, args) {
			t.store(m.column(outputs[k].name), v)
		}
		if body := func() { t.run(m) }; unrolled {
			m.loop(4, body)
		} else {
			m.sweep(body)
		}
		m.place(t.stop)
		stops = t.stops
	})

	element := fmt.Sprintf("%s = %s(%s)", spell(outputs, "%s[i]", "", ", "), f.Name, spell(inputs, "%s[i]", "%s", ", "))
	fmt.Fprintf(&common, "\n// %s does [%s] for each element.\nfunc %[1]s(%[3]s) {\n%s\n", name, f.Name, signature,
		spell(all[1:], "%s = %[1]s[:len("+first+"):len(%[1]s)]", "", "\n"))
	if stops {
		fmt.Fprintf(&common, "for i := 0; i < len(%s); {\ni += %sBulk(%s)\nfor end := min(i+8, len(%[1]s)); i < end; i++ {\n%[4]s\n}\n}\n}\n",
			first, bulk, spell(all, "%s[i:]", "%s", ", "), element)
	} else {
		fmt.Fprintf(&common, "for i := %sBulk(%s); i < len(%s); i++ {\n%s\n}\n}\n", bulk, spell(all, "%s", "%s", ", "), first, element)
	}
}

// spell formats each parameter by its kind, and leaves out those whose format is empty.
func spell(list []parameter, each, shared, separator string) string {
	var words []string
	for _, p := range list {
		if format := map[bool]string{false: each, true: shared}[p.shared]; format != "" {
			words = append(words, fmt.Sprintf(format, p.name))
		}
	}
	return strings.Join(words, separator)
}
