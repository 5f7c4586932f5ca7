// Command bench times kish beside filters in Numba and C, and beside its last release.
//
// Run it from the root of the checkout, on an idle Linux machine with two cores, taskset, gcc,
// micromamba and the history in git. Each contestant is a process of its own, pinned to its cores.
// They take turns in many short rounds and the best time counts, since a shared machine only ever
// adds time. By default it measures the headline rows; -only . measures them all.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"time"
)

// headline matches the rows of the default run.
const headline = "^(seir|measles|Dacca|bearings|(sv|cv), one core|sv, AVX2|`kish (filter|smooth))"

func main() {
	rounds := flag.Int("rounds", 5, "how many turns each contestant gets, unless its turns are very long")
	turn := flag.Duration("turn", 100*time.Millisecond, "how long a turn lasts, or one whole filter if that is longer")
	only := flag.String("only", headline, "a regular expression for the rows to measure")
	tracks := flag.Bool("tracks", false, "measure kish track, and not the filters")
	stoneSoup := flag.Bool("stonesoup", false, "measure kish track beside Stone Soup, and nothing else")
	arm64 := flag.Bool("arm64", false, "count the instructions of filters on arm64, under qemu, and nothing else")
	serve := flag.String("serve", "", "be the contestant that this JSON describes")
	flag.Parse()
	log.SetFlags(0)

	var err error
	switch {
	case *serve != "":
		err = serveTurns(*serve, os.Stdin, os.Stdout)
	case *arm64:
		err = printInstructions()
	case *tracks:
		err = printTrackScaling()
	case *stoneSoup:
		err = printTrackers()
	default:
		err = compare(*only, *rounds, *turn)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func compare(only string, rounds int, turn time.Duration) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if rows := slices.DeleteFunc(comparisons(), func(c comparison) bool { return !wanted.MatchString(c.work) }); len(rows) > 0 {
		if err := printFilters(rows, rounds, turn); err != nil {
			return err
		}
	}
	if err := printFits(wanted); err != nil || !wanted.MatchString(panelMemory) {
		return err
	}
	return printPanelMemory()
}

func printFilters(rows []comparison, rounds int, turn time.Duration) error {
	arena, err := newArena()
	if err != nil {
		return err
	}
	defer arena.close()
	for _, row := range rows {
		for _, c := range []contestant{row.kish, row.baseline} {
			if err := arena.enter(c); err != nil {
				return err
			}
		}
	}
	for range rounds {
		if err := arena.round(turn, 5*time.Duration(rounds)*turn); err != nil {
			return err
		}
	}
	fmt.Println("| work | kish, ns | baseline | its ns | speed ratio |\n|---|--:|---|--:|--:|")
	for _, row := range rows {
		fmt.Println(row.format(arena.best[row.kish], arena.best[row.baseline]))
	}
	return nil
}
