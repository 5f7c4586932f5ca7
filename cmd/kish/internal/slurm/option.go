package slurm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Option is one option of sbatch, such as {"--time", "2:00:00"} or {"-p", "long"}.
type Option struct{ Name, Value string }

// reserved options would change which tasks run, where, or what sbatch answers.
var reserved = []string{
	"--array", "-a", "--chdir", "-D", "--dependency", "-d", "--wait", "-W", "--wrap",
	"--parsable", "--quiet", "-Q", "--test-only", "--help", "-h", "--usage", "--version", "-V",
}

// switches never take the next word as their value.
var switches = []string{
	"--contiguous", "--exclusive", "--get-user-env", "--hold", "-H", "--ignore-pbs", "--nice", "--no-kill", "-k", "--no-requeue",
	"--overcommit", "-O", "--oversubscribe", "-s", "--propagate", "--reboot", "--requeue", "--spread-job", "--use-min-nodes", "--verbose", "-v",
}

var (
	word        = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	quoted      = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
	dashed      = regexp.MustCompile(`^--?[a-zA-Z]`)
	longOption  = regexp.MustCompile(`^(?:--)?([a-z][a-z0-9_-]+)(=.*)?$`)
	shortOption = regexp.MustCompile(`^(-[a-zA-Z])(.*)$`)
)

// ParseOptions reads options as people type them: "--time=10", "time=10", "-p long", or several
// in one text. Quotes keep the words of a value together, and are no part of it.
func ParseOptions(texts []string) ([]Option, error) {
	var options []Option
	for _, text := range texts {
		words := word.FindAllString(text, -1)
		if len(words) == 0 || strings.ContainsFunc(text, func(c rune) bool { return unicode.IsControl(c) && c != '\t' }) {
			return nil, notAnOption(text)
		} else if strings.TrimSpace(word.ReplaceAllString(text, "")) != "" {
			return nil, fmt.Errorf("a quote is left open in the sbatch option %s; close it, or put it inside quotes of the other kind", text)
		}
		for len(words) > 0 {
			option, rest, err := firstOption(words)
			if err != nil {
				return nil, err
			}
			options, words = append(options, option), rest
		}
	}
	return options, nil
}

func notAnOption(text string) error {
	return fmt.Errorf("%q is not an option of sbatch; write it like --time=2:00:00, and put a value with spaces in quotes", text)
}

func unquote(text string) string { return quoted.ReplaceAllString(text, "$1$2") }

// firstOption takes one option off the words, which still have their quotes.
func firstOption(words []string) (o Option, rest []string, _ error) {
	first, rest := unquote(words[0]), words[1:]
	if match := longOption.FindStringSubmatch(first); match != nil {
		o = Option{"--" + match[1], match[2]}
	} else if match := shortOption.FindStringSubmatch(first); match != nil {
		o = Option{match[1], match[2]}
	} else {
		return o, nil, notAnOption(first)
	}
	if err := o.checkFree(); err != nil {
		return o, nil, err
	}
	isSwitch := slices.Contains(switches, o.Name)
	if o.Value == "" && !isSwitch && len(rest) > 0 && !dashed.MatchString(rest[0]) {
		o.Value, rest = "="+unquote(rest[0]), rest[1:]
	}
	// The user's shell has taken the quotes off comment="a b".
	for o.Name == "--comment" && len(rest) > 0 && !dashed.MatchString(rest[0]) && !strings.Contains(rest[0], "=") {
		o.Value, rest = o.Value+" "+unquote(rest[0]), rest[1:]
	}
	// Without its value an option would swallow the next. A site's own switches come with their dashes.
	mayBeSwitch := isSwitch || o.Value == "" && strings.HasPrefix(first, "--")
	if o.Value = strings.TrimPrefix(o.Value, "="); o.Value == "" && !mayBeSwitch {
		return o, nil, notAnOption(first)
	}
	return o, rest, nil
}

// checkFree refuses what is kish's to set. sbatch also takes the start of a long name.
func (o Option) checkFree() error {
	switch i := slices.IndexFunc(reserved, func(name string) bool { return strings.HasPrefix(name, o.Name) }); {
	case i < 0:
		return nil
	case reserved[i] == "--array" || reserved[i] == "-a":
		return errors.New("the sbatch option --array is kish's to set; to limit how many tasks run at once, give --throttle N")
	default:
		return fmt.Errorf("the sbatch option %s is kish's to set; leave it out", reserved[i])
	}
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
