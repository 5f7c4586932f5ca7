package table

import "bytes"

// Ready reports whether the next row seems to have arrived, so that [Reader.Next] will not wait.
func (r *Reader) Ready() bool {
	if !r.Live() || len(r.pending) > 0 {
		return true
	}
	rest := bytes.TrimPrefix(r.lines.buffer[r.lines.start:], []byte("\n"))
	end := bytes.IndexAny(rest, "\r\n")
	return end > 0 && bytes.ContainsAny(rest[:end], "0123456789") && !isComment(trim(rest[:end])) && !opensQuote(rest[:end])
}
