package checkpoint

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample(t testing.TB) []byte {
	var file bytes.Buffer
	header := []Float{0.1, Float(math.NaN()), Float(math.Inf(-1)), 5e-324}
	require.NoError(t, Write(&file, header, func(w io.Writer) error { _, err := io.WriteString(w, "particles"); return err }))
	return file.Bytes()
}

func contents(file []byte) (string, error) {
	var header []Float
	body, err := Read(bytes.NewReader(file), int64(len(file)), &header)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(body)
	return fmt.Sprint(header, string(text)), err
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	got, err := contents(sample(t))
	require.NoError(t, err)
	assert.Equal(t, "[0.1 NaN -Inf 5e-324]particles", got)
}

func TestEveryCutAndFlippedBitIsRefused(t *testing.T) {
	file := sample(t)
	for i := range file {
		_, err := contents(file[:i])
		assert.Error(t, err, "cut at %d", i)
		for bit := range 8 {
			file[i] ^= 1 << bit
			_, err := contents(file)
			assert.ErrorContains(t, err, "damaged", "byte %d", i)
			file[i] ^= 1 << bit
		}
	}
}

func FuzzRead(f *testing.F) {
	file := sample(f)
	f.Add(file[:len(file)-checksumBytes])
	f.Fuzz(func(t *testing.T, file []byte) {
		_, _ = contents(file)
		// With a right checksum, the mutation reaches the rest of the decoder.
		if _, err := contents(binary.LittleEndian.AppendUint32(bytes.Clone(file), crc32.ChecksumIEEE(file))); err == nil {
			require.Equal(t, magic+"\x01\x00\x00\x00", string(file[:len(magic)+4]))
		}
	})
}
