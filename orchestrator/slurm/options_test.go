package slurm

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/optsweep/optsweep/internal/hclx"
)

func TestTimesAreReadAsSlurmReadsThem(t *testing.T) {
	for text, want := range map[string]string{
		"90": "1h30m0s", "1:30": "1m30s", "2:03:04": "2h3m4s", "1-2": "26h0m0s", "1-2:03": "26h3m0s", "1-2:03:04": "26h3m4s",
		"1.5h": "1h30m0s", "UNLIMITED": "0s", "1:2:3:4": "0s", "": "0s",
	} {
		if got := parseTime(text).String(); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func read(t *testing.T, body string) (Options, error) {
	file, err := hclx.Parse("slurm.hcl", []byte(body+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	options, diags := ReadOptions(file.Body, hclx.Context())
	return options, file.Error(diags)
}

func TestTheBlockBecomesArguments(t *testing.T) {
	options, err := read(t, `partition = "a b"
time = "61s"
memory = "8G"
cpus = 4
options = ["--comment=$(x); y", "--mem-per-gpu=1G", "--exclusive"]`)
	want := []string{
		"--comment=$(x); y", "--mem-per-gpu=1G", "--exclusive", "--nodes=1", "--ntasks=1", "--cpus-per-task=4", "--partition=a b", "--time=2", "--mem=8G",
	}
	if got := options.arguments(options.CPUs); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAWrongBlockIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		`cpu = 4`:                     `"cpus"`,
		`cpus = 1.5`:                  "a whole number",
		`time = "soon"`:               "a duration",
		`time = "-5m"`:                "a duration",
		`memory = "lots"`:             "a size",
		`options = "--qos=high"`:      "a list",
		`options = ["other.sh"]`:      "long options",
		`options = ["--wrap=reboot"]`: "optsweep controls",
		`options = ["--arr=1-5"]`:     "optsweep controls",
	} {
		if _, err := read(t, body); !strings.Contains(strings.Join(strings.Fields(fmt.Sprint(err)), " "), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

func TestTaskCount(t *testing.T) {
	for _, c := range []struct {
		options Options
		seconds float64
		want    int
	}{
		{Options{CPUs: 4}, 1, 1},
		{Options{CPUs: 4}, 1200, 10},
		{Options{CPUs: 4, MaxTasks: 20}, 1200, 20},
		{Options{CPUs: 1}, 1e6, usualTasks},
		{Options{CPUs: 1, Time: time.Hour}, 1e6, 834},
		{Options{CPUs: 1, Time: time.Minute}, 1e6, 1001},
	} {
		if got := c.options.taskCount(c.seconds, 1001); got != c.want {
			t.Errorf("%+v with %g s: %d tasks, want %d", c.options, c.seconds, got, c.want)
		}
	}
}
