package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

func mustShape[T any](t testing.TB) *shape {
	t.Helper()
	s, err := shapeOf[T]()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnswersAreReadAsAgentsWriteThem(t *testing.T) {
	t.Parallel()
	want := Critique{Verdict: "fail", Criteria: []Assessment{{ID: "c1", Status: "fail"}}}
	const plain = `{"verdict": "fail", "criteria": [{"id": "c1", "status": "fail"}]}`
	for _, text := range []string{
		plain, "\uFEFF " + plain + "\r\n", "```json\n" + plain + "\n```",
		`{"verdict": "fail", "gap": null, "findings": null, "criteria": [{"id": "c1", "status": "fail", "evidence": null}]}`,
		`{"verdict": "fail", "Verdict": "pass", "GAP": 1, "criteria": [{"id": "c1", "status": "fail", "mood": {}}]}`,
	} {
		var got Critique
		if err := mustShape[Critique](t).decode(text, &got); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestAMisshapenAnswerIsToldWhere(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`null`:                     "want object",
		`{"verdict": null}`:        "missing property 'verdict'",
		`{"verdict": "pass"} more`: "not one JSON object",
		`{"verdict": "pass", "criteria": [{"id": "c1", "status": "ok"}]}`: "/criteria/0/status",
		`{"verdict": "pass", "findings": [null]}`:                         "/findings/0",
	} {
		if err := mustShape[Critique](t).decode(text, new(Critique)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestStrictSchemasKeepOpenAIsRules(t *testing.T) {
	t.Parallel()
	var check func(schema gjson.Result)
	check = func(schema gjson.Result) {
		below := append(schema.Get("anyOf").Array(), schema.Get("items").Array()...)
		switch kind := schema.Get("type").String(); {
		case kind == "" && len(below) == 0:
			t.Errorf("no type in %s", schema.Raw)
		case kind == "object":
			below = schema.Get("properties.@values").Array()
			if schema.Get("required").Raw != schema.Get("properties.@keys").Raw || schema.Get("additionalProperties").Raw != "false" {
				t.Errorf("not closed: %s", schema.Raw)
			}
		}
		for _, member := range below {
			check(member)
		}
	}
	for _, s := range []*shape{mustShape[Plan](t), mustShape[Work](t), mustShape[Critique](t), mustShape[Preference](t)} {
		check(gjson.ParseBytes(s.strict))
	}
}

func TestEventsDoNotDependOnHowOutputIsCut(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.String(), 1, 5).Draw(t, "events")
		var output strings.Builder
		for _, text := range want {
			_ = json.NewEncoder(&output).Encode(text)
		}
		var got []string
		events := newEvents(func(event gjson.Result) { got = append(got, event.String()) })
		for chunk := range slices.Chunk([]byte(output.String()), rapid.IntRange(1, 40).Draw(t, "chunk")) {
			_, _ = events.Write(chunk)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add(`{"verdict": "pass", "findings": [{"priority": "polish", "basis": "ban", "text": "", "line": 1, "box": [1]}]}`)
	f.Add("```{\"VERDICT\": \"x\"}```")
	s := mustShape[Critique](f)
	f.Fuzz(func(t *testing.T, text string) {
		var c Critique
		if s.decode(text, &c) == nil && c.Verdict != "pass" && c.Verdict != "fail" && c.Verdict != "unverified" {
			t.Errorf("accepted the verdict %q", c.Verdict)
		}
	})
}
