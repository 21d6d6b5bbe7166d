package run

import "strings"

// An Idea is the text of each of its fields, by name.
type Idea map[string]string

// An IdeaField is one of the things that an idea must say.
type IdeaField struct{ Name, Question string }

// IdeaFields are the ten fields of an idea.
var IdeaFields = []IdeaField{
	{"title", "What is it called?"},
	{"description", "What is the idea, in a few sentences?"},
	{"intent", "What would be different once it is done?"},
	{"purpose", "Which problem does it solve, and how do you know that the problem is real?"},
	{"beneficiary", "Who gains, and what do they do today?"},
	{"capabilities", "What must it be able to do?"},
	{"constraints", "What limits it, such as time, money, or things that must not change?"},
	{"urgency", "Why now, and what happens if it waits?"},
	{"success_test", "What would you measure or observe to know that it worked?"},
	{"category", "What kind of work is it, such as a feature, a fix or research?"},
}

// IdeaNotes is where an Idea keeps whatever was written outside its fields.
const IdeaNotes = "notes"

// Missing names the fields that i lacks.
func (i Idea) Missing() []string {
	missing := []string{}
	for _, f := range IdeaFields {
		if i[f.Name] == "" {
			missing = append(missing, f.Name)
		}
	}
	return missing
}

// Template returns the fields that i lacks, to be filled in. Pasted as it is, it fills in none.
func (i Idea) Template() string {
	var sections []string
	for _, f := range IdeaFields {
		if i[f.Name] == "" {
			sections = append(sections, "### "+Spell(f.Name)+"\n<!-- "+f.Question+" -->\n")
		}
	}
	return strings.Join(sections, "\n")
}

// Key is the same for two ideas whose fields have the same words.
func (i Idea) Key() string {
	var words strings.Builder
	for _, f := range IdeaFields {
		words.WriteString(Normalise(i[f.Name]) + "\n")
	}
	return digest(words.String())
}

// Spell returns the name of a field or a dimension as a heading has it.
func Spell(name string) string {
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
}
