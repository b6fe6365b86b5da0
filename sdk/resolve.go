package sdk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/optsweep/optsweep/sdk/internal/schema"
)

// prescribedKey lists, in resolved params, the attributes that planning filled in.
const prescribedKey = "prescribed"

// A setting is an algorithm's attributes as the spec gave them.
type setting struct {
	catalog    *catalog
	definition *Definition
	algorithm  any
	common     algorithmAttributes
	params     schema.Params
}

// read takes params, and drops any that were prescribed when they were resolved before.
func (c *catalog) read(name string, raw []byte) (*setting, error) {
	d := c.algorithms[name]
	if d == nil {
		return nil, fmt.Errorf("this executable has no algorithm %q: link its package into the plugin", name)
	}
	s := &setting{catalog: c, definition: d, algorithm: schema.New(d.prototype)}
	if err := json.Unmarshal(raw, &s.params); err != nil {
		return nil, err
	}
	var prescribed []string
	_ = json.Unmarshal(s.params[prescribedKey], &prescribed) // absent the first time
	for _, attribute := range append(prescribed, prescribedKey) {
		delete(s.params, attribute)
	}
	return s, d.schema.Decode(s.params, s.algorithm, &s.common)
}

func (c *catalog) plan(name string, raw []byte, graph Graph, problem Facts) (*Plan, error) {
	s, err := c.read(name, raw)
	if err != nil {
		return nil, err
	}
	return s.plan(graph, problem)
}

func (s *setting) plan(graph Graph, problem Facts) (*Plan, error) {
	p := &Plan{Graph: graph, Problem: problem, setting: *s, calls: float64(graph.Machines) * float64(graph.LocalSteps) * float64(graph.Rounds)}
	p.algorithm, p.params = schema.Clone(s.algorithm), maps.Clone(s.params)
	if err := p.consult(); err != nil {
		return nil, err
	}
	return p, p.resolve()
}

func (p *Plan) consult() (err error) {
	if planner, ok := p.algorithm.(Planner); ok {
		if panicked := catch(func() { err = planner.Plan(p) }); panicked != nil {
			err = panicked
		}
	}
	name := p.definition.name
	switch {
	case len(p.missing) > 0:
		return Refuse("", "%s takes what is omitted from its theorem, which needs the problem's %s, and that is not known: give %s",
			name, strings.Join(p.missing, " and "), strings.Join(p.omitted(), " and "))
	case err != nil:
		return err
	case p.Graph.Delay > 1 && !p.allowsDelay:
		return Refuse("", "%s reads each answer at once, which the delay graph does not allow: use a method that waits, or keep this one to other graphs with `graphs`", name)
	case p.Output() == Weighted && p.weights == nil:
		return Refuse("output", "no theorem gives weights for %s in this setting: choose another output", name)
	}
	for name, attribute := range laneAttributes(p.algorithm) {
		if schedule, ok := attribute.(*Schedule); ok {
			if err := schedule.rule.covers(cmp.Or(p.updatesOf[name], p.updates)); err != nil {
				return Refuse(name, "%w", err)
			}
		}
	}
	return nil
}

// omitted lists the attributes that the spec could give in place of a theorem.
func (p *Plan) omitted() (names []string) {
	v := reflect.ValueOf(p.algorithm).Elem()
	for _, f := range schema.Fields(v.Type()) {
		if _, given := p.params[f.Name]; !given && f.Type.Kind() == reflect.Pointer && (!v.FieldByIndex(f.Index).IsNil() || f.Name == "step_size") {
			names = append(names, f.Name)
		}
	}
	if names == nil {
		return []string{"the omitted attributes"}
	}
	return names
}

func (p *Plan) resolve() error {
	prescribed, err := p.params.Prescribe(p.algorithm, &p.common)
	if err != nil {
		return Refuse("", "the theorem of %s does not apply to this problem's constants: %w, so give it", p.definition.name, err)
	}
	if prescribed != nil {
		p.params[prescribedKey], err = json.Marshal(prescribed)
	}
	return err
}

// attributes returns the resolved params, less the note of which were prescribed.
func (p *Plan) attributes() schema.Params {
	params := maps.Clone(p.params)
	delete(params, prescribedKey)
	return params
}

// shape is equal for settings that can advance together.
func (p *Plan) shape() schema.Params {
	params := p.attributes()
	for name := range laneAttributes(p.algorithm) {
		params[name] = nil
	}
	return params
}

func (p *Plan) group() string {
	group, _ := json.Marshal(p.shape()) // it was valid JSON when it was read
	return string(group)
}

// floor returns the highest of the floors that apply, and a note for each that does not.
func (p *Plan) floor(floors []Bound) (highest *Bound, notes []Note) {
	var outside []string
	for _, floor := range floors {
		lacks := slices.DeleteFunc(slices.Clone(floor.Classes), func(class string) bool { return slices.Contains(p.classes, class) })
		switch {
		case len(lacks) > 0:
			outside = append(outside, fmt.Sprintf("%s covers only the class %s", floor.Source, strings.Join(lacks, " and ")))
		case highest == nil || floor.Metric == highest.Metric && floor.Value > highest.Value:
			highest = &floor
		}
	}
	if outside != nil {
		notes = []Note{{"outside_class", strings.Join(outside, "; ")}}
	}
	return highest, notes
}

// machines returns how many the method puts to work.
func (p *Plan) machines() int {
	if p.oneMachine {
		return 1
	}
	return p.Graph.Machines
}

// bytes estimates the memory of one run.
func (p *Plan) bytes() float64 {
	const working = 8
	return 8 * float64(p.Problem.Dimension) * (working + float64(min(p.Graph.Delay, p.Graph.Rounds)) + p.vectors)
}
