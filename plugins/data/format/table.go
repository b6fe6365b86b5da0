// Package format reads data sets from the bytes of LIBSVM, CSV, Parquet and IDX files.
package format

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/optsweep/optsweep/plugins/data/matrix"
)

// Limits on what a file may hold.
const (
	MaxFeatures = 1 << 26
	MaxRows     = 1 << 30
	// MaxMagnitude keeps fourth powers, which the solver meets, finite.
	MaxMagnitude = 1e60
)

// A File is the decompressed content of a data file, and its name for messages.
type File struct {
	Name string
	Data []byte
}

func (f File) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.Name, fmt.Errorf(format, args...))
}

func (f File) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", f.Name, line, fmt.Errorf(format, args...))
}

// A Table is the samples of a file.
type Table struct {
	Features matrix.Matrix
	// Names of the features, if the file has them.
	Names []string
	// Numbered says that the file numbers its features, from FirstIndex, and does not fix how many there are.
	Numbered   bool
	FirstIndex int
	Labels     Column
	// Groups is the column that splits the rows among clients, if one was asked for.
	Groups Column
	// Notes say how the file was understood.
	Notes []string
}

// A Column holds numbers or, if it has Texts, indexes into them. Texts are sorted.
type Column struct {
	Values []float64
	Texts  []string
}

// Show returns a value as the file has it.
func (c Column) Show(value float64) string {
	if len(c.Texts) > 0 {
		return strconv.Quote(c.Texts[int(value)])
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

// textColumn collects a column of texts.
type textColumn struct {
	codes  map[string]float64
	values []float64
}

func (t *textColumn) add(text string) {
	code, seen := t.codes[text]
	if !seen {
		if t.codes == nil {
			t.codes = map[string]float64{}
		}
		code = float64(len(t.codes))
		t.codes[strings.Clone(text)] = code // A copy, since text may be part of a whole row.
	}
	t.values = append(t.values, code)
}

func (t *textColumn) column() Column {
	texts := slices.Sorted(maps.Keys(t.codes))
	rank := make([]float64, len(texts))
	for r, text := range texts {
		rank[int(t.codes[text])] = float64(r)
	}
	for i, code := range t.values {
		t.values[i] = rank[int(code)]
	}
	return Column{Values: t.values, Texts: texts}
}

// checkValue refuses a number that cannot be a feature or a label.
func checkValue(value float64) error {
	switch {
	case math.Abs(value) <= MaxMagnitude:
		return nil
	case math.IsNaN(value):
		return fmt.Errorf("the value is NaN; %s", remedyMissing)
	case math.IsInf(value, 0):
		return fmt.Errorf("the value is infinite; %s", remedyMissing)
	}
	return fmt.Errorf("%g is beyond the limit of %g; rescale the column", value, MaxMagnitude)
}

const remedyMissing = "fill it in or remove the row"

var errMissing = errors.New("the value is missing; " + remedyMissing)

// List joins the first few of n items.
func List(n int, item func(k int) string) string {
	const most = 12
	var shown []string
	for k := range min(n, most) {
		shown = append(shown, item(k))
	}
	if n > most {
		shown = append(shown, fmt.Sprintf("and %d more", n-most))
	}
	return strings.Join(shown, ", ")
}

// quote shortens and quotes a piece of a file for a message.
func quote[Text string | []byte](text Text) string {
	if len(text) > 40 {
		return strconv.Quote(string(text[:40])) + "…"
	}
	return strconv.Quote(string(text))
}

func (t *Table) check(f File) error {
	switch {
	case t.Features.Count == 0:
		return f.errorf("the file has no rows of data")
	case t.Features.Count > MaxRows:
		return f.errorf("the file has more than the limit of %d rows", MaxRows)
	case t.Features.Dimension > MaxFeatures:
		return f.errorf("the file has more than the limit of %d features", MaxFeatures)
	}
	return nil
}
