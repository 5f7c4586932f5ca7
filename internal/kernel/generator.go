package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

// Chunk is the most draws that a Generator lends at once: 4 KiB, which stays in L1.
const Chunk = 512

// A Generator is 17 xoshiro256++ generators (Blackman and Vigna 2021): 16 side by
// side for slices, and one for single draws. Each group is seeded at its first use, so
// keying a Generator that is then not used costs nothing. The zero value has key 0.
type Generator struct {
	room     [Chunk + 7]float64 // see chunk
	buffered [128]float64       // normals for single draws
	lanes    [64]uint64         // word j of lane k is at 16·j + k
	single   [4]uint64
	key      uint64
	left     int    // of buffered
	missed   uint64 // draws from the leftover

	soon      [2]uintptr // to prefetch
	soonBytes int

	lanesSeeded, singleSeeded bool
}

// chunk is the part of the room that starts on a cache line. The allocator puts a header before
// a struct that holds a Generator and a pointer.
func (g *Generator) chunk() *[Chunk]float64 {
	return (*[Chunk]float64)(g.room[-uintptr(unsafe.Pointer(&g.room))/8%8:])
}

const golden = 0x9e3779b97f4a7c15

// Hash returns output number n of the SplitMix64 generator (Steele, Lea and Flood 2014)
// that starts at key.
func Hash(key, n uint64) uint64 {
	v := key + (n+1)*golden
	v = (v ^ v>>30) * 0xbf58476d1ce4e5b9
	v = (v ^ v>>27) * 0x94d049bb133111eb
	return v ^ v>>31
}

// Key hashes a seed and a path of indices into the key of an independent stream.
func Key(seed uint64, path ...uint64) uint64 {
	key := Hash(seed, 0)
	for _, index := range path {
		key = Hash(key, index)
	}
	return key
}

// Seed restarts the generator from a key made by [Key] or [Hash].
func (g *Generator) Seed(key uint64) {
	g.key, g.left, g.missed, g.lanesSeeded, g.singleSeeded = key, 0, 0, false, false
}

// Seeding hashes the complement of the key, so that a state shares no word with the keys
// that are derived from the same one.
func (g *Generator) seedLanes() {
	if !g.lanesSeeded {
		if seedBulk(g.lanes[:], ^g.key) == 0 {
			for i, key := 0, ^g.key; i < len(g.lanes); i, key = i+2, key+golden+golden {
				g.lanes[i], g.lanes[i+1] = Hash(key, 0), Hash(key, 1)
			}
		}
		g.lanesSeeded = true
	}
}

func xoshiro(a, b, c, d uint64) (out, _, _, _, _ uint64) {
	out = bits.RotateLeft64(a+d, 23) + a
	c, d = c^a, d^b
	return out, a ^ d, b ^ c, c ^ b<<17, bits.RotateLeft64(d, 45)
}

// Uint64 returns 64 random bits.
func (g *Generator) Uint64() (out uint64) {
	s := &g.single
	if !g.singleSeeded {
		for i := range s {
			s[i] = Hash(^g.key, uint64(len(g.lanes)+i))
		}
		g.singleSeeded = true
	}
	out, s[0], s[1], s[2], s[3] = xoshiro(s[0], s[1], s[2], s[3])
	return out
}

// Unit maps random bits to an odd multiple of 2⁻⁵³, so never to 0 or 1.
func Unit(word uint64) float64 {
	return math.Float64frombits(word>>12|0x3ff<<52) - (1 - 0x1p-53)
}

// Uniform returns a draw from (0, 1).
func (g *Generator) Uniform() float64 { return Unit(g.Uint64()) }

// Normal returns a standard normal draw.
func (g *Generator) Normal() float64 {
	if g.left == 0 {
		g.refill()
	}
	g.left--
	return g.buffered[g.left&127]
}

func (g *Generator) refill() {
	g.fillNormals(g.buffered[:])
	g.left = len(g.buffered)
}

// Uniforms lends n ≤ Chunk draws from (0, 1), until the next loan.
func (g *Generator) Uniforms(n int) []float64 {
	g.seedLanes()
	dst, s := g.chunk()[:(n+15)&^15], &g.lanes
	if uniformsBulk(dst, s) == 0 {
		for k := range 16 {
			word, a, b, c, d := uint64(0), s[k], s[16+k], s[32+k], s[48+k]
			for i := k; i < len(dst); i += 16 {
				word, a, b, c, d = xoshiro(a, b, c, d)
				dst[i] = Unit(word)
			}
			s[k], s[16+k], s[32+k], s[48+k] = a, b, c, d
		}
	}
	return dst[:n]
}

// Expect names two stretches of memory that will be needed soon. Drawing normals, which is
// all arithmetic, prefetches eight bytes of each with every draw.
func (g *Generator) Expect(a, b unsafe.Pointer, bytes int) {
	g.soon, g.soonBytes = [2]uintptr{uintptr(a), uintptr(b)}, bytes
}

// Normals lends n ≤ Chunk standard normal draws, until the next loan.
func (g *Generator) Normals(n int) []float64 {
	dst := g.chunk()[:(n+15)&^15]
	g.fillNormals(dst)
	return dst[:n]
}

// fillNormals takes a multiple of 16 elements.
func (g *Generator) fillNormals(dst []float64) {
	g.seedLanes()
	if g.soonBytes <= 0 { // prefetching an unmapped address is slow
		g.Expect(unsafe.Pointer(&g.room), unsafe.Pointer(&g.room), 0)
	}
	s, z, soon, bytes := &g.lanes, theZiggurat(), g.soon, uintptr(8*len(dst))
	g.soon, g.soonBytes = [2]uintptr{soon[0] + bytes, soon[1] + bytes}, g.soonBytes-int(bytes)
	var misses [Chunk / 64]uint64
	sliver, nextSliver := &z.rest[g.sliverWord(0)%layers], &z.rest[g.sliverWord(1)%layers]
	if layersBulk(dst, soon[0], soon[1], &sliver.x, &nextSliver.x, s, &z.cubics, &z.edges, &misses) == 0 {
		for k := range 16 {
			word, a, b, c, d := uint64(0), s[k], s[16+k], s[32+k], s[48+k]
			for i := k; i < len(dst); i += 16 {
				word, a, b, c, d = xoshiro(a, b, c, d)
				edge := z.edges[word%layers]
				if dst[i] = float64(int64(word)) * float64(edge); edge < 0 {
					misses[i/64] |= 1 << (i % 64)
				}
			}
			s[k], s[16+k], s[32+k], s[48+k] = a, b, c, d
		}
	}
	g.finishMisses(dst, &misses, &z.rest)
}

// finishMisses replaces the draws whose bits are set, with one hard branch for each.
func (g *Generator) finishMisses(z []float64, misses *[Chunk / 64]uint64, rest *leftover) {
	var pending uint64 // bit k is set if misses[k] has any
	for k, word := range misses {
		pending |= (word | -word) >> 63 << k
	}
	for pending != 0 {
		k := bits.TrailingZeros64(pending) & 7
		word := misses[k]
		z[64*k+bits.TrailingZeros64(word)] = rest.draw(g)
		word &= word - 1
		misses[k] = word
		pending &= pending - 1 | uint64(int64(word|-word)>>63)
	}
}
