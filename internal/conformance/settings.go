package conformance

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/optsweep/optsweep/internal/wire"
)

const stepSize = "step_size"

// stepSizes suit the trial problems, which are at most 1-smooth. The first few are stable for any
// sound method, so that rounding errors stay small.
var stepSizes = []float64{0.03, 0.01, 0.003, 0.1, 0.3, 1, 0.001}

// Untuned returns the distinct settings that some params have, less their step sizes, which were
// chosen for another problem.
func Untuned(params []string) (settings []map[string]any, err error) {
	const enough = 1000
	for _, text := range params {
		var setting map[string]any
		if err := json.Unmarshal([]byte(text), &setting); err != nil {
			return nil, err
		}
		delete(setting, stepSize)
		if len(settings) < enough && !slices.ContainsFunc(settings, func(other map[string]any) bool { return reflect.DeepEqual(other, setting) }) {
			settings = append(settings, setting)
		}
	}
	return settings, nil
}

// WithDefaults returns the attributes with the declared defaults filled in, as the protocol promises.
func WithDefaults(declared *wire.Component, given map[string]any) map[string]any {
	params := map[string]any{}
	for _, attribute := range declared.GetAttributes() {
		if attribute.GetDefault() != "" {
			params[attribute.GetName()] = json.RawMessage(attribute.GetDefault())
		}
	}
	maps.Copy(params, given)
	return params
}

func (a Algorithm) settings() []map[string]any {
	if len(a.Settings) == 0 {
		return []map[string]any{nil}
	}
	return a.Settings
}

// candidates returns the settings at each step size, the small ones first, and then as they are
// given, for a theorem to fill in.
func (a Algorithm) candidates() (params []string, err error) {
	settings := a.settings()
	var all []map[string]any
	for _, step := range stepSizes {
		for _, setting := range settings {
			all = append(all, WithStep(setting, a.Declared, step))
		}
	}
	for _, setting := range append(all, settings...) {
		encoded, err := json.Marshal(WithDefaults(a.Declared, setting))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(params, string(encoded)) {
			params = append(params, string(encoded))
		}
	}
	return params, nil
}

// WithStep gives a setting the step size, unless it has one or takes none. An inner algorithm's
// declaration is not known, so it is taken to need one.
func WithStep(setting map[string]any, declared *wire.Component, step float64) map[string]any {
	with := map[string]any{}
	if declared == nil || slices.ContainsFunc(declared.GetAttributes(), func(a *wire.Attribute) bool { return a.GetName() == stepSize }) {
		with[stepSize] = step
	}
	maps.Copy(with, setting)
	for _, block := range declared.GetBlocks() {
		if inner, ok := setting[block.GetName()].(map[string]any); ok && block.GetAlgorithm() {
			with[block.GetName()] = WithStep(inner, nil, step)
		}
	}
	return with
}
