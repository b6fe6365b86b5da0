package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/optsweep/optsweep/internal/testenv"
)

const pluginsPage = "docs/plugins.md"

func testPluginsPage(t *testing.T) {
	p := newProject(t)
	// With these, the reader's go commands reuse the packages that optsweep has compiled.
	p.env = append(p.env, "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false -ldflags=-w")
	follow(p, pluginsPage)
}

func (r *reader) enterScaffold() { r.dir = filepath.Join(r.home, "my_method") }

func (r *reader) enterPythonExample() {
	r.copyPythonExample()
	r.write("bin/python3", fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", testenv.Python(r.t, "jax")))
	r.check(os.Chmod(r.path("bin", "python3"), 0o755))
	r.env, r.dir = append(r.env, "PATH="+r.path("bin")+":"+os.Getenv("PATH")), r.path("python")
}

// pythonModel ends the example's __init__ with some code, after which the problem must still conform.
func (r *reader) pythonModel(code string) {
	const next = "\n    def loss("
	r.edit("oracle.py", next, strings.ReplaceAll("\n"+code, "\n", "\n        ")+next)
	r.start("plugin", "test").exits(0, "All 4 checks passed")
}

// gatherPlugins goes to a folder that has both kinds of plugin, under the names in the page's spec.
func (r *reader) gatherPlugins() {
	r.dir = filepath.Join(r.home, "python")
	r.check(os.Symlink(filepath.Join(r.home, "my_method"), r.path("mine")))
	r.write("lib/helper.py", "")
}

// goSetting surrounds the page's Go: its declarations, its fields of a struct, and its statements.
const goSetting = `package main

import "github.com/optsweep/optsweep/sdk"

%s

type _ struct {
%s
}

func _(run *sdk.Run, v sdk.Vec, instance *sdk.Instance, floor float64) {
%s
}

func (method) bound(radius float64, _ sdk.Graph) float64 { return radius }
`

func testGoBlocks(t *testing.T) {
	p := withPlugin(t)
	var declarations, fields, statements string
	declaration := regexp.MustCompile(`(?m)^(type|func|var) `)
	for _, block := range fenceOrHeading.FindAllStringSubmatch(p.manual(pluginsPage), -1) {
		for paragraph := range strings.SplitAfterSeq(block[2], "\n\n") {
			switch {
			case block[1] != "go":
			case declaration.MatchString(paragraph):
				declarations += paragraph
			case strings.Contains(paragraph, "`param:"):
				fields += paragraph
			default:
				statements += paragraph
			}
		}
	}
	p.write("mine/algorithm.go", fmt.Sprintf(goSetting, declarations, fields, statements))
	p.write("sweep.hcl", strings.NewReplacer(`algorithm "mine"`, `algorithm "my_method"`, "momentum = 0", "").Replace(smallSweep))
	p.start("plugin", "test").exits(0, "All 6 checks passed")
}
