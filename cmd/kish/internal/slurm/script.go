// Package slurm writes batch scripts, and submits and watches them through Slurm's own
// commands. It follows the manual of Slurm 22.05.
package slurm

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Script is a batch job that runs one command.
type Script struct {
	Name    string
	Dir     string   // absolute; the job's working folder
	Log     string   // absolute, without ".log"; an array adds the task's index
	Options []Option // the user's
	After   []Job    // start once these have ended, however they ended
	Command []string

	// Items, if any, make the job an array whose tasks get their items as further
	// arguments of Command. Items count from 1. Task k takes item k, and also
	// k + MaxIndex, k + 2·MaxIndex and so on where the array cannot be large enough.
	Items    []int
	MaxIndex int
	Throttle int // the most tasks that run at once; 0 is no limit
}

// Task returns the index of the array task that takes an item.
func Task(item, maxIndex int) int { return (item-1)%maxIndex + 1 }

func (s Script) allOptions() []Option {
	// Of an option given twice the last counts, so the defaults come first.
	options := []Option{
		{"--job-name", s.Name},
		{"--output", s.logPattern()},
		{"--open-mode", "append"}, // A requeued task would erase its log.
		{"--requeue", ""},
		{"--signal", "B:TERM@10"}, // Time to save, even where KillWait is 0.
	}
	if len(s.Items) > 0 {
		options[len(options)-1].Value = "B:USR1@10" // See UntilOutOfTime.
	}
	options = append(options, s.Options...)
	options = append(options, Option{"--chdir", s.Dir})
	if len(s.Items) > 0 {
		array := Ranges(s.tasks())
		if s.Throttle > 0 {
			array += "%" + strconv.Itoa(s.Throttle)
		}
		options = append(options, Option{"--array", array})
	}
	return append(options, dependency(s.After)...)
}

// Text returns the script with every option in it.
func (s Script) Text() (string, error) {
	var text strings.Builder
	text.WriteString("#!/bin/sh\n")
	for _, option := range s.allOptions() {
		if strings.ContainsFunc(option.Value, unicode.IsControl) {
			return "", fmt.Errorf("an #SBATCH line cannot hold the control character in %q; rename it", option.Value)
		}
		fmt.Fprintf(&text, "#SBATCH %s\n", option.directive())
	}
	words := make([]string, len(s.Command))
	for i, word := range s.Command {
		words[i] = Quote(word)
	}
	if len(s.Items) > 0 {
		words = append(words, s.itemsOfTask())
	}
	// Without exec the signals would stop at the shell.
	fmt.Fprintf(&text, "exec %s\n", strings.Join(words, " "))
	return text.String(), nil
}

// logPattern escapes the log's path for --output. One backslash switches off every
// replacement in a pattern, so under such a path the tasks share a log.
func (s Script) logPattern() string {
	path := filepath.ToSlash(s.Log)
	if strings.Contains(path, `\`) {
		return strings.ReplaceAll(path, `\`, `\\`) + ".log"
	}
	path = strings.ReplaceAll(path, "%", "%%")
	if len(s.Items) > 0 {
		path += "-%a"
	}
	return path + ".log"
}

func (s Script) tasks() []int {
	tasks := make([]int, len(s.Items))
	for i, item := range s.Items {
		tasks[i] = Task(item, s.MaxIndex)
	}
	slices.Sort(tasks)
	return slices.Compact(tasks)
}

func (s Script) itemsOfTask() string {
	if last := slices.Max(s.Items); last > s.MaxIndex {
		return fmt.Sprintf(`$(seq "$SLURM_ARRAY_TASK_ID" %d %d)`, s.MaxIndex, last)
	}
	return `"$SLURM_ARRAY_TASK_ID"`
}

// dependency uses afterany, as afterok would leave the job queued for good after a failure.
func dependency(jobs []Job) []Option {
	if len(jobs) == 0 {
		return nil
	}
	after := "afterany"
	for _, job := range jobs {
		after += ":" + job.ID
	}
	options := []Option{{"--dependency", after}}
	if cluster := jobs[0].Cluster; cluster != "" {
		options = append(options, Option{"--clusters", cluster})
	}
	return options
}

// Ranges writes rising numbers as "1-3,7".
func Ranges(numbers []int) string {
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first := numbers[i]
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		part := strconv.Itoa(first)
		if numbers[i] > first {
			part += "-" + strconv.Itoa(numbers[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote returns text as one word of the POSIX shell.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
