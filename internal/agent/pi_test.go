package agent

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/model"
)

func TestPiIsNotHeldUpByACommandOrByProse(t *testing.T) {
	t.Parallel()
	crew, server := hire(t, config.Agent{Harness: "pi"}, always(model.Shell("sleep infinity"), model.Say("All done."), model.Answer(Work{Outcome: "changed"})))
	crew.patience = time.Millisecond
	work, _, err := Ask[Work](t.Context(), crew, task(run.Builder, t.TempDir()), nil)
	if err != nil || work.Outcome != "changed" {
		t.Fatalf("got %+v, %v", work, err)
	}
	if last := server.Requests()[2]; last.Retry() || !strings.Contains(fmt.Sprint(last.Results), "timed out") {
		t.Errorf("the last request says %q after %q", last.Prompt, last.Results)
	}
}

func TestPiTakesAsManyPicturesAsACallMayHave(t *testing.T) {
	t.Parallel()
	crew, server := hire(t, config.Agent{Harness: "pi"}, always(model.Answer(Preference{Winner: "a"})))
	const count = 8
	task, image := task(run.Judge, ""), pair(t)[0]
	if err := os.Truncate(image.File, mostPictureBytes/count); err != nil {
		t.Fatal(err)
	}
	task.Images = slices.Repeat([]Image{image}, count)
	if _, _, err := Ask[Preference](t.Context(), crew, task, nil); err != nil {
		t.Fatal(err)
	}
	if sent := len(server.Requests()[0].Body); sent < mostPictureBytes {
		t.Errorf("only %d bytes were sent", sent)
	}
}
