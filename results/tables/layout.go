package tables

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/optsweep/optsweep/results"
)

// A layout says which columns a sweep's tables have, and fills those that several tables share.
type layout struct {
	*results.Sweep
	// ownAxes are the indexes of the axes that have a column of their own.
	ownAxes []int
	// constantAxes has, for each constant, the index of the axis of that name, or -1.
	constantAxes []int
}

func newLayout(sweep *results.Sweep) *layout {
	l := &layout{Sweep: sweep}
	for i, axis := range sweep.Axes {
		if !slices.Contains(results.ShapeKeys, axis.Name) && !slices.Contains(sweep.Constants, axis.Name) {
			l.ownAxes = append(l.ownAxes, i)
		}
	}
	for _, name := range sweep.Constants {
		i := slices.IndexFunc(sweep.Axes, func(axis results.Axis) bool { return axis.Name == name })
		if i >= 0 && sweep.Axes[i].Type != results.Float && sweep.Axes[i].Type != results.Int {
			l.ownAxes, i = append(l.ownAxes, i), -1 // a clash, which check reports
		}
		l.constantAxes = append(l.constantAxes, i)
	}
	return l
}

// names returns the tables that the sweep has.
func (l *layout) names() []Name {
	for settings := range l.Cells() {
		if len(settings[0].Cell.Record.Targets) > 0 {
			return allTables
		}
	}
	return []Name{Runs, Trajectories, Best}
}

func (l *layout) fields(name Name) []field {
	switch name {
	case Runs:
		return l.runFields()
	case Trajectories:
		return l.trajectoryFields()
	case Best:
		return l.bestFields()
	}
	return l.targetFields()
}

// check refuses columns whose names differ by case at most, as DuckDB cannot tell them apart.
func (l *layout) check() error {
	for _, table := range l.names() {
		seen := map[string]bool{}
		for _, f := range l.fields(table) {
			if seen[strings.ToLower(f.name)] {
				return fmt.Errorf("%s would have two columns named %q: rename the axis or the metric", table, f.name)
			}
			seen[strings.ToLower(f.name)] = true
		}
	}
	return nil
}

// Reserved returns the columns that the tables have whatever the axes, for these metrics and
// constants. An axis may bear such a name only if it sets that key or constant.
func Reserved(metrics, constants []string) []string {
	l := newLayout(&results.Sweep{Metrics: metrics, Constants: constants})
	names := map[string]bool{}
	for _, table := range allTables {
		for _, f := range l.fields(table) {
			names[f.name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func columnsOf(like field, names ...string) []field {
	fields := make([]field, len(names))
	for i, name := range names {
		fields[i] = like
		fields[i].name = name
	}
	return fields
}

func texts(names ...string) []field  { return columnsOf(field{kind: results.Text}, names...) }
func keys(names ...string) []field   { return columnsOf(field{kind: results.Int, key: true}, names...) }
func floats(names ...string) []field { return columnsOf(field{kind: results.Float}, names...) }

// measures are floats that seldom repeat.
func measures(names ...string) []field {
	return columnsOf(field{kind: results.Float, varied: true}, names...)
}

func (l *layout) cellKeyFields() []field {
	fields := slices.Concat(texts("graph", "problem", "algorithm"), keys(results.ShapeKeys...))
	for _, i := range l.ownAxes {
		fields = append(fields, field{name: l.Axes[i].Name, kind: l.Axes[i].Type})
	}
	return fields
}

func (l *layout) appendCellKeys(row []any, cell *results.Cell, axes []any) []any {
	row = append(row, cell.Graph, cell.Problem, cell.Algorithm, cell.Machines, cell.LocalSteps, cell.Rounds)
	for _, i := range l.ownAxes {
		row = append(row, axes[i])
	}
	return row
}

// The places of the two keys that tell a run from the others of its cell.
const (
	runIDColumn = 0
	seedColumn  = 4
)

func (l *layout) runKeyFields() []field {
	cell := l.cellKeyFields()
	id := field{name: "run_id", kind: results.Int, key: true, varied: true}
	return slices.Concat([]field{id}, cell[:seedColumn-1], keys("seed"), cell[seedColumn-1:])
}

// runKeys leaves room for the run's id and seed, which identify fills.
func (l *layout) runKeys(setting *results.Setting) []any {
	return slices.Insert(l.appendCellKeys([]any{nil}, setting.Cell, setting.Axes), seedColumn, nil)
}

func (l *layout) identify(row []any, setting, seed int) {
	row[runIDColumn], row[seedColumn] = int64(setting*len(l.Seeds)+seed), l.Seeds[seed]
}

func (l *layout) constantField(i int) field {
	if l.Constants[i] == "dimension" {
		return field{name: "dimension", kind: results.Int}
	}
	return field{name: l.Constants[i], kind: results.Float}
}

func (l *layout) constantFields() []field {
	fields := make([]field, len(l.Constants))
	for i := range fields {
		fields[i] = l.constantField(i)
	}
	return fields
}

// constant prefers the value of an axis, so that a filter on what the spec says finds its rows.
func (l *layout) constant(i int, axes []any, known map[string]float64) any {
	if axis := l.constantAxes[i]; axis >= 0 && axes[axis] != nil {
		return axes[axis]
	}
	if value, ok := known[l.Constants[i]]; ok {
		return value
	}
	return nil
}

func (l *layout) appendConstants(row, axes []any, known map[string]float64) []any {
	for i := range l.Constants {
		row = append(row, l.constant(i, axes, known))
	}
	return row
}

func boundFields() []field {
	var fields []field
	for _, name := range []string{"lower_bound", "upper_bound"} {
		fields = slices.Concat(fields,
			floats(name), texts(name+"_metric", name+"_sense"), floats(name+"_probability"), texts(name+"_source"))
	}
	return fields
}

func appendBounds(row []any, lower, upper *results.Bound) []any {
	for _, b := range []*results.Bound{lower, upper} {
		if b == nil {
			row = append(row, nil, nil, nil, nil, nil)
		} else {
			row = append(row, b.Value, b.Metric, b.Sense, nullIfZero(b.Probability), nullIfZero(b.Source))
		}
	}
	return row
}

func nullIfZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
