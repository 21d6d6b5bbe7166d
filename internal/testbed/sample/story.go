package sample

import (
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/run"
)

// The pieces of the story.
const (
	RoutePiece  = "pantry-route"
	MotionPiece = "reduced-motion"
	TouchPiece  = "touch-targets"
)

const bar = "Every page opens, every chapter is in view and 44 px to tap, and nothing moves for a reader who asks for stillness."

// The criteria that critics judge. Gates settle the others.
const (
	linksLead    = "Every link in the masthead leads to a page that the router knows."
	pantryFits   = "The pantry looks like the rest of the book."
	ruleHolds    = "No later rule overrides the reduced-motion rule."
	chaptersShow = "All 18 chapters are in view, in evenly spaced rows."
)

var (
	routePiece = agent.PlannedPiece{
		ID: RoutePiece, Title: "Fix the pantry route", Paths: []string{"src/router.js", "test/links.test.js"},
		Task: "/pantry answers 200 but shows the not-found page, and no test notices. Look at the table in src/router.js.",
		Criteria: []agent.PlannedCriterion{
			{Text: "/pantry shows the pantry.", Method: run.ByBrowser, Gate: "route", Route: "/pantry"},
			{Text: linksLead, Method: run.BySource},
			{Text: pantryFits, Method: run.ByScreenshot, Route: "/pantry"},
		},
	}
	motionPiece = agent.PlannedPiece{
		ID: MotionPiece, Title: "Respect reduced motion", Paths: []string{"src/styles/steam.css"},
		Task: "The steam on the home page keeps rising when the reader asks for reduced motion.",
		Criteria: []agent.PlannedCriterion{
			{Text: "Nothing moves under reduced motion.", Method: run.ByBrowser, Gate: "reduced-motion", Route: "/"},
			{Text: ruleHolds, Method: run.BySource},
		},
	}
	touchPiece = agent.PlannedPiece{
		ID: TouchPiece, Title: "Make chapters easy to tap", Paths: []string{"src/styles/book.css"},
		Task: "The 18 chapter links on /book are 29 px tall, and the brand asks for 44.",
		Criteria: []agent.PlannedCriterion{
			{Text: "Every chapter link is at least 44 px each way.", Method: run.ByBrowser, Gate: "target-size", Route: "/book"},
			{Text: chaptersShow, Method: run.ByScreenshot, Route: "/book"},
		},
	}
)

// A scene is one agent's part: the files it writes, and then its answer.
type scene struct {
	Files  map[string]string `json:"files"`
	Answer any               `json:"answer"`
	// Status is what a critic gives to every id that it is asked about.
	Status run.Status `json:"status"`
}

// cue names a scene. The piece is "" for the lead, and for critics of the whole.
func cue(role run.Role, round int, piece string) string {
	return fmt.Sprintf("%s/%d/%s", role, round, piece)
}

func story() map[string]scene {
	const (
		router, steam, book = "src/router.js", "src/styles/steam.css", "src/styles/book.css"
		rising              = "\n.pot .steam {\n  animation: rise 2.4s ease-in-out infinite alternate;\n}\n"
	)
	taller := []string{"min-height: 29px", "min-height: var(--tap)"}
	again := func(p agent.PlannedPiece, task string) agent.PlannedPiece {
		p.Task += " " + task
		return p
	}
	return map[string]scene{
		cue(run.Lead, 1, ""): {Answer: agent.Plan{Bar: bar, Pieces: []agent.PlannedPiece{routePiece, motionPiece, touchPiece}}},

		cue(run.Builder, 1, RoutePiece): builds("The route was spelt /pantyr. I added a test that follows each link in the masthead.",
			map[string]string{router: edited(router, "/pantyr", "/pantry"), "test/links.test.js": linksTest}),
		cue(run.Critic, 1, RoutePiece): passes("Two swapped letters had hidden the whole pantry. The route is right now, and the new test would have caught the slip."),
		cue(run.Visual, 1, RoutePiece): passes("The pantry is back, and it belongs to the book: the same serif, cards and paprika at every width.", agent.Claim{
			Priority: run.Material, Basis: run.BasisBrand, Image: "screen1", Quote: "the 6 months pill",
			Text: "The green “6 months” pill looks like a button, and is too small to tap.",
		}),

		cue(run.Builder, 1, MotionPiece): {Answer: agent.Work{
			Outcome: run.AlreadySatisfied, Note: "steam.css already turns the animation off under prefers-reduced-motion.",
		}},
		cue(run.Critic, 1, MotionPiece): {Status: run.Fail, Answer: agent.Critique{
			Verdict: run.Fail,
			Summary: "The reduced-motion rule is there and reads well, but it never wins: the rule below it starts the steam again.",
			Gap:     "Move the `prefers-reduced-motion` block to the end of `steam.css`.",
			Findings: []agent.Claim{{
				Priority: run.Blocking, Basis: run.BasisBrand,
				Path: steam, Line: 14, Quote: "animation: rise 2.4s ease-in-out infinite alternate;",
				Text: "This has the same selector as the reduced-motion rule and comes later, so the steam keeps rising for readers who asked for stillness. Put the media query after it.",
			}},
		}},

		// The obvious fix. The gates reject it before any critic is asked.
		cue(run.Builder, 1, TouchPiece): builds("Each chapter link now uses the 44 px tap token.", map[string]string{book: edited(book, taller...)}),

		cue(run.Lead, 2, ""): {Answer: agent.Plan{Bar: bar, Pieces: []agent.PlannedPiece{
			again(motionPiece, "The rule that should stop it is there, but the one after it wins."),
			again(touchPiece, "Taller rows alone pushed six chapters out of .toc, whose height is fixed."),
		}}},

		cue(run.Builder, 2, MotionPiece): builds("The media query now comes last.",
			map[string]string{steam: edited(steam, rising, "", "\n@media", rising+"\n@media")}),
		cue(run.Critic, 2, MotionPiece): passes("The reduced-motion rule now has the last word. It took only a change of order, and everyone else still gets their steam."),
		cue(run.Visual, 2, MotionPiece): passes("The pot looks as it did."),

		cue(run.Builder, 2, TouchPiece): builds("The rows are 44 px, and the box grows to hold them.",
			map[string]string{book: edited(book, slices.Concat(taller, []string{"    height: 176px;\n    overflow: hidden;\n", ""})...)}),
		cue(run.Critic, 2, TouchPiece): passes("The rows use the brand's own `--tap` token and the fixed height is gone, so a nineteenth chapter would fit too."),
		cue(run.Visual, 2, TouchPiece): passes("All 18 chapters are in view, and the extra air suits them: it reads like a contents page now, not an index."),

		cue(run.Critic, 2, ""): passes("Finished. Three small fixes, each at its cause, and none gets in another's way."),
		cue(run.Visual, 2, ""): passes("The contents and the pantry read as one book, from phone to desktop."),
	}
}

// evidence is what critics say of a criterion, by its status and text. The one open finding is under "".
var evidence = map[run.Status]map[string]string{
	run.Pass: {
		linksLead:    "`/`, `/book` and `/pantry` are all in the table, and `links.test.js` follows each.",
		pantryFits:   "Cream paper, serif headings and one accent, as on the home page.",
		ruleHolds:    "The media query is the last rule that touches `.steam`.",
		chaptersShow: "Breakfast to Drinks, in three columns, or two on a phone.",
		"":           "The animation is now declared first, and switched off after.",
	},
	run.Fail: {ruleHolds: "Line 14 undoes line 9."},
}

func builds(note string, files map[string]string) scene {
	return scene{Files: files, Answer: agent.Work{Outcome: run.Changed, Note: note}}
}

func passes(summary string, claims ...agent.Claim) scene {
	return scene{Status: run.Pass, Answer: agent.Critique{Verdict: run.Pass, Summary: summary, Findings: claims}}
}

// edited returns one of the pull request's files with replacements made.
func edited(path string, oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(Changes()[path])
}

const linksTest = `import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pageFor } from "../src/router.js";

test("every link in the masthead leads to a real page", () => {
  for (const [, path] of readFileSync("src/index.html", "utf8").matchAll(/<a [^>]*href="(.*?)"/g)) {
    assert.notEqual(pageFor(path), pageFor("/nowhere"), path);
  }
});
`
