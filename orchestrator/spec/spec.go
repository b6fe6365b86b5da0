// Package spec reads a sweep's HCL and expands it into typed values. docs/spec.md is the language's reference.
//
// It works in three steps, as more becomes known. [Load] needs only the file. [Spec.Expand] needs the
// plugins' declarations, and finds every fault that does not depend on a problem's constants.
// [Instance.Cells] needs those constants.
package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/optsweep/optsweep/internal/hclx"
)

// A Spec is a file that has been read as far as is possible without the plugins.
type Spec struct {
	// Path is as it was given, and Dir is the absolute folder that the spec's paths start from.
	Path, Dir string
	// Text is the spec in UTF-8, and Variables holds the value of each variable as HCL.
	Text      string
	Variables map[string]string
	Seeds     []int64
	// Timeout limits one run; 0 for no limit.
	Timeout time.Duration
	Plugins []Plugin
	// Slurm is the body of the slurm block, or nil. Evaluate it in Context, which has var and local.
	Slurm   hcl.Body
	Context *hcl.EvalContext

	file *hclx.File
}

var (
	topAttributes = []string{"seeds", "timeout"}
	topBlocks     = []string{"variable", "locals", "grid", "graph", "problem", "algorithm", "record", "plugin", "slurm", "plot", "check"}
)

// ErrVar is the error of a --var that is not an assignment.
var ErrVar = errors.New("write --var NAME=VALUE")

// Load reads a spec. Each of vars is NAME=VALUE, as given to --var.
func Load(path string, vars []string) (*Spec, error) {
	given := map[string]string{}
	for _, assignment := range vars {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return nil, fmt.Errorf("--var %s: %w", assignment, ErrVar)
		}
		given[strings.TrimSpace(name)] = value
	}
	src, err := Read(path)
	if err != nil {
		return nil, err
	}
	s := &Spec{Path: path}
	if s.Dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if s.file, err = hclx.Parse(path, src); err != nil {
		return nil, err
	}
	if err := s.Error(hclx.CheckBody(s.file.Body, "A spec", topAttributes, topBlocks)); err != nil {
		return nil, err
	}
	scope, err := s.file.Scope(given)
	if err != nil {
		return nil, err
	}
	s.Text, s.Variables, s.Context = string(s.file.Text), scope.Variables, scope.Context
	if err := s.Error(s.readSeeds().Extend(s.readTimeout()).Extend(s.readPlugins()).Extend(s.readSlurm())); err != nil {
		return nil, err
	}
	return s, nil
}

// Read returns a spec's bytes, or as many as it takes to show that there are too many.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, hclx.MaxBytes+1))
}

// Format lays a spec out in the canonical style, in UTF-8. The name is for messages.
func Format(name string, src []byte) ([]byte, error) {
	file, err := hclx.Parse(name, src)
	if err != nil {
		return nil, err
	}
	// Parsing lets bytes that are not UTF-8 pass in comments, where writing them back would lose them.
	if bytes.ContainsRune(file.Text, utf8.RuneError) {
		return nil, fmt.Errorf("%s has a comment in an unknown encoding: save it as UTF-8", name)
	}
	return hclwrite.Format(file.Text), nil
}

// Error renders diagnostics with snippets of the spec. It returns nil if there are none.
func (s *Spec) Error(diags hcl.Diagnostics) error { return s.file.Error(diags) }

func (s *Spec) readSeeds() hcl.Diagnostics {
	attribute := s.file.Body.Attributes["seeds"]
	if attribute == nil {
		s.Seeds = []int64{0}
		return nil
	}
	value, diags := hclx.Evaluate(attribute.Expr, s.Context)
	if diags != nil {
		return diags
	}
	invalid := func(detail string, args ...any) hcl.Diagnostics {
		return hclx.Errorf(attribute.Expr.Range(), "Invalid seeds", detail, args...)
	}
	if hclx.IsNumber(value) {
		count, whole := hclx.Integer(hclx.Float(value))
		if hclx.Float(value) > maxSeeds {
			return invalid("The limit is %d seeds. For the one seed %s, write [%[2]s].", maxSeeds, hclx.Text(value))
		}
		if !whole || count < 1 {
			return invalid("A number of seeds is whole and at least 1, not %s. To choose the seeds, write a list: [0].", hclx.Text(value))
		}
		for seed := range count {
			s.Seeds = append(s.Seeds, seed)
		}
		return nil
	}
	listed, _ := hclx.Floats(value)
	if len(listed) == 0 {
		return invalid("Write a number of seeds or a list of them, not %s.", hclx.Brief(value))
	}
	seen := map[int64]bool{}
	for _, x := range listed {
		seed, whole := hclx.Integer(x)
		if !whole || seed < 0 {
			return invalid("A seed is a whole number from 0 to 2^53 - 1, not %s.", hclx.FloatText(x))
		}
		if seen[seed] {
			return invalid("The seed %d is listed twice.", seed)
		}
		seen[seed] = true
		s.Seeds = append(s.Seeds, seed)
	}
	return nil
}

func (s *Spec) readTimeout() hcl.Diagnostics {
	attribute := s.file.Body.Attributes["timeout"]
	if attribute == nil {
		return nil
	}
	value, diags := hclx.Evaluate(attribute.Expr, s.Context)
	if diags != nil || value.IsNull() {
		return diags
	}
	var err error
	if s.Timeout, err = time.ParseDuration(hclx.Label(value)); err != nil || s.Timeout <= 0 {
		return hclx.Errorf(attribute.Expr.Range(), "Invalid timeout",
			`Write a positive duration with its unit, such as "90s", "10m" or "1h30m", not %s.`, hclx.Brief(value))
	}
	return nil
}

func (s *Spec) readSlurm() hcl.Diagnostics {
	block, diags := s.onlyBlock("slurm")
	if block != nil {
		s.Slurm = block.Body
	}
	return diags
}

// onlyBlock returns a top-level block that has no label and may stand once, or nil.
func (s *Spec) onlyBlock(blockType string) (*hclsyntax.Block, hcl.Diagnostics) {
	blocks := hclx.Blocks(s.file.Body, blockType)
	switch len(blocks) {
	case 0:
		return nil, nil
	case 1:
		return blocks[0], hclx.CheckLabel(blocks[0], "")
	}
	return nil, duplicateBlock(blocks[0], blocks[1])
}

func duplicateBlock(first, second *hclsyntax.Block) hcl.Diagnostics {
	return hclx.Errorf(second.DefRange(), "Duplicate block",
		"There is already a %s block on line %d, and only one is allowed here.", first.Type, first.TypeRange.Start.Line)
}
