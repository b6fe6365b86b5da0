package e2e

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/optsweep/optsweep/internal/testenv"
	"github.com/optsweep/optsweep/specs"
)

// notRun has the beginnings of the commands that the docs show and the tests leave out.
var notRun = []string{
	"make ",        // CI runs its targets, and release_test.go those that install
	"pip install ", // CI has the same packages from conda
	"dlv ",         // it waits for a person
}

// arrivals do, at a heading, what the page takes for granted or tells its reader in words.
var arrivals = map[string]func(*reader){
	"Clusters":            func(r *reader) { withCluster(r.project) },
	"A problem in Python": (*reader).enterPythonExample,
	"Debugging":           (*reader).enterScaffold,
	"Plugins in a spec":   (*reader).gatherPlugins,
	"Installed plugins":   (*reader).enterScaffold,
}

func TestDocs(t *testing.T) {
	pages, _ := fs.Glob(os.DirFS(testenv.Root(t)), "docs/*.md")
	if len(pages) == 0 {
		t.Fatal("docs/ has no page")
	}
	for _, page := range append(pages, "README.md") {
		if page == pluginsPage {
			continue // TestGoPlugins follows it, once Go's build cache is filled
		}
		t.Run(path.Base(page), func(t *testing.T) {
			t.Parallel()
			follow(newProject(t), page)
		})
	}
}

// A reader is partway through a page.
type reader struct {
	*project
	// home is the folder in which the reader began.
	home, page, specName string
	// output is that of the last command, if it was run.
	output string
}

var (
	fenceOrHeading = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```|^#+ ([^\n]*)")
	namedSpec      = regexp.MustCompile(`optsweep (?:run|plan) (\w+\.hcl)`)
	topLevel       = regexp.MustCompile(`(?m)^(\w+)\b`)
	readsResults   = regexp.MustCompile(`^optsweep (clean|status|report) (out/)?sweep`)
	exitsWith      = regexp.MustCompile(`# exits (\d+)$`)
)

func (p *project) manual(page string) string {
	text, err := os.ReadFile(filepath.Join(testenv.Root(p.t), page))
	p.check(err)
	return string(text)
}

// follow goes through a page as a reader would, in an empty folder but for specs/ and what
// testdata/docs holds: sweep.hcl, which stands for the reader's own spec.
//
//   - An hcl block with a graph, a problem and an algorithm is a whole spec. It is saved under the name
//     that the page's next command uses, and run.
//   - A block of plots and checks adds to the page's spec. Any other is completed to a small spec.
//   - Each line of an sh block is run. It must succeed, unless it ends in "# exits N".
//   - Each line of a text block must be in the output of the command before it.
func follow(p *project, page string) {
	r, text := &reader{project: p, home: p.dir, page: page, specName: "sweep.hcl"}, p.manual(page)
	r.check(os.CopyFS(r.dir, os.DirFS(filepath.Join("testdata", "docs"))))
	r.check(os.CopyFS(r.path("specs"), os.DirFS(filepath.Join(testenv.Root(r.t), "specs"))))
	for _, at := range fenceOrHeading.FindAllStringSubmatchIndex(text, -1) {
		if at[6] < 0 {
			r.t.Logf("%s:%d", page, 1+strings.Count(text[:at[0]], "\n"))
			r.block(text[at[2]:at[3]], text[at[4]:at[5]], text[at[1]:])
		} else if arrive := arrivals[text[at[6]:at[7]]]; arrive != nil {
			arrive(r)
		}
	}
}

func (r *reader) block(language, body, restOfPage string) {
	switch {
	case language == "hcl":
		r.spec(body, restOfPage)
	case language == "sh":
		for line := range strings.Lines(strings.ReplaceAll(body, "\\\n", "")) {
			r.command(strings.TrimSpace(line))
		}
	case language == "text":
		for line := range strings.Lines(body) {
			if line = strings.TrimSpace(line); r.output != "" && !strings.Contains(r.output, line) {
				r.t.Errorf("the page shows %q, but the output was:\n%s", line, r.output)
			}
		}
	case r.page == pluginsPage && language == "python":
		r.pythonModel(body)
	case r.page == pluginsPage && language == "go": // testGoBlocks makes one plugin of them
	case r.page == "docs/tables.md" && (language == "python" || language == "sql"): // results/tables checks their answers
	default:
		r.t.Errorf("no test runs this %q block", language)
	}
}

func (r *reader) spec(body, restOfPage string) {
	var has []string
	for _, match := range topLevel.FindAllStringSubmatch(body, -1) {
		has = append(has, match[1])
	}
	only := func(names ...string) bool {
		return !slices.ContainsFunc(has, func(name string) bool { return !slices.Contains(names, name) })
	}
	name := "fragment.hcl"
	switch {
	case slices.Contains(has, "graph") && slices.Contains(has, "problem") && slices.Contains(has, "algorithm"):
		if match := namedSpec.FindStringSubmatch(restOfPage); match != nil {
			r.specName = match[1]
		}
		name = r.specName
		r.write(name, body)
		r.run("fmt", "--check", name)
	case only("plot", "check"):
		name, body = r.specName, r.read(r.specName)+body
	case only("data", "hold_out", "transform", "partition"):
		body = complete("problem \"logistic\" {\n"+body+"}\n", []string{"problem"})
	default:
		body = complete(body, has)
	}
	r.write(name, body)
	if !strings.Contains(restOfPage, "optsweep run "+name) {
		r.run("run", name, "--out", "out/block")
	}
}

// complete adds to a fragment the parts of a spec that it lacks.
func complete(fragment string, has []string) string {
	for _, part := range []string{
		`seeds = 4`,
		`graph "sequential" { steps = 50 }`,
		`problem "quadratic" { eigenvalues = [0.1, 1] }`,
		`algorithm "local_sgd" { step_size = 0.1 }`,
	} {
		if !slices.Contains(has, topLevel.FindString(part)) {
			fragment += part + "\n"
		}
	}
	return fragment
}

func (r *reader) command(line string) {
	if r.output = ""; slices.ContainsFunc(notRun, func(start string) bool { return strings.HasPrefix(line, start) }) {
		return
	}
	if r.page == "README.md" { // whose reader is in the checkout
		line = strings.Replace(line, "go run .", "optsweep", 1)
	}
	if readsResults.MatchString(line) {
		r.run("run", "sweep.hcl", "--no-report")
	}
	status := 0
	if match := exitsWith.FindStringSubmatch(line); match != nil {
		status, _ = strconv.Atoi(match[1])
	}
	r.output = r.shell(strings.ReplaceAll(line, " ~/", " ./home/")).exits(status)
}

// shell starts a command line, with optsweep on PATH.
func (p *project) shell(line string) *process {
	p.t.Helper()
	sh := *p
	sh.program, sh.env = "bash", append(slices.Clone(p.env), "BIN="+filepath.Dir(p.program))
	return sh.start("-ec", `PATH=$BIN:$PATH; `+line)
}

// Every example is planned from an empty folder. Those that download are run by tests of their own.
func TestEveryExamplePlans(t *testing.T) {
	for _, example := range specs.Examples() {
		t.Run(example.Name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.run("init", example.Name)
			if example.Summary() == "" {
				t.Error("it must open with a comment, for `optsweep init --list`")
			}
			if !example.Downloads() {
				p.run("plan", example.Name+".hcl")
			}
		})
	}
}
