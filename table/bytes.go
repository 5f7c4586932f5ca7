package table

import "bytes"

// FromBytes is like [Open] for a file's contents.
func FromBytes(content []byte, name string, o Options) (*Reader, error) {
	r, err := NewReader(bytes.NewReader(content), name, o)
	if err != nil {
		return nil, err
	}
	r.lines.size = int64(len(content))
	r.reopen = func() (*Reader, error) { return FromBytes(content, name, o) }
	return r, nil
}
