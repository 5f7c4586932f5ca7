package ui

import (
	"github.com/spf13/pflag"

	"github.com/kish-smc/kish/series"
)

// Joined is a flag that may be repeated, and whose values are joined by commas. None stands alone.
func Joined(text *string) pflag.Value { return (*joined)(text) }

type joined string

func (j *joined) String() string { return string(*j) }
func (j *joined) Type() string   { return "string" }

func (j *joined) Set(value string) error {
	if value == series.None || *j == series.None {
		*j = ""
	} else if *j != "" {
		*j += ","
	}
	*j += joined(value)
	return nil
}
