package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/operand"
)

// A value is one operation of a formula, with its calls inlined and its branches flattened.
type value struct {
	args   []*value
	emit   func(m machine, args []term) bundle
	effect bool // it jumps or stores, and so is needed even if nothing reads it
	result bundle
	reads  int  // that are still to come
	lasts  bool // its registers are not this pass's to overwrite
}

// A trace lists a formula's operations in order.
type trace struct{ values []*value }

func (t *trace) add(emit func(m machine, args []term) bundle, args ...*value) *value {
	t.values = append(t.values, &value{args: args, emit: emit})
	return t.values[len(t.values)-1]
}

func (t *trace) do(emit func(m machine, args []term), args ...*value) {
	t.add(func(m machine, args []term) bundle { emit(m, args); return nil }, args...).effect = true
}

// given is a value that is ready before the loop.
func given(b bundle) *value { return &value{result: b, lasts: true} }

// load reads what this turn of the loop works on. AVX2 is short of registers, and so reads it
// at each use. That is safe in place, since the stores come last.
func (t *trace) load(c column) *value {
	if s, ok := c.(slice); ok && !s.m.wide {
		v := t.add(func(machine, []term) bundle { return c.here() })
		v.lasts = true
		return v
	}
	return t.add(func(machine, []term) bundle { return c.load() })
}

func (t *trace) store(c column, v *value) {
	t.do(func(_ machine, args []term) { c.store(args[0].bundle) }, v)
}

func (t *trace) jumpIf(some bool, where *value, target LabelRef) {
	t.do(func(m machine, args []term) { m.jumpIf(some, args[0].bundle, target) }, where)
}

// longArm is the most operations that are cheaper to do than to jump over.
const longArm = 8

// merge returns yes where the mask holds and no elsewhere. The values from start on serve
// only yes; if they are many, a vector with no such lane skips them.
func (t *trace) merge(start int, where *value, yes, no []*value, skip LabelRef) (merged []*value) {
	if len(t.values)-start <= longArm {
		for k := range yes {
			merged = append(merged, t.add(func(m machine, a []term) bundle {
				return m.choose(a[0].bundle, a[1].bundle, a[2].bundle)
			}, where, yes[k], no[k]))
		}
		return merged
	}
	arm := slices.Clone(t.values[start:])
	t.values = t.values[:start]
	for _, v := range no {
		merged = append(merged, t.add(func(m machine, a []term) bundle {
			if a[0].spent {
				return a[0].bundle
			}
			return m.fresh(a[0].bundle)
		}, v))
	}
	t.jumpIf(false, where, skip)
	t.values = append(t.values, arm...)
	for k := range yes {
		t.do(func(m machine, a []term) { m.chooseInto(a[2].bundle, a[0].bundle, a[1].bundle, a[2].bundle) }, where, yes[k], merged[k])
	}
	t.do(func(m machine, _ []term) { m.place(skip) })
	return merged
}

// run emits the operations that lead to an effect.
func (t *trace) run(m machine) {
	needed := func(v *value) bool { return v.effect || v.reads > 0 }
	for _, v := range slices.Backward(t.values) {
		if needed(v) {
			for _, arg := range v.args {
				arg.reads++
			}
		}
	}
	for _, v := range t.values {
		if !needed(v) {
			continue
		}
		for _, arg := range v.args {
			arg.reads--
		}
		var args []term
		for _, arg := range v.args {
			args = append(args, term{bundle: arg.result, spent: arg.reads == 0 && !arg.lasts})
		}
		v.result = v.emit(m, args)
	}
}
