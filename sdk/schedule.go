package sdk

import (
	"encoding/json"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
)

// A Schedule is a [Scalar] that may change with the method's updates. In a spec it is a number, a
// list, or the value of polynomial_decay, cosine or piecewise.
type Schedule struct {
	rule *rule
	// lanes is set while the algorithm runs.
	lanes *laneSchedule
}

// Steady returns the schedule that is always v.
func Steady(v float64) Schedule { return Schedule{rule: &rule{A: v}} }

// PolynomialDecay returns the schedule a/(b + t^theta).
func PolynomialDecay(a, b, theta float64) Schedule {
	return Schedule{rule: &rule{Kind: "polynomial_decay", A: a, B: b, Theta: theta}}
}

// Until returns the schedule that follows s while t ≤ last, and then the other one.
func (s Schedule) Until(last int, then Schedule) Schedule {
	return Schedule{rule: &rule{Kind: "piecewise", Boundaries: []float64{float64(last)}, Pieces: []*rule{s.rule, then.rule}}}
}

// Constant returns the value of a schedule that is a plain number. Only [Planner.Plan] may ask.
func (s Schedule) Constant() (value float64, ok bool) {
	return s.At(1).Value(), s.rule.Kind == ""
}

// Varies reports whether At may give another value for another t. If not, what a method works out from
// it need not be worked out again. The answer is for all the runs that advance together, so a method must
// give the same bits either way.
func (s Schedule) Varies() bool {
	if s.lanes == nil {
		return s.rule.Kind != ""
	}
	return s.lanes.recent != nil
}

// At returns the value for the method's t-th update, counted from 1 across rounds.
func (s Schedule) At(t int) Scalar {
	switch {
	case s.lanes == nil:
		return Const(s.rule.at(t, new(power)))
	case s.lanes.recent == nil:
		return s.lanes.steady
	}
	return s.lanes.at(t)
}

// UnmarshalJSON reads an attribute.
func (s *Schedule) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &s.rule) }

// MarshalJSON writes an attribute.
func (s Schedule) MarshalJSON() ([]byte, error) { return json.Marshal(s.rule) }

// A laneSchedule has a rule for each setting. It remembers a round's values, since every tile of
// machines asks for them.
type laneSchedule struct {
	packing
	rules  []*rule
	steady Scalar
	recent []atomic.Pointer[scheduled]
}

type scheduled struct {
	t     int
	value Scalar
}

func (s *Schedule) pack(p packing, settings []any) {
	s.lanes = &laneSchedule{packing: p}
	for _, setting := range settings {
		s.lanes.rules = append(s.lanes.rules, setting.(*Schedule).rule)
	}
	if slices.ContainsFunc(s.lanes.rules, func(r *rule) bool { return r.Kind != "" }) {
		s.lanes.recent = make([]atomic.Pointer[scheduled], 1<<min(12, bits.Len(uint(p.localSteps))))
	} else {
		s.lanes.steady = s.lanes.compute(1)
	}
}

func (s *laneSchedule) at(t int) Scalar {
	slot := &s.recent[t&(len(s.recent)-1)]
	known := slot.Load()
	if known == nil || known.t != t {
		known = &scheduled{t, s.compute(t)}
		slot.Store(known)
	}
	return known.value
}

func (s *laneSchedule) compute(t int) Scalar {
	var last power
	return s.scalar(func(setting int) float64 { return s.rules[setting].at(t, &last) })
}

// A rule is one schedule, as the protocol writes it. A plain number has no Kind, and is in A.
type rule struct {
	Kind            string `json:"schedule"`
	A, B, Theta     float64
	From, To, Steps float64
	Boundaries      []float64
	Pieces          []*rule
	Values          []float64
}

// power is t^theta, which the lanes of a sweep mostly share.
type power struct{ theta, value float64 }

func (r *rule) at(t int, last *power) float64 {
	switch r.Kind {
	case "":
		return r.A
	case "polynomial_decay":
		if last.value == 0 || last.theta != r.Theta {
			*last = power{r.Theta, Pow(float64(t), r.Theta)}
		}
		return r.A / (r.B + last.value)
	case "cosine":
		if float64(t) >= r.Steps {
			return r.To
		}
		wave := sin((r.Steps - float64(t)) / (r.Steps - 1) * (math.Pi / 2))
		return math.FMA(wave*wave, r.From-r.To, r.To)
	case "piecewise":
		piece, _ := slices.BinarySearch(r.Boundaries, float64(t))
		return r.Pieces[piece].at(t, last)
	case "list":
		if t > len(r.Values) {
			fail("%v", r.covers(t))
		}
		return r.Values[t-1]
	}
	panic(fmt.Sprintf("there is no schedule %q", r.Kind))
}

// covers checks that there is a value for each of so many updates.
func (r *rule) covers(updates int) error {
	if r.Kind == "list" && len(r.Values) < updates {
		return fmt.Errorf("the list has %d values, but the method makes %d updates: give a value for each or, to try each value in a run of its own, put the attribute in a grid or tune block", len(r.Values), updates)
	}
	return nil
}

func (r *rule) UnmarshalJSON(data []byte) error {
	type fields rule
	if data[0] != '{' {
		return json.Unmarshal(data, &r.A)
	}
	return json.Unmarshal(data, (*fields)(r))
}

// MarshalJSON writes the schedules that a plan can prescribe.
func (r *rule) MarshalJSON() ([]byte, error) {
	switch r.Kind {
	case "":
		return json.Marshal(r.A)
	case "polynomial_decay":
		return json.Marshal(map[string]any{"schedule": r.Kind, "a": r.A, "b": r.B, "theta": r.Theta})
	case "piecewise":
		return json.Marshal(map[string]any{"schedule": r.Kind, "boundaries": r.Boundaries, "pieces": r.Pieces})
	}
	type fields rule
	return json.Marshal((*fields)(r))
}
