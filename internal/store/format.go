package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
)

// A Format frames stored data as its magic text, its version, the data, and the CRC-32
// (IEEE) of all three. Integers are little-endian and take four bytes.
type Format struct {
	Magic   string
	Version uint32 // the one that is written, and the latest that is read
	Name    string // for messages, such as "a saved filter"
}

// ErrDamaged is the error for data that is cut short, or fails its checksum.
var ErrDamaged = errors.New("it is damaged or cut short")

// Write frames what body writes.
func (f Format) Write(w io.Writer, body func(io.Writer) error) error {
	return WriteChecked(w, func(w io.Writer) error {
		if _, err := w.Write(binary.LittleEndian.AppendUint32([]byte(f.Magic), f.Version)); err != nil {
			return err
		}
		return body(w)
	})
}

// Read reads one frame and nothing after it. body must read all its data, and trust none of
// it, since the checksum comes last.
func (f Format) Read(r io.Reader, body func(r io.Reader, version uint32) error) error {
	return ReadChecked(r, func(r io.Reader) error {
		prefix := make([]byte, len(f.Magic)+4)
		n, err := io.ReadFull(r, prefix)
		version := binary.LittleEndian.Uint32(prefix[len(f.Magic):])
		switch {
		case !strings.HasPrefix(f.Magic, string(prefix[:min(n, len(f.Magic))])):
			return fmt.Errorf("it is damaged, or is not %s", f.Name)
		case err != nil:
			return err
		case version > f.Version:
			return fmt.Errorf("it has format version %d, and this kish reads up to %d: it is from a newer kish, or damaged", version, f.Version)
		}
		return body(r, version)
	})
}

// Open checks a frame that has the given size, and only then returns its data.
func (f Format) Open(r io.ReaderAt, size int64) (data *io.SectionReader, version uint32, err error) {
	start := int64(len(f.Magic)) + 4
	length := max(size-start-4, 0)
	err = f.Read(io.NewSectionReader(r, 0, size), func(r io.Reader, v uint32) error {
		version = v
		_, err := io.CopyN(io.Discard, r, length)
		return err
	})
	return io.NewSectionReader(r, start, length), version, err
}

// WriteChecked follows what body writes with its checksum.
func WriteChecked(w io.Writer, body func(io.Writer) error) error {
	checksum := crc32.NewIEEE()
	if err := body(io.MultiWriter(w, checksum)); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, checksum.Sum32())
}

// ReadChecked compares what body reads with the checksum that follows it.
func ReadChecked(r io.Reader, body func(io.Reader) error) error {
	checksum := crc32.NewIEEE()
	var stored uint32
	err := body(io.TeeReader(r, checksum))
	if err == nil {
		err = binary.Read(r, binary.LittleEndian, &stored)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || err == nil && stored != checksum.Sum32() {
		return ErrDamaged
	}
	return err
}
