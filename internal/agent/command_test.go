package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"gauntlet/internal/config"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/model"
	"gauntlet/internal/toolbox"
)

// hireScript returns a crew whose every role is played by a shell script.
func hireScript(t *testing.T, script string) *Crew {
	t.Helper()
	crew, _ := hire(t, config.Agent{Harness: "command", Command: script}, always(model.Say("hello")))
	return crew
}

type echo struct {
	Said any `json:"said"`
}

func TestACommandGetsTheDocumentedRequest(t *testing.T) {
	t.Parallel()
	crew := hireScript(t, `printf '{"said": %s}' "$(cat)"`)
	ask := func(task Task) string {
		got, _, err := Ask[echo](t.Context(), crew, task, nil)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(got.Said)
		return string(text)
	}
	full := task(run.Visual, "")
	full.Criteria, full.Images = []Criterion{{"c1", "Calm", run.ByScreenshot}}, pair(t)[:1]
	want := `{"role": "visual", "round": 2, "piece": "touch-targets", "prompt": "You are the visual.\n\nThe brief.\n\nThe task.",
		"schema": {"type": "object", "properties": {"said": true}, "required": ["said"]},
		"criteria": [{"id": "c1", "text": "Calm", "method": "screenshot"}],
		"images": [{"id": "a", "path": "/sandbox/call/a.png", "route": "/book", "viewport": "375x812"}]}`
	if diff := cmp.Diff(gjson.Parse(want).Value(), gjson.Parse(ask(full)).Value()); diff != "" {
		t.Error(diff)
	}
	if got := gjson.Get(ask(Task{Role: run.Lead}), "[piece,criteria,images]").Raw; got != `["",[],[]]` {
		t.Errorf("an empty task has %s", got)
	}
}

func TestOnlyBuildersWriteOrKeepAHome(t *testing.T) {
	t.Parallel()
	crew := hireScript(t, `touch made && did=wrote; touch /sandbox/call/a.png && did=$did+picture
		echo "{\"said\": \"$did$(cat ~/cache)$(head -c4 /sandbox/call/a.png | tail -c3)\"}"`)
	for _, role := range run.Roles {
		task, want := task(role, t.TempDir()), "PNG"
		task.Images, task.Box.Home = pair(t), tree(t, map[string]string{"cache": " at home "})
		if role == run.Builder || role == run.Smoother {
			want = "wrote at home PNG"
		}
		if got, _, err := Ask[echo](t.Context(), crew, task, nil); err != nil || got.Said != want {
			t.Errorf("%s: got %q, %v; want %q", role, got.Said, err, want)
		}
	}
	if left, _ := os.ReadDir(crew.opts.Scratch); len(left) > 0 {
		t.Errorf("the calls left %v", left)
	}
}

func TestARefusedAnswerGetsOneMoreCall(t *testing.T) {
	t.Parallel()
	const good = `{"outcome": "changed", "note": "fine"}`
	for name, story := range map[string]struct {
		first, second string
		calls         int
		told          string
		want          error
	}{
		"good":         {first: `echo '` + good + `'`, calls: 1},
		"misshapen":    {`echo '{"outcome": "done"}'`, `echo '` + good + `'`, 2, `{\"outcome\": \"done\"}`, nil},
		"refused":      {`echo '{"outcome": "cannot"}'`, `echo '` + good + `'`, 2, "say why", nil},
		"silent":       {`true`, `true`, 2, "there was no answer", ErrMalformed},
		"endless":      {`yes | head -c 3000000`, `echo '` + good + ` {}'`, 2, "longer than 1 MiB", ErrMalformed},
		"crashes":      {first: `echo '` + good + `'; exit 3`, calls: 1, want: ErrFailed},
		"then crashes": {`true`, `kill -9 $$`, 2, "no answer", ErrFailed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := t.TempDir()
			crew := hireScript(t, fmt.Sprintf("cat >>requests; if [ $(wc -l <requests) = 1 ]; then %s; exit; fi; %s", story.first, story.second))
			work, spend, err := Ask(t.Context(), crew, task(run.Builder, repo), func(w Work) error {
				if w.Note == "" {
					return errors.New("say why")
				}
				return nil
			})
			if !errors.Is(err, story.want) || (work.Note == "fine") != (story.want == nil) || spend.Time == 0 {
				t.Errorf("got %+v, %+v, %v; want %v", work, spend, err, story.want)
			}
			if requests := content(repo, "requests"); strings.Count(requests, "\n") != story.calls || !strings.Contains(requests, story.told) {
				t.Errorf("want %d calls, one told %q, in:\n%.2000s", story.calls, story.told, requests)
			}
		})
	}
}

func TestAProgramOutOfSightNamesTheCure(t *testing.T) {
	t.Parallel()
	crew := hireScript(t, tree(t, map[string]string{"agent": "#!/bin/sh"})+"/agent")
	if _, _, err := Ask[Critique](t.Context(), crew, task(run.Critic, ""), nil); !errors.Is(err, ErrFailed) || !strings.Contains(err.Error(), "GAUNTLET_MOUNTS") {
		t.Errorf("got %v", err)
	}
}

func TestAnAgentThatNeverFinishesIsEnded(t *testing.T) {
	t.Parallel()
	crew, task := hireScript(t, "echo thinking >&2; sleep 600"), task(run.Critic, "")
	stop := errors.New("stopped by a writer")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 200*time.Millisecond, stop)
	defer cancel()
	if _, _, err := Ask[Critique](ctx, crew, task, nil); !errors.Is(err, stop) || errors.Is(err, ErrFailed) {
		t.Errorf("stopped: %v", err)
	}
	task.Box.Timeout = 200 * time.Millisecond
	if _, _, err := Ask[Critique](t.Context(), crew, task, nil); !errors.Is(err, ErrFailed) || !strings.Contains(err.Error(), "timed out") {
		t.Errorf("timed out: %v", err)
	}
}

func TestACommandReachesModelsOnlyThroughTheMeter(t *testing.T) {
	t.Parallel()
	crew := hireScript(t, `node -e '
		const env = process.env, said = [Object.values(env).includes(["scripted", "model", "key"].join("-"))];
		const post = async (url, key, tools) => said.push((await fetch(url, {
			method: "POST", headers: {authorization: "Bearer " + key}, body: JSON.stringify({messages: [{role: "user", content: "hi"}], tools}),
		})).status);
		(async () => {
			await post(env.ANTHROPIC_BASE_URL + "/v1/messages", env.ANTHROPIC_API_KEY, [{name: "Read"}]);
			await post(env.OPENAI_BASE_URL + "/chat/completions", env.OPENAI_API_KEY, []);
			await post(env.ANTHROPIC_BASE_URL + "/v1/messages", env.ANTHROPIC_API_KEY, [{name: "Write"}]);
			console.log(JSON.stringify({said}));
		})()'`)
	for role, want := range map[run.Role]string{
		run.Builder: "[false 200 200 200]", run.Critic: "[false 200 200 400]", run.Visual: "[false 400 200 400]",
	} {
		if got, spend, err := Ask[echo](t.Context(), crew, task(role, ""), nil); err != nil || fmt.Sprint(got.Said) != want || spend.Output == 0 {
			t.Errorf("%s: got %v, %+v, %v; want %s", role, got.Said, spend, err, want)
		}
	}
}

func TestNothingStartsThatCannotWork(t *testing.T) {
	t.Parallel()
	crew, repo := hireScript(t, `touch started`), t.TempDir()
	pointer := task(run.Builder, repo)
	pointer.Images = []Image{{ID: "ref", File: tree(t, map[string]string{"r.png": "version https://git-lfs.github.com/spec/v1"}) + "/r.png"}}
	if _, _, err := Ask[Work](t.Context(), crew, pointer, nil); !strings.Contains(fmt.Sprint(err), "ref is not a PNG") {
		t.Errorf("with a pointer for a picture: %v", err)
	}
	crew.opts.Budget = meter.NewBudget(meter.Limits{Round: 100, Spent: 80})
	if _, _, err := Ask[Work](t.Context(), crew, task(run.Builder, repo), nil); !errors.Is(err, meter.ErrBudget) {
		t.Errorf("with only the critics' share left: %v", err)
	}
	if left, _ := os.ReadDir(repo); len(left) > 0 {
		t.Error("the builder started")
	}
}

func TestReadyNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		agent   config.Agent
		environ []string
		want    string
	}{
		{config.Agent{}, nil, "the critic runs on claude: ANTHROPIC_API_KEY is not set"},
		{config.Agent{Effort: "hard"}, []string{"ANTHROPIC_API_KEY=k"}, `no effort "hard": use one of low,`},
		{config.Agent{Harness: "codex"}, []string{"ANTHROPIC_API_KEY=k"}, "OPENAI_API_KEY is not set"},
		{config.Agent{Harness: "pi", Model: "claude-opus-5"}, []string{"OPENAI_API_KEY=k"}, "ANTHROPIC_API_KEY is not set"},
		{config.Agent{Harness: "pi", Model: "local/claude-like"}, []string{"ANTHROPIC_API_KEY=k"}, "OPENAI_API_KEY is not set"},
		{config.Agent{Harness: "command", Command: "./agent"}, nil, "<nil>"},
	} {
		op, _ := config.FromEnv(c.environ)
		crew := NewCrew(Options{Tools: toolbox.Open(t.TempDir()), Operator: op, Config: config.Config{Agents: map[string]config.Agent{"critic": c.agent}}})
		if err := crew.Ready(t.Context(), run.Critic); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.agent, err, c.want)
		}
	}
}
