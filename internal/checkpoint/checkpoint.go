// Package checkpoint is the file of "kish filter --checkpoint": a JSON header and a saved
// filter, under one version and one checksum. docs/files.md gives the layout.
package checkpoint

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strconv"
)

const (
	magic   = "KISHCKPT"
	version = 1

	prefixBytes    = len(magic) + 4 + 4 // with the version and the header's length
	checksumBytes  = 4
	maxHeaderBytes = 1 << 24
)

// Write writes header as JSON, and then what body writes.
func Write(w io.Writer, header any, body func(io.Writer) error) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	checksum := crc32.NewIEEE()
	buffered := bufio.NewWriter(io.MultiWriter(w, checksum))
	prefix := binary.LittleEndian.AppendUint32([]byte(magic), version)
	prefix = binary.LittleEndian.AppendUint32(prefix, uint32(len(text)))
	if _, err := buffered.Write(append(prefix, text...)); err != nil {
		return err
	}
	if err := body(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, checksum.Sum32())
}

// Read checks the whole file, decodes its header, and returns its body.
func Read(r io.ReaderAt, size int64, header any) (*io.SectionReader, error) {
	prefix := make([]byte, prefixBytes)
	n, err := r.ReadAt(prefix, 0)
	if err != nil && err != io.EOF {
		return nil, err
	}
	end := size - checksumBytes
	switch n = min(n, len(magic)); {
	case size == 0:
		return nil, errors.New("it is empty")
	case string(prefix[:n]) != magic[:n]:
		return nil, errors.New("it is damaged, or is not a checkpoint of kish filter")
	case end < int64(prefixBytes):
		return nil, errors.New("it is damaged: it is cut short")
	}
	if v := binary.LittleEndian.Uint32(prefix[len(magic):]); v > version {
		return nil, fmt.Errorf("it has format version %d, and this kish reads up to %d: it is from a newer kish, or damaged", v, version)
	}
	checksum := crc32.NewIEEE()
	if _, err := io.Copy(checksum, io.NewSectionReader(r, 0, end)); err != nil {
		return nil, err
	}
	var want uint32
	if err := binary.Read(io.NewSectionReader(r, end, checksumBytes), binary.LittleEndian, &want); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(prefix[len(magic)+4:]))
	start := int64(prefixBytes) + length
	if checksum.Sum32() != want || length > maxHeaderBytes || start > end {
		return nil, errors.New("it is damaged: its checksum does not match")
	}
	if err := json.NewDecoder(io.NewSectionReader(r, int64(prefixBytes), length)).Decode(header); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return io.NewSectionReader(r, start, end-start), nil
}

// Float is a float64 that keeps its value in JSON, where "NaN", "+Inf" and "-Inf" are strings.
type Float float64

// MarshalJSON implements [json.Marshaler].
func (v Float) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(v), 'g', -1, 64)
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return json.Marshal(text)
	}
	return []byte(text), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Float) UnmarshalJSON(data []byte) error {
	text, err := strconv.Unquote(string(data))
	if err != nil {
		text = string(data)
	}
	x, err := strconv.ParseFloat(text, 64)
	*v = Float(x)
	return err
}
