package hclx

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// With returns a child of ctx that has one more variable.
func With(ctx *hcl.EvalContext, name string, value cty.Value) *hcl.EvalContext {
	child := ctx.NewChild()
	child.Variables = map[string]cty.Value{name: value}
	return child
}

func lookup(ctx *hcl.EvalContext, name string) (cty.Value, bool) {
	for ; ctx != nil; ctx = ctx.Parent() {
		if value, ok := ctx.Variables[name]; ok {
			return value, true
		}
	}
	return cty.NilVal, false
}

// Defines reports whether ctx or one of its parents has a variable.
func Defines(ctx *hcl.EvalContext, name string) bool {
	_, ok := lookup(ctx, name)
	return ok
}

// Evaluate is expr.Value, with remedies for names that do not exist.
func Evaluate(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := expr.Value(ctx)
	if !diags.HasErrors() {
		return value, nil
	}
	if better := CheckNames(expr, ctx); better != nil {
		diags = better
	}
	return cty.DynamicVal, diags
}

// Member returns the "rounds" of graph.rounds or graph["rounds"], or "" if a reference goes no further than its root.
func Member(reference hcl.Traversal) string {
	if len(reference) > 1 {
		switch step := reference[1].(type) {
		case hcl.TraverseAttr:
			return step.Name
		case hcl.TraverseIndex:
			return Label(step.Key)
		}
	}
	return ""
}

// CheckNames finds, without evaluating, the variables, members and functions that a context lacks.
func CheckNames(expr hcl.Expression, ctx *hcl.EvalContext) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, reference := range expr.Variables() {
		if len(diags) < maxDiagnostics {
			diags = append(diags, checkReference(reference, ctx)...)
		}
	}
	node, ok := expr.(hclsyntax.Node)
	if !ok {
		return diags
	}
	_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && len(diags) < maxDiagnostics {
			diags = append(diags, checkCall(call, ctx)...)
		}
		return nil
	})
	return diags
}

func checkCall(call *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) hcl.Diagnostics {
	var names []string
	for ; ctx != nil; ctx = ctx.Parent() {
		if _, ok := ctx.Functions[call.Name]; ok {
			return nil
		}
		names = slices.AppendSeq(names, maps.Keys(ctx.Functions))
	}
	return Errorf(call.NameRange, "Unknown function", "There is no function %q. %s", call.Name, remedy(call.Name, names))
}

func checkReference(reference hcl.Traversal, ctx *hcl.EvalContext) hcl.Diagnostics {
	root, member := reference.RootName(), Member(reference)
	value, ok := lookup(ctx, root)
	switch {
	case !ok:
		return Errorf(reference.SourceRange(), "Unknown name", "There is no %q here. %s", root, rootRemedy(reference, ctx))
	case member == "" || !value.Type().IsObjectType() || value.Type().HasAttribute(member):
		return nil
	}
	members := slices.Collect(maps.Keys(value.Type().AttributeTypes()))
	return Errorf(reference.SourceRange(), "Unknown name", "There is no %s.%s here. %s", root, member, remedy(member, members))
}

func rootRemedy(reference hcl.Traversal, ctx *hcl.EvalContext) string {
	name := reference.RootName()
	var roots []string
	for ; ctx != nil; ctx = ctx.Parent() {
		for _, root := range slices.Sorted(maps.Keys(ctx.Variables)) {
			if t := ctx.Variables[root].Type(); t.IsObjectType() && t.HasAttribute(name) {
				return "Did you mean " + root + "." + name + "?"
			} else if t != meterType {
				roots = append(roots, root)
			}
		}
	}
	switch {
	case slices.Contains([]string{"grid", "graph", "problem", "algorithm", "tune"}, name):
		return "References go one way: var, local, grid → graph → problem → algorithm (with tune), record."
	case name == "t":
		return "A value that changes with t is a schedule, such as polynomial_decay(a, b, theta) for a/(b + t^theta)."
	case len(reference) == 1 && !strings.Contains(name, "-") && Closest(name, roots) == "":
		if word := Closest(name, []string{"true", "false", "null"}); word != "" {
			return "Did you mean " + word + "?"
		}
		return `If it is text, quote it: "` + name + `".`
	}
	return remedy(name, roots)
}

func remedy(name string, choices []string) string {
	if strings.Contains(name, "-") && !slices.Contains(choices, strings.ReplaceAll(name, "-", "_")) {
		return "A hyphen is part of a name: to subtract, write " + strings.ReplaceAll(name, "-", " - ") + "."
	}
	return Suggest(name, choices)
}

// Attributes returns a body's attributes in the order in which they are written.
func Attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
}

// CheckBody refuses the attributes and blocks of a body that are not among those named. The owner
// is the body's name in messages.
func CheckBody(body *hclsyntax.Body, owner string, attributes, blocks []string) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, a := range Attributes(body) {
		switch {
		case slices.Contains(attributes, a.Name) || len(diags) > maxDiagnostics:
		case slices.Contains(blocks, a.Name):
			diags = append(diags, Errorf(a.NameRange, "Block expected", "%s is a block: write it with braces and no equals sign.", a.Name)...)
		default:
			diags = append(diags, Errorf(a.NameRange, "Unknown attribute", "%s has no attribute %q. %s", owner, a.Name, Suggest(a.Name, attributes))...)
		}
	}
	for _, b := range body.Blocks {
		switch {
		case slices.Contains(blocks, b.Type) || len(diags) > maxDiagnostics:
		case slices.Contains(attributes, b.Type):
			diags = append(diags, Errorf(b.TypeRange, "Attribute expected", "%s is an attribute: write %[1]s = VALUE.", b.Type)...)
		default:
			diags = append(diags, Errorf(b.TypeRange, "Unknown block", "%s has no block %q. %s", owner, b.Type, Suggest(b.Type, blocks))...)
		}
	}
	return diags
}

// CheckLabel refuses a block unless it has one label, which what describes, or none if what is empty.
func CheckLabel(block *hclsyntax.Block, what string) hcl.Diagnostics {
	switch {
	case what == "" && len(block.Labels) > 0:
		return Errorf(block.LabelRanges[0], "Unexpected label", "A %s block takes no label: write %[1]s { ... }.", block.Type)
	case what != "" && len(block.Labels) != 1:
		return Errorf(block.DefRange(), "One label expected", "Write %s %q { ... }.", block.Type, what)
	}
	return nil
}
