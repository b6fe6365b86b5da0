// Package fakeplugin turns a test binary into a plugin that speaks the protocol without the SDK, and
// so can break it.
package fakeplugin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/optsweep/optsweep/internal/wire"
)

// Args returns the arguments that make the test binary serve a catalogue.
func Args(catalog *wire.Catalog) []string {
	return []string{os.Args[0], protojson.Format(catalog)}
}

// Main serves and exits if a host started this process. Call it first in TestMain.
func Main() {
	if os.Getenv(wire.Handshake.MagicCookieKey) == "" {
		return
	}
	s := &server{catalog: new(wire.Catalog), stdout: os.Stdout}
	if err := protojson.Unmarshal([]byte(os.Args[1]), s.catalog); err != nil {
		panic(err)
	}
	if code := os.Getenv("FAKE_CODE"); code != "" {
		s.catalog.Code = code
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: wire.Handshake, Plugins: wire.Plugins(s), GRPCServer: plugin.DefaultGRPCServer, Logger: hclog.NewNullLogger(),
	})
	os.Exit(0)
}

// Params make the run with one seed misbehave.
type Params struct {
	Fault string
	Seed  int64
}

func (p Params) String() string {
	text, _ := json.Marshal(p)
	return string(text)
}

type server struct {
	wire.UnimplementedPluginServer
	catalog *wire.Catalog
	// stdout is the real one, which go-plugin hides.
	stdout *os.File
}

func (s *server) Describe(context.Context, *wire.DescribeRequest) (*wire.Catalog, error) {
	return s.catalog, nil
}

// Run gives each run four records: its seed, and zeros. Its error names the oracle's socket.
func (s *server) Run(batch *wire.Batch, stream grpc.ServerStreamingServer[wire.RunEvent]) error {
	var number int64
	for _, setting := range batch.Settings {
		var params Params
		if err := json.Unmarshal([]byte(setting.Params), &params); err != nil {
			return err
		}
		for _, seed := range setting.Seeds {
			event := &wire.RunEvent{Runs: []*wire.RunResult{{
				Run: number, Status: wire.RunResult_OK, Error: batch.OracleSocket,
				Records: wire.AppendFloats(nil, float64(seed), 0, 0, 0),
			}}}
			if number++; seed == params.Seed {
				if err := s.misbehave(params.Fault, event); err != nil {
					return err
				}
			}
			if err := stream.Send(event); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *server) misbehave(fault string, event *wire.RunEvent) error {
	switch fault {
	case "panic":
		panic("the fake gives up")
	case "kill":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	case "stop":
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		select {}
	case "orphan":
		child := exec.Command("sleep", "600")
		child.Stdout = s.stdout
		if err := child.Start(); err != nil {
			return err
		}
		fmt.Fprintln(s.stdout, "child", child.Process.Pid)
		os.Exit(7)
	case "error":
		return fmt.Errorf("the fake refuses")
	case "short":
		event.Runs[0].Records = []byte("rubbish")
	case "silent":
		event.Runs = nil
	case "noisy":
		noise := `{"@level":5}` + "\n\xff\x1b[2J\n" + strings.Repeat("x", 1<<18)
		fmt.Fprint(s.stdout, noise)
		fmt.Fprint(os.Stderr, noise)
	}
	return nil
}
