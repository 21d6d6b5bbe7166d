package config

import "regexp"

var notComment = regexp.MustCompile(`(?m)^\s*[^\s#]`)

// ParsePartial is Parse for work that builds nothing: the file may lack a build, or be empty.
func ParsePartial(data []byte) (Config, error) {
	c := defaults()
	if !notComment.MatchString(Text(data)) {
		return c, nil
	}
	root, err := document(data)
	if err != nil {
		return Config{}, err
	}
	c.Build = "true"
	if found := c.shape().read(value{Node: root}); len(found) > 0 {
		return Config{}, found
	}
	return c, nil
}
