package spec

import (
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/optsweep/optsweep/internal/hclx"
	"github.com/optsweep/optsweep/internal/wire"
	"github.com/optsweep/optsweep/results"
)

func (b binding) nameTaken(detail string, args ...any) hcl.Diagnostics {
	diags := hclx.Errorf(b.axis.NameRange, "Axis name taken", detail, args...)
	diags[0].Detail += " Rename the axis, and set an attribute from it with " + b.name + " = " + b.axis.kind + ".NAME."
	return diags
}

// checkAxis refuses a name that cannot be a column, or that changes nothing.
func (s *Sweep) checkAxis(b binding, at scope) hcl.Diagnostics {
	if other := at.find(b.name); other != nil {
		return b.nameTaken("These runs already have an axis %s, from line %d.", b.name, other.axis.NameRange.Start.Line)
	}
	if _, checked := b.axis.real[b.name]; checked || b.whole {
		return nil
	}
	lower, inAlgorithm := strings.ToLower(b.name), b.axis.block.root().Algorithms != nil
	shared := slices.Contains(results.ShapeKeys, b.name) || slices.Contains(Constants, b.name)
	switch spelling := s.columns[lower]; {
	case slices.Contains(s.reserved, lower) && (!shared || inAlgorithm):
		return b.nameTaken("The tables have a column %s of their own.", lower)
	case spelling != "" && spelling != b.name:
		return b.nameTaken("There is also an axis %s, and DuckDB cannot tell columns apart by case.", spelling)
	}
	if s.columns[lower] = b.name; len(s.columns) > maxAxes {
		return tooLarge(b.axis.NameRange, "%d axes", maxAxes)
	}
	set := b.axis.block.attributesReached(b.name)
	if diags := s.checkUse(b, len(set) > 0); diags != nil {
		return diags
	}
	b.axis.real[b.name] = slices.ContainsFunc(set, func(attribute *wire.Attribute) bool {
		return slices.Contains(attribute.Kinds, wire.Attribute_NUMBER) || slices.Contains(attribute.Kinds, wire.Attribute_SCHEDULE)
	})
	return nil
}

// attributesReached returns the attributes that an axis in this block would set.
func (b *Block) attributesReached(name string) []*wire.Attribute {
	for _, attribute := range b.component.GetAttributes() {
		if attribute.Name == name {
			return []*wire.Attribute{attribute}
		}
	}
	var reached []*wire.Attribute
	for _, child := range b.nested {
		reached = append(reached, child.attributesReached(name)...)
	}
	return reached
}

// checkUse catches a misspelt axis, which would quietly repeat the same runs.
func (s *Sweep) checkUse(b binding, setsAttribute bool) hcl.Diagnostics {
	viewers := []*Block{s.top}
	if root := b.axis.block.root(); root.Algorithms != nil {
		viewers = []*Block{root, s.record}
	}
	prefix := b.axis.kind + "."
	if setsAttribute || slices.ContainsFunc(viewers, func(viewer *Block) bool {
		return viewer.references[prefix+b.name] || viewer.references[prefix+b.axis.Name] || viewer.references[prefix]
	}) {
		return nil
	}
	attributes := b.axis.block.allAttributeNames()
	if b.name != b.axis.Name && hclx.Closest(b.name, attributes) == "" {
		return nil // a field may just label the others
	}
	return hclx.Errorf(b.axis.NameRange, "Unused axis", "%s names no attribute, and nothing refers to %s%[1]s. %[3]s", b.name, prefix, hclx.Suggest(b.name, attributes))
}

// checkKeyAxes refuses an axis that is named like a key of the graph and has another value.
func (i *Instance) checkKeyAxes() hcl.Diagnostics {
	for k, value := range []int64{i.Graph.Machines, i.Graph.LocalSteps, i.Graph.Rounds} {
		if b := i.scope.find(results.ShapeKeys[k]); b != nil && !b.whole && !b.equals(float64(value)) {
			return hclx.Errorf(b.axis.NameRange, "Axis name taken",
				"The column %s belongs to the graph, and graph %q has %d there, not %s. Rename the axis, or move it into the graph that it is for.",
				b.name, i.GraphBlock.Name, value, hclx.Brief(b.value))
		}
	}
	return nil
}

// checkConstantAxes refuses an axis that is named like a constant, unless it sets that constant.
func (i *Instance) checkConstantAxes(known map[string]float64) hcl.Diagnostics {
	for _, name := range Constants {
		b := i.scope.find(name)
		if b == nil || b.whole || b.value.IsNull() {
			continue
		}
		setsAttribute := hclx.IsNumber(b.value) && len(i.Problem.attributesReached(name)) > 0 && b.axis.block.root() != i.GraphBlock
		if value, ok := known[name]; !setsAttribute && (!ok || !b.equals(value)) {
			return hclx.Errorf(b.axis.NameRange, "Axis name taken",
				"The column %s holds a problem's constant, and this axis does not set that of problem %q. Rename the axis.", name, i.Problem.Name)
		}
	}
	return nil
}

func (b binding) equals(x float64) bool {
	return hclx.IsNumber(b.value) && math.Abs(hclx.Float(b.value)-x) <= 1e-9*math.Abs(x)
}
