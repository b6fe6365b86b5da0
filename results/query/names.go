package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/optsweep/optsweep/internal/hclx"
)

// CheckNames finds, without evaluating, the columns, functions and blocks that an expression names
// and the sweep lacks.
func (d *Data) CheckNames(syntax hcl.Expression, ctx *hcl.EvalContext) hcl.Diagnostics {
	all := ctx.NewChild()
	all.Variables, all.Functions = map[string]cty.Value{}, map[string]function.Function{}
	for _, name := range CostFunctions {
		all.Functions[name] = function.Function{}
	}
	for _, reference := range syntax.Variables() {
		root, member := reference.RootName(), hclx.Member(reference)
		switch {
		case hclx.Defines(ctx, root):
		case d.columns[member] != nil:
			return hclx.Errorf(reference.SourceRange(), "Unknown name", "Here a column stands alone: write %s.", member)
		case d.columns[root] == nil:
			return d.unknownColumn(reference.SourceRange(), root)
		default:
			all.Variables[root] = cty.DynamicVal
		}
	}
	if diags := hclx.CheckNames(syntax, all); diags != nil {
		return diags
	}
	return hclsyntax.VisitAll(syntax.(hclsyntax.Node), func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.BinaryOpExpr:
			return append(d.checkBlockNames(node.LHS, node.RHS, ctx), d.checkBlockNames(node.RHS, node.LHS, ctx)...)
		case *hclsyntax.FunctionCallExpr:
			if node.Name == "contains" && len(node.Args) == 2 {
				return d.checkBlockNames(node.Args[1], node.Args[0], ctx)
			}
		}
		return nil
	})
}

// checkBlockNames refuses to compare a block's name with one that no block has: with !=, the
// mistake would pass unseen.
func (d *Data) checkBlockNames(column, names hcl.Expression, ctx *hcl.EvalContext) hcl.Diagnostics {
	key := hcl.ExprAsKeyword(column)
	if !slices.Contains(blockKeys, key) || hclx.Defines(ctx, key) {
		return nil
	}
	value, diags := names.Value(ctx)
	if diags.HasErrors() || !value.IsWhollyKnown() || value.IsNull() {
		return nil
	}
	values := []cty.Value{value}
	if value.CanIterateElements() {
		values = value.AsValueSlice()
	}
	var choices []string
	for _, cell := range d.Cells {
		choices = append(choices, Format(d.Get(cell.Winner.Last(), key)))
	}
	for _, name := range values {
		if hclx.IsString(name) && !slices.Contains(choices, name.AsString()) {
			return hclx.Errorf(names.Range(), "Unknown "+key, "No %s is named %q. %s", key, name.AsString(), hclx.Suggest(name.AsString(), choices))
		}
	}
	return nil
}

// ColumnNames returns the names of all columns, in no order.
func (d *Data) ColumnNames() []string { return slices.Collect(maps.Keys(d.columns)) }

func (d *Data) unknownColumn(at hcl.Range, name string) hcl.Diagnostics {
	remedy := hclx.Suggest(name, d.ColumnNames())
	switch {
	case slices.Contains(d.Algorithms, name):
		remedy = `For the algorithm, quote it: "` + name + `".`
	case d.columns[strings.Split(name, "-")[0]] != nil:
		remedy = "A hyphen is part of a name: to subtract, write " + strings.ReplaceAll(name, "-", " - ") + "."
	case hclx.Closest(name, d.ColumnNames()) == "":
		remedy = "A metric must be among record.metrics. " + remedy
	}
	return hclx.Errorf(at, "Unknown column", "There is no column %q. %s", name, remedy)
}
