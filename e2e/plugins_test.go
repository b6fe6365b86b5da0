package e2e

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/optsweep/optsweep/results/tables"
)

// smallSweep has 2 runs of the plugin in ./mine, and 1 of a bundled method.
const smallSweep = `
plugin "mine" { source = "./mine" }
graph "intermittent" {
  machines    = 3
  local_steps = 4
  rounds      = 5
}
problem "quadratic" {
  eigenvalues = [1, 0.5]
  noise       = 1
}
algorithm "mine" {
  grid { step_size = [0.1, 0.2] }
  momentum = 0
}
algorithm "local_sgd" { step_size = 0.1 }
`

func withPlugin(t *testing.T) *project {
	p := newProject(t)
	p.env = append(p.env, "OPTSWEEP_PLUGIN_PATH=")
	p.run("plugin", "new", "algorithm", "mine")
	p.write("sweep.hcl", smallSweep)
	return p
}

func (p *project) edit(name, old, replacement string) {
	p.t.Helper()
	text := p.read(name)
	if !strings.Contains(text, old) {
		p.t.Fatalf("%s lacks %q", name, old)
	}
	p.write(name, strings.Replace(text, old, replacement, 1))
}

// goIn runs the go command as an author would, with the flags that let it share optsweep's builds.
func (p *project) goIn(dir string, args ...string) (string, error) {
	cmd := exec.Command("go", slices.Insert(args, 1, "-trimpath", "-buildvcs=false", "-ldflags=-s -w")...)
	cmd.Dir, cmd.Env = p.path(dir), append(os.Environ(), "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// The first scaffold fills Go's build cache for the others, which then run side by side.
func TestGoPlugins(t *testing.T) {
	t.Parallel()
	t.Run("scaffolded algorithm", func(t *testing.T) { testScaffold(t, "algorithm", "mine +logistic .* linked") })
	for name, test := range map[string]func(*testing.T){
		"scaffolded oracle": func(t *testing.T) { testScaffold(t, "oracle", "local_sgd +mine .* linked") },
		"manual":            testPluginsPage,
		"manual's Go":       testGoBlocks,
		"edits":             testEdits,
		"faults":            testFaults,
		"installed":         testInstalled,
		"Slurm":             testPluginsOnSlurm,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func testScaffold(t *testing.T, kind, route string) {
	p := newProject(t)
	p.run("plugin", "new", kind, "mine")
	if lines := strings.Count(p.read("mine/"+kind+".go"), "\n"); lines >= 40 {
		t.Errorf("the %s has %d lines", kind, lines)
	}
	p.start("run", "mine/sweep.hcl").exits(0, "building", "nesterov_chain", "race.pdf")
	if plan := p.run("plan", "mine/sweep.hcl"); !regexp.MustCompile(route).MatchString(plan) || strings.Contains(plan, "gRPC") || strings.Contains(plan, "building") {
		t.Errorf("want only linked routes and no build:\n%s", plan)
	}
	p.start("plugin", "test", "mine").exits(0, "checks passed")
	p.start("describe", "mine", "--spec", "mine/sweep.hcl").exits(0, "mine is ", `from plugin "mine"`)
	p.run("fmt", "--check", "mine/sweep.hcl")
	if out, err := p.goIn("mine", "test", "-vet=off"); err != nil {
		t.Errorf("go test: %v\n%s", err, out)
	}
	p.start("plugin", "new", kind, "mine").exits(1, "already exists")
}

func testEdits(t *testing.T) {
	p := withPlugin(t)
	p.write("mine/helper/helper.go", "package helper\n\nfunc One() float64 { return 1 }\n")
	p.edit("mine/algorithm.go", "x.Add(v.By(1))", "x.Add(v.By(helper.One()))")
	p.edit("mine/algorithm.go", "import ", "import \"optsweep.local/mine/helper\"\nimport ")
	p.start("run", "sweep.hcl", "--no-report").exits(0, "Computed 3 ")
	// Without momentum, it is Local SGD.
	losses := p.table("out/sweep", tables.Runs).Column("final_loss")
	if own, bundled := losses.Value(0).(float64), losses.Value(2).(float64); math.Abs(own-bundled) > 1e-12 {
		t.Errorf("the plugin's loss is %v, and Local SGD's %v", own, bundled)
	}

	p.write("mine/more_test.go", "package main\n")
	p.write("mine/notes.txt", "")
	withoutGo := *p
	withoutGo.env = append(slices.Clone(p.env), "PATH=")
	withoutGo.start("run", "sweep.hcl", "--no-report").exits(0, "Computed 0 ")

	p.edit("mine/helper/helper.go", "return 1", "return 2")
	withoutGo.start("run", "sweep.hcl").exits(1, "install Go")
	p.start("run", "sweep.hcl", "--no-report").exits(0, "Computed 2 ")
	if p.table("out/sweep", tables.Runs).Column("final_loss").Value(0) == losses.Value(0) {
		t.Error("the edit to the helper did not change the result")
	}

	// Elsewhere, with another cache and as Git would bring it, the same source is the same executable.
	other := newProject(t)
	other.check(os.CopyFS(other.path("a b"), os.DirFS(p.dir)))
	other.check(os.RemoveAll(other.path("a b", "mine", ".sdk")))
	other.start("run", "a b/sweep.hcl", "--out", "a b/out/sweep", "--no-report").exits(0, "building", "Computed 0 ")
	if built, _ := filepath.Glob(p.path(".cache", "plugins", "*", "*", "optsweep-plugin")); len(built) != 1 {
		t.Errorf("the cache has %v, and should keep only the present executable", built)
	}
}

func testFaults(t *testing.T) {
	p := withPlugin(t)
	p.edit("mine/algorithm.go", "x.Add(v.By(1))", "x.Add(v.By(one))")
	p.start("run", "sweep.hcl").exits(1, `plugin "mine" cannot be built`, "./algorithm.go:30:14: undefined: one")

	p.edit("mine/algorithm.go", "x.Add(v.By(one))", `x.Add(v.By(1))
		run.Record("speed", v.Norm())
		run.Log().Warn().Int("round", run.Round()).Msg("moving")
		a.StepSize.At(1).Map(func(step float64) float64 { return []float64{0, 0}[int(10*step)] })`)
	p.edit("mine/algorithm.go", "method{})", `method{}).Metric("speed", "The length of v.")`)
	p.write("sweep.hcl", smallSweep+`record { metrics = ["loss", "speed"] }`)
	p.start("run", "sweep.hcl", "--no-report").exits(1, "2 ok, 1 failed", "index out of range", "mine/algorithm.go:33", "WRN moving plugin=mine round=5")
	if speed, _ := p.table("out/sweep", tables.Runs).Column("final_speed").Value(0).(float64); !(speed > 0) {
		t.Errorf("the plugin's own metric is %v", speed)
	}
	p.start("plugin", "test", "sweep.hcl").exits(1, "FAIL  rerun", "index out of range", "FAIL  lanes: as for rerun")

	p.write("mine/batch.json", p.run("plugin", "batch", "sweep.hcl"))
	if out, err := p.goIn("mine", "run", ".", "batch.json"); err == nil || !strings.Contains(out, `"step_size":0.2`) || !strings.Contains(out, "algorithm.go:33") {
		t.Errorf("want the failed run to fail again in one process, got %v:\n%s", err, out)
	}
}

func testInstalled(t *testing.T) {
	p := withPlugin(t)
	p.edit("sweep.hcl", `plugin "mine" { source = "./mine" }`, "")
	install := func(name string) {
		if out, err := p.goIn("mine", "build", "-o", p.path("bin", "optsweep-plugin-"+name)); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	install("mine")
	p.check(os.Link(p.path("bin", "optsweep-plugin-mine"), p.path("optsweep-plugin-mine")))
	for _, relative := range []string{"", ".", ":bin"} {
		p.env = append(p.env, "OPTSWEEP_PLUGIN_PATH="+relative)
		p.start("plan", "sweep.hcl").exits(1, `"mine"`)
	}
	p.env = append(p.env, "OPTSWEEP_PLUGIN_PATH="+p.path("bin"))
	p.start("plan", "sweep.hcl").exits(0, `linked: plugin "mine" holds both`)
	p.start("plugin", "test", "bin/optsweep-plugin-mine").exits(0, "All 6 checks passed")

	p.check(os.Link(p.path("bin", "optsweep-plugin-mine"), p.path("bin", "optsweep-plugin-twin")))
	p.start("plan", "sweep.hcl").exits(1, `"mine" and "twin" both define the algorithm "mine": rename it`)
	p.check(os.Remove(p.path("bin", "optsweep-plugin-twin")))

	// As after an update of optsweep.
	const version = "mine/.sdk/plugins/all/version.go"
	p.check(os.Chmod(p.path(version), 0o666))
	p.edit(version, `version = "`, `version = "old`)
	install("mine")
	p.start("plan", "sweep.hcl").exits(0, `gRPC: plugin "mine" links another version of quadratic`)
	p.run("run", "sweep.hcl", "--no-report")
	// A block takes the place of the installed plugin of its name, and its copy of the SDK is mended.
	p.write("sweep.hcl", smallSweep)
	p.start("plan", "sweep.hcl").exits(0, `linked: plugin "mine" holds both`)
}

func testPluginsOnSlurm(t *testing.T) {
	c := withCluster(withPlugin(t))
	python := c.copyPythonExample()
	c.write("sweep.hcl", smallSweep+fmt.Sprintf(`
plugin "python" {
  command = [%q, "python/oracle.py"]
  files   = ["python"]
}
problem "phase_retrieval" { dimension = 2 }
slurm { options = ["--hold"] }`, python))
	c.run("run", "sweep.hcl", "--out", "calm", "--no-report")
	c.run("run", "sweep.hcl", "--slurm", "--detach")

	moved := []string{"mine", "python", ".cache"}
	for _, name := range moved {
		c.check(os.Rename(c.path(name), c.path(name+".away")))
	}
	for job := range strings.FieldsSeq(c.call("squeue", "--noheader", "--format=%F")) {
		c.call("scontrol", "release", job)
	}
	c.awaitEmptyQueue()
	for _, name := range moved {
		c.check(os.RemoveAll(c.path(name)))
		c.check(os.Rename(c.path(name+".away"), c.path(name)))
	}
	c.start("run", "sweep.hcl", "--no-report").exits(0, "Computed 0 ")
	c.sameTables("out/sweep", "calm")
}
