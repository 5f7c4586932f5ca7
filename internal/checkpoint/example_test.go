package checkpoint_test

import (
	"bytes"
	"fmt"
	"io"

	"github.com/kish-smc/kish/internal/checkpoint"
)

func Example() {
	var file bytes.Buffer
	_ = checkpoint.Write(&file, map[string]int{"rows": 50}, func(io.Writer) error { return nil })
	var header map[string]int
	_, err := checkpoint.Read(bytes.NewReader(file.Bytes()), int64(file.Len()), &header)
	fmt.Println(header, err)
	// Output: map[rows:50] <nil>
}
