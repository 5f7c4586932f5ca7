package ess

import (
	"cmp"
	"strings"
)

// labels numbers texts from 0, in the order in which they first appear.
type labels struct {
	numbers map[int32]map[string]int32 // by scope
	texts   pile[string]
	split   string // the first text to appear under a second parent
}

func (l *labels) text(number int32) string { return *l.texts.at(int(number)) }

// numberWithin gives a text another number under each parent. The caller adds a new
// number's parent to parents, or leaves that empty if there is only one.
func (l *labels) numberWithin(text string, parent int32, parents *pile[int32]) int32 {
	first := l.find(0, text)
	if int(first) >= parents.len || *parents.at(int(first)) == parent {
		return first
	}
	l.split = cmp.Or(l.split, l.text(first))
	return l.find(parent+1, text)
}

func (l *labels) find(scope int32, text string) int32 {
	number, seen := l.numbers[scope][text]
	if !seen {
		if l.numbers == nil {
			l.numbers = map[int32]map[string]int32{}
		}
		if l.numbers[scope] == nil {
			l.numbers[scope] = map[string]int32{}
		}
		number = int32(l.texts.len)
		l.texts.add(strings.Clone(text))
		l.numbers[scope][l.text(number)] = number
	}
	return number
}
