package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCutAndFlippedBitOfAFrameIsRefused(t *testing.T) {
	format := Format{Magic: "TEST", Version: 2, Name: "a test"}
	var file bytes.Buffer
	numbers := []Float{0.1, Float(math.NaN()), Float(math.Inf(-1)), 5e-324}
	require.NoError(t, format.Write(&file, func(w io.Writer) error { return json.NewEncoder(w).Encode(numbers) }))
	open := func(file []byte) (got []Float, err error) {
		data, _, err := format.Open(bytes.NewReader(file), int64(len(file)))
		if err == nil {
			err = json.NewDecoder(data).Decode(&got)
		}
		return got, err
	}
	whole := file.Bytes()
	got, err := open(whole)
	require.NoError(t, err)
	assert.Equal(t, "[0.1 NaN -Inf 5e-324]", fmt.Sprint(got))
	for i := range whole {
		_, err := open(whole[:i])
		assert.ErrorIs(t, err, ErrDamaged, "cut at %d", i)
		for bit := range 8 {
			whole[i] ^= 1 << bit
			_, err := open(whole)
			assert.ErrorContains(t, err, "damaged", "byte %d", i)
			whole[i] ^= 1 << bit
		}
	}
}
