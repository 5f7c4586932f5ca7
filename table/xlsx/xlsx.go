// Package xlsx lets package table read Excel workbooks.
//
// Give [Decoder] in table.Options.Decoders. A number is read in full, whatever its cell
// shows; a date or a time becomes ISO 8601; and a formula gives the value that was saved with
// it. Lines in messages are the sheet's rows. Of several sheets, table.Options.Sheet chooses
// one, unless only one holds a table.
package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/kish-smc/kish/table"
)

// A workbook is held in memory, unzipped.
const (
	maxBytes = 512 << 20
	maxCells = 100_000_000 // with the empty ones before the last of each row
)

// Decoder is the [table.Decoder] of .xlsx and .xlsm files.
type Decoder struct{}

// Recognizes knows a zip archive.
func (Decoder) Recognizes(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

// Decode opens a sheet.
func (Decoder) Decode(in *table.Input, o table.Options) (_ table.Rows, err error) {
	defer survive(&err)
	whole, err := in.Whole()
	if err != nil {
		return nil, err
	}
	b := new(book)
	if err := b.inspect(whole); err != nil {
		return nil, err
	}
	// With both limits the same, nothing is unzipped into a temporary file.
	if b.File, err = excelize.OpenReader(whole, excelize.Options{UnzipSizeLimit: maxBytes, UnzipXMLSizeLimit: maxBytes}); err != nil {
		return nil, damaged(err)
	}
	if err := b.prepare(); err != nil {
		return nil, damaged(err)
	}
	name, err := b.choose(o.Sheet)
	if err != nil {
		return nil, err
	}
	return b.open(name)
}

func damaged(cause error) error { return fmt.Errorf("the workbook is damaged: %v", cause) }

// survive turns a panic of the library over a damaged file into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}

type book struct {
	*excelize.File
	hasDates       bool
	hasTextNumbers bool // such as 1.234, which excelize streams as it would the number
	from1904       bool
	stale          bool // it asks to be calculated on opening, as those that programs write do
}

// inspect checks the size and the checksums, which excelize passes over.
func (b *book) inspect(whole *io.SectionReader) error {
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return damaged(err)
	}
	var size uint64
	for _, f := range archive.File {
		if size += min(f.UncompressedSize64, maxBytes+1); size > maxBytes {
			return errors.New("unzipped, the workbook is over the limit of 512 MiB; save the sheet as CSV")
		}
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(strings.ToLower(f.Name), "workbook.xml") }) {
		return errors.New("it is a zip archive, but not an .xlsx workbook; unzip it, or save it as .xlsx or CSV")
	}
	for _, f := range archive.File {
		part, err := f.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, part)
		}
		if err != nil {
			return damaged(err)
		}
	}
	return nil
}

var (
	cellPart   = regexp.MustCompile(`(?i)(worksheets/[^/]*|sharedStrings)\.xml$`)
	textNumber = regexp.MustCompile(`(^|>)[-+ ]?[1-9]\d?\d?\.\d{3} ?</(\w+:)?$`)
)

// hasTextNumber looks only before the ends of texts, which is far quicker than a search for the pattern.
func hasTextNumber(xml []byte) bool {
	const longest = len(">-123.456 </x14:")
	for before := range bytes.SplitSeq(xml, []byte("t>")) {
		if textNumber.Match(before[max(0, len(before)-longest):]) {
			return true
		}
	}
	return false
}

// prepare learns what the rows will not tell.
func (b *book) prepare() (err error) {
	hasFormulas := false
	b.Pkg.Range(func(name, content any) bool {
		if part, _ := content.([]byte); cellPart.MatchString(name.(string)) {
			hasFormulas = hasFormulas || bytes.Contains(part, []byte("</f>")) || bytes.Contains(part, []byte(":f>"))
			b.hasTextNumbers = b.hasTextNumbers || hasTextNumber(part)
		}
		return true
	})
	workbook, err := b.GetWorkbookProps()
	if err != nil {
		return err
	}
	calculation, err := b.GetCalcProps()
	if err != nil {
		return err
	}
	b.from1904 = workbook.Date1904 != nil && *workbook.Date1904
	b.stale = hasFormulas && calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	return b.markDates()
}

// choose returns the sheet that the user gave, or the only one that shows a table.
func (b *book) choose(given string) (string, error) {
	names := b.GetSheetList()
	if given != "" {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, given) }); i >= 0 {
			return names[i], nil
		} else if i, err := strconv.Atoi(given); err == nil && i >= 1 && i <= len(names) {
			return names[i-1], nil
		}
		return "", fmt.Errorf("it has no sheet %q for --sheet; its sheets are %.300s", given, strings.Join(names, ", "))
	}
	var best []string
	most := -1
	for _, name := range names {
		if visible, _ := b.GetSheetVisible(name); !visible {
			continue
		}
		if worth := b.worth(name); worth > most {
			best, most = []string{name}, worth
		} else if worth == most && worth > 0 {
			best = append(best, name)
		}
	}
	switch len(best) {
	case 0:
		return "", damaged(errors.New("it shows no sheet"))
	case 1:
		return best[0], nil
	}
	return "", fmt.Errorf("the sheet is %w, since several hold a table: %.300s; choose one with --sheet NAME", table.ErrAmbiguous, strings.Join(best, ", "))
}

// worth is 2 for a sheet with rows of numbers, 1 for one of text, such as notes, and 0 for an empty one.
func (b *book) worth(name string) (worth int) {
	const patience = 1000 // rows
	rows, err := b.Rows(name)
	if err != nil {
		return 0
	}
	defer rows.Close()
	isNumber := func(cell string) bool { _, err := strconv.ParseFloat(cell, 64); return err == nil }
	for i, numeric := 0, 0; i < patience && rows.Next(); i++ {
		cells, _ := rows.Columns(raw)
		if worth = max(worth, min(len(cells), 1)); slices.ContainsFunc(cells, isNumber) {
			numeric++
		}
		if numeric == 2 {
			return 2
		}
	}
	return worth
}
