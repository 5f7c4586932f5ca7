package slurm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Option is one option of sbatch, such as {"--time", "2:00:00"} or {"-p", "long"}.
type Option struct{ Name, Value string }

// reserved options would change which tasks run, where, or what sbatch answers.
var reserved = []string{
	"--array", "-a", "--chdir", "-D", "--dependency", "-d", "--wait", "-W", "--wrap",
	"--parsable", "--quiet", "-Q", "--test-only", "--help", "-h", "--usage", "--version", "-V",
}

var (
	optionStart = regexp.MustCompile(`\s+--?[a-zA-Z]`)
	longOption  = regexp.MustCompile(`^(?:--)?([a-z][a-z0-9_-]+)(?:(?:=|\s+)(.*))?$`)
	shortOption = regexp.MustCompile(`^(-[a-zA-Z])[=\s]*(.*)$`)
)

// ParseOptions reads options as people type them: "--time=10", "time=10", "-p long",
// or several in one text.
func ParseOptions(texts []string) ([]Option, error) {
	var options []Option
	for _, text := range texts {
		for _, piece := range splitOptions(strings.TrimSpace(text)) {
			var option Option
			if match := longOption.FindStringSubmatch(piece); match != nil {
				option = Option{"--" + match[1], match[2]}
			} else if match := shortOption.FindStringSubmatch(piece); match != nil {
				option = Option{match[1], match[2]}
			} else {
				return nil, fmt.Errorf("%q is not an option of sbatch; write it like --time=2:00:00", piece)
			}
			if slices.Contains(reserved, option.Name) {
				return nil, fmt.Errorf("the sbatch option %s is kish's to set; leave it out", option.Name)
			}
			options = append(options, option)
		}
	}
	return options, nil
}

func splitOptions(text string) []string {
	var pieces []string
	from := 0
	for _, at := range optionStart.FindAllStringIndex(text, -1) {
		pieces = append(pieces, strings.TrimSpace(text[from:at[0]]))
		from = at[0]
	}
	return append(pieces, strings.TrimSpace(text[from:]))
}

// sbatch looks for these words anywhere in a line, to split a heterogeneous job.
var separator = regexp.MustCompile(`(?i)(het|pack)(job)`)

// directive returns what follows #SBATCH. sbatch reads it with rules of its own: double
// quotes group, a backslash escapes the next character, and nothing is expanded.
func (o Option) directive() string {
	if o.Value == "" {
		return o.Name
	}
	value := o.Value
	if !plainWord.MatchString(value) {
		value = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
	}
	value = separator.ReplaceAllString(value, `$1\$2`)
	if strings.HasPrefix(o.Name, "--") {
		return o.Name + "=" + value
	}
	return o.Name + " " + value
}

// argument returns the option as one word of a command line.
func (o Option) argument() string {
	if o.Value != "" && strings.HasPrefix(o.Name, "--") {
		return o.Name + "=" + o.Value
	}
	return o.Name + o.Value
}
