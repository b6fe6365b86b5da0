// Package results describes a sweep's runs and their outcomes. Its subpackages store them, write
// and read the tables, and draw from those; none of them knows of processes.
package results

import (
	"fmt"
	"slices"
)

// A Sweep is every run that the tables must hold: each setting with each seed, in that order.
type Sweep struct {
	Provenance Provenance
	Axes       []Axis
	Settings   []Setting
	Seeds      []int64
	// Metrics are the metric columns: all that any setting records.
	Metrics []string
	// Constants are the constants' columns: all that a problem may have, the dimension among them.
	Constants []string
}

// Provenance is what it takes to make a sweep's tables again.
type Provenance struct {
	// SpecName is the spec's file name, without folders.
	SpecName string `json:"spec_name"`
	Spec     string `json:"spec"`
	// Variables holds the value of every variable, as HCL.
	Variables map[string]string `json:"variables"`
	// Code holds the identity of each plugin that takes part.
	Code map[string]string `json:"code"`
	// Data holds the SHA-256 of each data file, by its path in the spec.
	Data map[string]string `json:"data"`
}

// An Axis is a column made by a grid or tune block.
type Axis struct {
	Name string   `json:"name"`
	Type AxisType `json:"type"`
}

// AxisType says which Go type an axis's values have.
type AxisType int

// The types of an axis. Lists and schedules are text.
const (
	Float AxisType = iota // float64
	Int                   // int64
	Text                  // string
	Bool                  // bool
)

var axisTypeNames = []string{Float: "float", Int: "int", Text: "text", Bool: "bool"}

// MarshalText spells the type as the tables' metadata does.
func (t AxisType) MarshalText() ([]byte, error) { return []byte(axisTypeNames[t]), nil }

// UnmarshalText is the inverse of MarshalText.
func (t *AxisType) UnmarshalText(text []byte) error {
	if *t = AxisType(slices.Index(axisTypeNames, string(text))); *t < 0 {
		return fmt.Errorf("unknown type of axis %q", text)
	}
	return nil
}

// Key is a hash of everything but the seed that a run's numbers depend on.
type Key [16]byte

// A Setting is a run less its seed.
type Setting struct {
	// Key may be shared by several settings, which are then computed once.
	Key  Key
	Cell *Cell
	// Axes has a value, or nil, for each of the sweep's axes.
	Axes []any
	// Params is the JSON of the resolved graph, problem and algorithm.
	Params string
	// Notes are the choices that the algorithm made, by name.
	Notes        map[string]string
	Lower, Upper *Bound
}

// ShapeKeys name the columns of a cell's Machines, LocalSteps and Rounds, which every graph fills.
var ShapeKeys = []string{"machines", "local_steps", "rounds"}

// A Cell is what the settings that compete in tuning have in common. They are adjacent in
// [Sweep.Settings], in grid order.
type Cell struct {
	Graph, Problem, Algorithm    string // the blocks' names
	Machines, LocalSteps, Rounds int64
	// Constants are the problem's known constants by name, the dimension among them.
	Constants map[string]float64
	// Tuned are the indexes in [Sweep.Axes] of the axes to minimise over.
	Tuned  []int
	Record Record
}

// Record says what a cell's runs record and how its winner is chosen.
type Record struct {
	// Every is the spacing of recorded rounds. Round 0 and the last are recorded too.
	Every int64
	// Metrics are those of the sweep that this cell's problem and algorithm have.
	Metrics       []string
	TuneFor       string
	TuneEachRound bool
	// Targets are values of TuneFor whose cost goes into the table of targets.
	Targets []float64
}

// A Bound is a theorem's limit on a metric at the last round.
type Bound struct {
	Value  float64
	Metric string
	// Sense is "surely", "in expectation" or "with probability".
	Sense       string
	Probability float64
	Source      string
}

// Status is how a run ended.
type Status uint8

// Diverging is an outcome; failing is a fault.
const (
	OK Status = iota + 1
	Diverged
	Failed
)

// A Run is the outcome of one setting with one seed.
type Run struct {
	Key     Key
	Seed    int64
	Status  Status
	Error   string
	Seconds float64
	// Records holds one column after another, each with a value for every recorded round: oracle
	// calls, bits sent, then [Record.Metrics]. NaN stands for null. A failed run has none.
	Records []float64
	// Adapted is set if the problem was built for this run.
	Adapted *Adapted
}

// Adapted replaces what was known before the run.
type Adapted struct {
	// Constants has NaN for one that turned out not to hold.
	Constants    map[string]float64
	Notes        map[string]string
	Lower, Upper *Bound
}
