package main

import (
	"io/fs"
	"os/exec"
	"path"
	"strings"
	"testing"
)

func TestSourceHasAllThatPluginsNeedAndNoTests(t *testing.T) {
	const files = `{{if and .Module .Module.Main}}{{$p := .ImportPath}}` +
		`{{range .GoFiles}}{{$p}}/{{.}} {{end}}{{range .IgnoredGoFiles}}{{$p}}/{{.}} {{end}}` +
		`{{range .SFiles}}{{$p}}/{{.}} {{end}}{{range .IgnoredOtherFiles}}{{$p}}/{{.}} {{end}}` +
		`{{range .EmbedFiles}}{{$p}}/{{.}} {{end}}{{end}}`
	listed, err := exec.Command("go", "list", "-deps", "-f", files, "./plugins/all", "./sdk/sdktest").Output()
	if err != nil || len(listed) == 0 {
		t.Fatalf("listing the files: %v", err)
	}
	for name := range strings.FieldsSeq(string(listed)) {
		name = strings.TrimPrefix(name, "github.com/optsweep/optsweep/")
		if _, err := fs.Stat(source, name); err != nil && !strings.HasSuffix(name, "_test.go") {
			t.Errorf("no pattern in source.go embeds %s: add one", name)
		}
	}
	err = fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, "_test.go") && path.Dir(path.Dir(name)) != "templates" {
			t.Errorf("source.go embeds the test %s", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
