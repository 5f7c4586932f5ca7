package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
)

// stepKernel makes the interpreter of the functions marked //kish:step, and its Go twin. The
// directive may say how many vectors a turn of the step's loop takes.
func stepKernel(s *source) {
	var steps []*ast.FuncDecl
	for _, f := range s.ordered {
		if _, ok := directive(f, "step"); ok {
			steps = append(steps, f)
		}
	}
	kernel("steps", "steps []Step, places []int, memory, scalars []float64, length int", "steps", func(m *machine) {
		stop := m.label()
		m.interpret(len(steps), func(opcode int, at operands) { step(s, steps[opcode], at, stop) })
		m.place(stop)
	})
	declareSteps(steps)
}

func isTest(step *ast.FuncDecl) bool {
	return types.ExprString(step.Type.Results.List[0].Type) == "bool"
}

func step(s *source, f *ast.FuncDecl, at operands, stop LabelRef) {
	t := &translator{source: s, m: at.inner}
	var args []*value
	for k, p := range parameters(f.Type.Params) {
		if p.shared {
			args = append(args, given(at.scalar(k)))
		} else {
			args = append(args, t.load(at.vector(k)))
		}
	}
	if isTest(f) {
		names := scope{parameters(f.Type.Params)[0].name: args[0]}
		t.jumpIf(true, t.condition(f.Body.List[0].(*ast.ReturnStmt).Results[0], names, true), stop)
	} else {
		t.store(at.dst, t.call(f, args)[0])
	}
	vectors, _ := directive(f, "step")
	count, _ := strconv.Atoi(vectors)
	at.inner.cover(max(count, 1), func() { t.run(at.inner) })
}

func declareSteps(steps []*ast.FuncDecl) {
	var names, masks, cases strings.Builder
	for opcode, f := range steps {
		name := "S" + f.Name.Name[1:]
		fmt.Fprintf(&names, "%s Opcode = %d\n", name, opcode)
		var operands, args, shared []string
		for k, p := range parameters(f.Type.Params) {
			shared = append(shared, fmt.Sprint(p.shared))
			if p.shared {
				operands, args = append(operands, fmt.Sprintf("%s := r.Scalars[step.Args[%d]]\n", p.name, k)), append(args, p.name)
			} else {
				operands, args = append(operands, fmt.Sprintf("%s := r.Vector(step.Args[%d], len(dst))\n", p.name, k)), append(args, p.name+"[i]")
			}
		}
		fmt.Fprintf(&masks, "%s: {%s},\n", name, strings.Join(shared, ", "))
		body := fmt.Sprintf("dst[i] = %s(%s)", f.Name, strings.Join(args, ", "))
		if isTest(f) {
			body = fmt.Sprintf("if !%s(%s) {\nreturn false\n}", f.Name, strings.Join(args, ", "))
		}
		fmt.Fprintf(&cases, "case %s:\n%sfor i := range dst {\n%s\n}\n", name, strings.Join(operands, ""), body)
	}
	fmt.Fprintf(&common, "\n// Each opcode does the function of the same name in steps.go.\nconst (\n%s)\n", &names)
	fmt.Fprintf(&common, "\nvar sharedArguments = [...][]bool{\n%s}\n", &masks)
	fmt.Fprintf(&common, "\nfunc (r *Registers) do(step *Step, dst []float64) bool {\nswitch step.Opcode {\n%s}\nreturn true\n}\n", &cases)
}
