package data

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/optsweep/optsweep/plugins/data/format"
	"github.com/optsweep/optsweep/plugins/data/matrix"
	"github.com/optsweep/optsweep/sdk"
)

// maxClasses is the most distinct labels that count as classes.
const maxClasses = 4096

// Samples are rows and what belongs to each of them.
type Samples struct {
	Rows   matrix.Matrix
	Labels []float64
	// Origins are the labels before classes were grouped, if they were.
	Origins []float64
	// Groups are the values of the column that a partition asked for, if one did.
	Groups []float64
}

// pick returns a copy of some of the samples.
func (s *Samples) pick(rows []int32) Samples {
	return Samples{s.Rows.Select(rows), pick(s.Labels, rows), pick(s.Origins, rows), pick(s.Groups, rows)}
}

// pick returns the values at the indexes, or nothing if there are no values.
func pick(values []float64, indexes []int32) []float64 {
	if len(values) == 0 {
		return nil
	}
	picked := make([]float64, len(indexes))
	for k, i := range indexes {
		picked[k] = values[i]
	}
	return picked
}

// rowsByValue returns the distinct values in ascending order, and the rows that have each.
func rowsByValue(values []float64) ([]float64, [][]int32) {
	byValue := map[float64][]int32{}
	for i, value := range values {
		byValue[value] = append(byValue[value], int32(i))
	}
	distinct := slices.Sorted(maps.Keys(byValue))
	rows := make([][]int32, len(distinct))
	for k, value := range distinct {
		rows[k] = byValue[value]
	}
	return distinct, rows
}

// rowsByClass is rowsByValue for labels that must be classes.
func rowsByClass(labels []float64) ([][]int32, error) {
	_, rows := rowsByValue(labels)
	if len(rows) > maxClasses {
		return nil, fmt.Errorf("it needs classes, but there are %d different labels, past the limit of %d", len(rows), maxClasses)
	}
	return rows, nil
}

// A draft is a data set on its way through the transforms.
type draft struct {
	train, test Samples
	// labelTexts are what the labels index, if they are texts.
	labelTexts []string
	notes      []sdk.Note
}

func (d *draft) note(name, text string, args ...any) {
	d.notes = append(d.notes, sdk.Note{Name: name, Text: fmt.Sprintf(text, args...)})
}

func (d *draft) noteTable(name string, table *format.Table) {
	size := fmt.Sprintf("%d rows of %d features", table.Features.Count, table.Features.Dimension)
	d.note(name, "%s", strings.Join(append([]string{size}, table.Notes...), "; "))
	if names := table.Names; len(names) > 0 && name == "source" {
		d.note("columns", "%s", format.List(len(names), func(j int) string { return strconv.Quote(names[j]) }))
	}
}

// summary describes the finished rows, which had this many features before any intercept.
func (d *draft) summary(features int) []sdk.Note {
	rows := &d.train.Rows
	count, width := strconv.Itoa(rows.Count), strconv.Itoa(features)
	if d.test.Rows.Count > 0 {
		count += fmt.Sprintf(", and %d for testing", d.test.Rows.Count)
	}
	if rows.Dimension > features {
		width += " and an intercept"
	}
	if rows.Sparse() {
		width += fmt.Sprintf(", sparse with %.1f entries a row", float64(len(rows.Values))/float64(rows.Count))
	} else {
		width += ", dense"
	}
	return []sdk.Note{{Name: "rows", Text: count}, {Name: "features", Text: width}}
}

// parts returns the training samples and, if there are any, the test samples.
func (d *draft) parts() []*Samples {
	if d.test.Rows.Count == 0 {
		return []*Samples{&d.train}
	}
	return []*Samples{&d.train, &d.test}
}

func (d *draft) show(label float64) string { return format.Column{Texts: d.labelTexts}.Show(label) }

func (d *draft) showAll(labels []float64) string {
	return format.List(len(labels), func(k int) string { return d.show(labels[k]) })
}
