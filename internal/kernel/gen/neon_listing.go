package main

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
)

// A virtual is a vector register that has not been given a place yet.
type virtual int

func (v virtual) Asm() string { return fmt.Sprint("virtual", int(v)) }

// A statement is one line of arm64 assembly, whose text depends on the registers that it gets.
type statement struct {
	registers     []Op
	text          func(places []uint32) string
	label, target LabelRef
}

// A listing is the code of a kernel, before its vector registers are shared out.
type listing struct {
	code     []statement
	entry    int // where statements are hoisted to
	virtuals int
	reserved int // so many registers at the top hold a table
}

func (l *listing) vector() Op {
	l.virtuals++
	return virtual(l.virtuals)
}

// line adds assembly with a %d for each of the registers.
func (l *listing) line(format string, registers ...Op) {
	l.code = append(l.code, statement{registers: registers, text: func(places []uint32) string {
		var numbers []any
		for _, place := range places {
			numbers = append(numbers, place)
		}
		return "\t" + fmt.Sprintf(format, numbers...)
	}})
}

// An encoding is an instruction whose fields for registers are zero (Arm ARM, section C7.2).
type encoding struct {
	name string
	word uint32
}

// word adds an instruction on its registers d, n and m.
func (l *listing) word(e encoding, registers ...Op) {
	l.code = append(l.code, statement{registers: registers, text: func(places []uint32) string {
		word, names := e.word, []string{}
		for k, place := range places {
			word, names = word|place<<[]int{0, 5, 16}[k], append(names, fmt.Sprint("v", place))
		}
		if e == move { // an or of the source with itself
			if word |= places[1] << 16; places[0] == places[1] {
				return ""
			}
		}
		return fmt.Sprintf("\tWORD $0x%08x // %s %s", word, e.name, strings.Join(names, ", "))
	}})
}

func (l *listing) place(target LabelRef) {
	l.code = append(l.code, statement{label: target, text: func([]uint32) string { return "\n" + string(target) + ":" }})
}

func (l *listing) branch(instruction string, target LabelRef) {
	l.line(instruction + string(target))
	l.code[len(l.code)-1].target = target
}

// hoist moves the last statement before all loops.
func (l *listing) hoist() {
	last := len(l.code) - 1
	l.code = slices.Insert(l.code[:last], l.entry, l.code[last])
}

// lastUses says where each register dies. One that a loop takes from outside lives until it ends.
func (l *listing) lastUses() map[Op]int {
	first, last, labels := map[Op]int{}, map[Op]int{}, map[LabelRef]int{}
	for at, s := range l.code {
		for _, r := range s.registers {
			if _, seen := first[r]; !seen {
				first[r] = at
			}
			last[r] = at
		}
		if s.label != "" {
			labels[s.label] = at
		} else if top, backwards := labels[s.target]; backwards {
			for r := range first {
				if first[r] < top && last[r] > top {
					last[r] = at
				}
			}
		}
	}
	return last
}

// assemble shares out the registers by linear scan, and reports false if there are too few. A
// result takes the place of an argument that dies, if there is one, which makes most moves vanish.
func (l *listing) assemble() (string, bool) {
	last, places := l.lastUses(), map[Op]uint32{}
	busyUntil := slices.Repeat([]int{-1}, 32-l.reserved)
	var text strings.Builder
	for at, s := range l.code {
		var chosen []uint32
		for _, r := range s.registers {
			if _, placed := places[r]; !placed {
				place := slices.Index(busyUntil, at)
				if place < 0 || slices.Contains(chosen, uint32(place)) {
					place = slices.IndexFunc(busyUntil, func(end int) bool { return end < at })
				}
				if place < 0 {
					return "", false
				}
				places[r], busyUntil[place] = uint32(place), last[r]
			}
			chosen = append(chosen, places[r])
		}
		if line := s.text(chosen); line != "" {
			text.WriteString(line + "\n")
		}
	}
	return text.String(), true
}
