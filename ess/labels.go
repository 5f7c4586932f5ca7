package ess

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
)

// labels numbers texts from 0, in the order in which they first appear. It takes about
// 12 bytes for each besides the text, where a map of strings would take 80.
type labels struct {
	blocks [][]byte     // keys, end to end: a scope as a varint, and then the text
	ends   pile[uint32] // of each key in its block

	// slots is a hash table with linear probing. The low bits of a slot hold a number
	// plus 1, and those that the table's size leaves free hold more of the key's hash.
	slots []uint32
	key   []byte
	split string // the first text to appear under a second parent
}

const labelBlock = 1 << 10 // keys

// labelSeed changes from run to run, but decides only where a number is kept.
var labelSeed = maphash.MakeSeed()

func (l *labels) len() int { return l.ends.len }

func (l *labels) keyOf(number int) []byte {
	var start uint32
	if number%labelBlock > 0 {
		start = *l.ends.at(number - 1)
	}
	return l.blocks[number/labelBlock][start:*l.ends.at(number)]
}

func (l *labels) text(number int32) string {
	key := l.keyOf(int(number))
	_, size := binary.Uvarint(key)
	return string(key[size:])
}

func (l *labels) number(text string) int32 { return l.find(0, text) }

// numberWithin gives a text another number under each parent. The caller adds a new
// number's parent to parents, or leaves that empty if there is only one.
func (l *labels) numberWithin(text string, parent int32, parents *pile[int32]) int32 {
	first := l.find(0, text)
	if int(first) >= parents.len || *parents.at(int(first)) == parent {
		return first
	}
	if l.split == "" {
		l.split = l.text(first)
	}
	return l.find(parent+1, text)
}

func (l *labels) find(scope int32, text string) int32 {
	if 4*l.len() >= 3*len(l.slots) {
		l.grow()
	}
	l.key = append(binary.AppendUvarint(l.key[:0], uint64(scope)), text...)
	slot, tag := l.probe(l.key)
	if *slot == 0 {
		l.store(l.key)
		*slot = tag | uint32(l.len())
	}
	return int32(*slot^tag) - 1
}

// probe returns the key's slot, which is 0 if the key is new, and the high bits that go there.
func (l *labels) probe(key []byte) (slot *uint32, tag uint32) {
	hash, mask := uint32(maphash.Bytes(labelSeed, key)), uint32(len(l.slots)-1)
	for i := hash; ; i++ {
		slot, tag = &l.slots[i&mask], hash&^mask
		if *slot == 0 || *slot&^mask == tag && string(l.keyOf(int(*slot&mask)-1)) == string(key) {
			return slot, tag
		}
	}
}

func (l *labels) store(key []byte) {
	if l.len()%labelBlock == 0 {
		var buffer []byte
		if last := len(l.blocks) - 1; last >= 0 { // A full block is cut to size, and its buffer is used again.
			buffer, l.blocks[last] = l.blocks[last][:0], slices.Clone(l.blocks[last])
		}
		l.blocks = append(l.blocks, buffer)
	}
	block := &l.blocks[len(l.blocks)-1]
	*block = append(*block, key...)
	l.ends.add(uint32(len(*block)))
}

func (l *labels) grow() {
	size := max(2*len(l.slots), 16)
	l.seal()
	l.slots = make([]uint32, size)
	for number := range l.len() {
		slot, tag := l.probe(l.keyOf(number))
		*slot = tag | uint32(number+1)
	}
}

// seal frees the hash table. The texts can still be read.
func (l *labels) seal() {
	l.slots = nil
	releaseMemory(l.len())
}
