package main

import (
	"fmt"
	"go/ast"
	"strconv"
	"strings"
)

// A step is a function marked //kish:step, with one choice of which arguments are scalars.
type step struct {
	*ast.FuncDecl
	arguments []parameter
}

func readSteps(s *source) (steps []step) {
	for _, f := range s.ordered {
		if _, ok := directive(f, "step"); !ok {
			continue
		}
		choices := 1
		if all := parameters(f.Type.Params); all[0].either {
			choices = 1 << len(all)
		}
		for choice := range choices {
			arguments := parameters(f.Type.Params)
			for k := range arguments {
				arguments[k].shared = arguments[k].shared || choice>>k&1 == 1
			}
			steps = append(steps, step{f, arguments})
		}
	}
	return steps
}

// stepKernel makes the interpreter of the steps, and its Go twin.
func stepKernel(s *source) {
	steps := readSteps(s)
	kernel("steps", "steps []Step, memory, scalars []float64, stride, length int", "steps", func(m machine) {
		m.interpret(len(steps), func(opcode int, at operands) { steps[opcode].emit(s, at) })
	})
	declareSteps(steps)
}

// emit takes from the directive how many vectors a turn of the step's loop does.
func (f step) emit(s *source, at operands) {
	t := &translator{source: s, m: at.inner()}
	var args []*value
	for k, p := range f.arguments {
		if p.shared {
			args = append(args, given(at.scalar(2+k)))
		} else {
			args = append(args, t.load(at.vector(2+k)))
		}
	}
	t.store(at.vector(1), t.call(f.FuncDecl, args)[0])
	vectors, _ := directive(f.FuncDecl, "step")
	count, _ := strconv.Atoi(vectors)
	at.cover(max(count, 1), func() { t.run(t.m) })
}

func declareSteps(steps []step) {
	var names, cases strings.Builder
	first := 0
	for opcode, f := range steps {
		name := "S" + f.Name.Name[1:]
		if opcode == 0 || f.FuncDecl != steps[first].FuncDecl {
			first = opcode
			fmt.Fprintf(&names, "%s Opcode = %d\n", name, opcode)
		} else {
			name += fmt.Sprint(" + ", opcode-first)
		}
		fmt.Fprintf(&cases, "case %s:\n", name)
		for k, p := range f.arguments {
			format := map[bool]string{true: "%s := r.Scalars[step.Args[%d]]\n", false: "%s := r.Vector(step.Args[%d], len(dst))\n"}[p.shared]
			fmt.Fprintf(&cases, format, p.name, k)
		}
		fmt.Fprintf(&cases, "for i := range dst {\ndst[i] = %s(%s)\n}\n", f.Name, spell(f.arguments, "%s[i]", "%s", ", "))
	}
	fmt.Fprintf(&common, "\n// Each opcode does the function of the same name in steps.go.\nconst (\n%sopcodes = %d\n)\n", &names, len(steps))
	fmt.Fprintf(&common, "\nfunc (r *Registers) do(step *Step, dst []float64) {\nswitch step.Opcode {\n%s}\n}\n", &cases)
}
