package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// shape lists every key of the file.
func (c *Config) shape() shape {
	return object(
		field{"dir", folder(&c.Dir), "The folder where commands run, for a monorepo. Every other path is still from the repository root."},
		field{"env", named(maxEntries, "CI: true", verbatim, c.addEnv), "Variables for every command. They are not secret."},
		field{"setup", text(&c.Setup), "Installs dependencies. The only step with internet access."},
		field{"services", list(&c.Services, maxServices, (*Service).shape), "Programs started in each sandbox that builds, tests or serves."},
		field{"build", text(&c.Build), "Builds the project. It must pass before a round starts. Use true if there is nothing to build."},
		field{"gates", named(maxGates, "tests: npm test", (*Gate).shape, c.addGate), "Commands that no piece may make worse, by name."},
		field{"brief", c.Brief.shape(), "The files that say what finished means. At least one must have something in it."},
		field{"web", web(&c.Web), "How to serve the app and which screens to measure. Leave it out if there is no UI."},
		field{"rounds", number(&c.Rounds, 1, 5), "The most rounds in a run."},
		field{"pieces", number(&c.Pieces, 1, 10), "The most pieces in a round."},
		field{"repairs", number(&c.Repairs, 0, 1), "How often a rejected piece is rebuilt within a round."},
		field{"budget", c.Budget.shape(), "What one round may spend."},
		field{"land", oneOf(&c.Land, string(LandAuto), string(LandAsk)), "auto pushes accepted work; ask holds it until someone says land."},
		field{"protect", list(&c.Protect, maxEntries, protectGlob), `More globs that builders may not change. "!glob" lifts a default.`},
		field{"network", list(&c.Network, maxEntries, host), "Public hosts that builders, gates and pages may reach."},
		field{"forks", boolean(&c.Forks), "Whether a writer may start a run on a pull request from a fork. Read from the base branch."},
		field{"agents", agents(c.Agents), "Which program plays each role."},
	).with("required", []string{"build", "brief"}).then(func() error {
		if c.Build == "" {
			return errors.New(`there is no build command; add one, such as "build: npm run build", or "build: true" if there is nothing to build`)
		}
		return nil
	})
}

var variablePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (c *Config) addEnv(name, value string) error {
	if !variablePattern.MatchString(name) {
		return fmt.Errorf("%.60q cannot name a variable; use letters, digits and _", name)
	}
	if c.Env == nil {
		c.Env = map[string]string{}
	}
	c.Env[name] = value
	return nil
}

func (s *Service) shape() shape {
	return object(
		field{"start", text(&s.Start), "Starts the service."},
		field{"port", port(&s.Port), "The port it listens on once it is ready."},
	).with("required", []string{"start", "port"}).then(func() error {
		if s.Start == "" || s.Port == 0 {
			return errors.New("a service needs start and port, such as {start: ./scripts/db.sh, port: 5432}")
		}
		return nil
	})
}

func (g *Gate) shape() shape {
	return object(
		field{"run", text(&g.Run), "The command. Without min or max, it passes on exit 0."},
		field{"min", bound(&g.Min), "The least that the last number printed may be."},
		field{"max", bound(&g.Max), "The most that the last number printed may be."},
		field{"advisory", boolean(&g.Advisory), "Report this gate, but never let it block."},
	).with("required", []string{"run"}).filled("a limit is blank; give it a number, or remove it", "min", "max").orJust(text(&g.Run)).then(func() error {
		switch {
		case g.Run == "":
			return errors.New(`there is no command; write one, such as "npm test" or {run: ./size.sh, max: 250000}`)
		case g.Min != nil && g.Max != nil && *g.Min > *g.Max:
			return errors.New("min is above max, so nothing could pass; swap them or remove one")
		}
		return nil
	})
}

var (
	gatePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN _.:/+-]*$`)
	ownGates    = []string{"setup", "build", "route", "errors", "target-size", "contrast", "clipping", "overflow", "reduced-motion", "focus", "names"}
)

func (c *Config) addGate(name string, g Gate) error {
	switch {
	case !gatePattern.MatchString(name) || utf8.RuneCountInString(name) > 64:
		return fmt.Errorf("%.70q cannot name a gate; use up to 64 letters, digits, spaces and _ . : / + -", name)
	case slices.Contains(ownGates, strings.ToLower(name)):
		return fmt.Errorf("%q is the name of one of Gauntlet's own gates; use another, such as %s-check", name, name)
	case slices.ContainsFunc(c.Gates, func(other Gate) bool { return strings.EqualFold(other.Name, name) }):
		return fmt.Errorf("two gates are named %q; rename one", name)
	}
	g.Name = name
	c.Gates = append(c.Gates, g)
	return nil
}

func (b *Brief) shape() shape {
	globs := func(into *[]string) shape { return list(into, maxEntries, briefGlob) }
	return object(
		field{"brand", globs(&b.Brand), "Brand guides and design tokens. They outrank general design rules."},
		field{"standards", globs(&b.Standards), "Standards for code and writing. They rank with brand."},
		field{"bans", globs(&b.Bans), "What must never appear."},
		field{"non_goals", globs(&b.NonGoals), "What is deliberately out of scope."},
		field{"references", globs(&b.References), "Pictures to compare the result with: PNG, JPEG, GIF or WebP."},
	)
}

func (b *Budget) shape() shape {
	return object(
		field{"tokens", number(&b.Tokens, 1, 1_000_000_000), "Model tokens. Cached reads count a tenth."},
		field{"minutes", number(&b.Minutes, 0.001, 1440), "Minutes by the clock."},
	)
}
