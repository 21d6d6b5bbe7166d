package run

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Decision is a point that the debate left for a person.
type Decision struct {
	Number   int      `json:"number"`
	Question string   `json:"question"`
	Options  []string `json:"options"`
	// Recommended and Choice are letters. Choice is empty for a decision made in a writer's own words.
	Recommended string `json:"recommended"`
	Choice      string `json:"choice,omitempty"`
	// Answer is the chosen option, or those words.
	Answer string    `json:"answer,omitempty"`
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at,omitzero"`
}

// Made reports whether someone has decided c.
func (c Decision) Made() bool { return c.Answer != "" }

// Letter returns the letter of the option at index i.
func Letter(i int) string { return string(rune('a' + i)) }

// A Choice is a writer's answer to one decision: a letter, or else words.
type Choice struct {
	Number        int
	Letter, Words string
}

// maxOwnWords is the most bytes in a decision made in a writer's own words.
const maxOwnWords = 4000

const pickPattern = `#?(\d{1,6})[\s.:)=-]*[("'“‘*` + "`" + `]*([a-z])\b[)"'”’*` + "`" + `]*[\s.,;!]*`

var (
	pick     = regexp.MustCompile(`(?i)` + pickPattern)
	picks    = regexp.MustCompile(`(?i)^(?:` + pickPattern + `)+$`)
	ownWords = regexp.MustCompile(`^#?(\d{1,6})[.:),]? (?:[-–—:] )?(.*[\pL\pN].*)$`)
)

// ParseChoices reads what follows "decide": "2 b", several such as "1a 2b", or a number and a writer's own words.
func ParseChoices(text string) ([]Choice, error) {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	text = Normalise(text)
	if first = Normalise(first); !picks.MatchString(text) && picks.MatchString(first) {
		text = first // What is below a letter is talk, or a signature.
	}
	if !picks.MatchString(text) {
		m := ownWords.FindStringSubmatch(text)
		if m == nil {
			return nil, &Refusal{Why: "That does not say which decision, and what you decide.", Cure: "After `decide`, give its number and then a letter or your own words, such as `1 b`."}
		}
		if len(m[2]) > maxOwnWords {
			return nil, &Refusal{Why: fmt.Sprintf("A decision can be at most %d bytes long.", maxOwnWords), Cure: "Say it in fewer words."}
		}
		number, _ := strconv.Atoi(m[1]) // Six digits always fit.
		return []Choice{{Number: number, Words: m[2]}}, nil
	}
	var choices []Choice
	for _, m := range pick.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(m[1])
		if slices.ContainsFunc(choices, func(c Choice) bool { return c.Number == number }) {
			return nil, &Refusal{Why: fmt.Sprintf("That picks two options for decision %d.", number), Cure: "Pick one, or say in your own words how to combine them."}
		}
		choices = append(choices, Choice{Number: number, Letter: strings.ToLower(m[2])})
	}
	return choices, nil
}

// Decide makes all of choices, or refuses and makes none. A decision can be changed until all
// are made. Of two answers the later stands, in whichever order they arrive.
func (d *Debate) Decide(choices []Choice, by string, at time.Time) error {
	next := slices.Clone(d.Decisions)
	for _, choice := range choices {
		if len(next) == 0 {
			return &Refusal{Why: "This debate left nothing to decide."}
		}
		if choice.Number < 1 || choice.Number > len(next) {
			return &Refusal{Why: fmt.Sprintf("There is no decision %d: the last is %d.", choice.Number, len(next))}
		}
		c, answer := &next[choice.Number-1], choice.Words
		if choice.Letter != "" {
			i := int(choice.Letter[0] - 'a')
			if i >= len(c.Options) {
				return &Refusal{
					Why:  fmt.Sprintf("Decision %d has no option %s.", c.Number, choice.Letter),
					Cure: fmt.Sprintf("Pick a letter from a to %s, or answer in your own words.", Letter(len(c.Options)-1)),
				}
			}
			answer = c.Options[i]
		}
		switch {
		case answer == c.Answer || at.Before(c.At):
		case d.Settled():
			return &Refusal{Why: "Every decision is made, so none can be changed.", Cure: "To reopen the question, change the idea and debate it again."}
		default:
			c.Choice, c.Answer, c.By, c.At = choice.Letter, answer, by, at
		}
	}
	d.Decisions = next
	return nil
}
