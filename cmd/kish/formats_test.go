package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWorkbooksAndParquetGiveWhatCSVGives(t *testing.T) {
	filter := func(stdin, data string) string {
		return succeed(t, stdin, "filter", "growth", data, "-n", "10", "-o", "-")
	}
	want := filter("date,level\n2020-01-31,1.125\n2020-02-01,\n2020-02-02,30.0\n", "-")
	for _, path := range []string{"../../table/xlsx/testdata/gauge.xlsx", "../../table/parquet/testdata/gauge.parquet"} {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, filter("", path), path)
		assert.Equal(t, want, filter(string(content), "-"), path)
	}
}
