package sample

import (
	"encoding/json"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

func shell(t *testing.T, files map[string]string, command, stdin string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(stdin)
	if err := Write(cmd.Dir, files); err != nil {
		t.Fatal(err)
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestTheFaultsGetPastTheSamplesOwnTests(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]map[string]string{"base": Base(), "head": Head()} {
		if out, err := shell(t, files, "node build.js && node --test", ""); err != nil {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

func TestTheBuildersTestCatchesTheTypo(t *testing.T) {
	t.Parallel()
	files, fix := Head(), story()[cue(run.Builder, 1, RoutePiece)].Files
	files["test/links.test.js"] = fix["test/links.test.js"]
	if _, err := shell(t, files, "node --test", ""); err == nil {
		t.Error("it passes with the typo")
	}
	maps.Copy(files, fix)
	if out, err := shell(t, files, "node --test", ""); err != nil {
		t.Errorf("it fails with the fix: %s", out)
	}
}

func TestTheStoryFitsTheFiles(t *testing.T) {
	head := Head()
	for name, s := range story() {
		for path, text := range s.Files {
			if text == head[path] {
				t.Errorf("%s leaves %s as it was", name, path)
			}
		}
		critique, _ := s.Answer.(agent.Critique)
		for _, f := range critique.Findings {
			if f.Path != "" && !strings.Contains(strings.Split(head[f.Path], "\n")[f.Line-1], f.Quote) {
				t.Errorf("%s misquotes %s:%d", name, f.Path, f.Line)
			}
		}
	}
}

func TestTheCommandAnswersUnderTheIDsItIsGiven(t *testing.T) {
	t.Parallel()
	cfg, err := config.Parse([]byte(CommandBase()[config.Path]))
	if err != nil {
		t.Fatal(err)
	}
	out, err := shell(t, nil, cfg.Agent("critic").Command, `{"role":"critic","round":2,"piece":"","criteria":[{"id":"f-1","text":"old"}]}`)
	var got agent.Critique
	if err != nil || json.Unmarshal([]byte(out), &got) != nil || len(got.Criteria) != 1 || got.Criteria[0].ID != "f-1" || got.Criteria[0].Status != run.Pass {
		t.Errorf("got %s, %v", out, err)
	}
}
