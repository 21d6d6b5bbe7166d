package debate

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"gauntlet/internal/run"
)

// How many similar issues the agents are shown, and how many words of each.
const (
	mostSimilar  = 5
	similarWords = 80
)

// mostLike returns the few of all that are most like idea, by the cosine of their TF-IDF vectors.
// GitHub's search wants every word to match, and so finds only what is worded the same.
func mostLike(idea run.Idea, all []run.Similar) []run.Similar {
	wanted := terms(idea["title"], strings.Join([]string{idea["description"], idea["intent"], idea["purpose"], idea["capabilities"]}, " "))
	documents, holding := make([]map[string]float64, len(all)), map[string]float64{}
	for i, s := range all {
		documents[i] = terms(s.Title, s.Text)
		for term := range documents[i] {
			holding[term]++
		}
	}
	weigh := func(term string, count float64) float64 {
		return math.Log1p(count) * math.Log1p(float64(len(all))/holding[term])
	}
	found, scores := []run.Similar{}, map[int]float64{}
	for i, s := range all {
		var shared, length float64
		for term, count := range documents[i] {
			weight := weigh(term, count)
			shared += weight * weigh(term, wanted[term])
			length += weight * weight
		}
		if shared > 0 {
			s.Text = brief(s.Text, similarWords)
			found, scores[s.Number] = append(found, s), shared/math.Sqrt(length)
		}
	}
	slices.SortStableFunc(found, func(a, b run.Similar) int { return cmp.Compare(scores[b.Number], scores[a.Number]) })
	return found[:min(len(found), mostSimilar)]
}

// filler is the words that say nothing of a subject, in a repository too small for their frequency to show it.
var filler = strings.Fields("add all and any are but can for from had has have into its not one our that the their them then they this was what when which who will with would you")

// terms counts the words of a text, in which those of the title count three times.
func terms(title, body string) map[string]float64 {
	counts := map[string]float64{}
	text := strings.ToLower(strings.Repeat(title+" ", 3) + cut(body, 1000))
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > 2 && !slices.Contains(filler, word) && fieldNames[word] == "" {
			counts[strings.TrimSuffix(word, "s")]++
		}
	}
	return counts
}
