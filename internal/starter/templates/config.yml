# How Gauntlet builds, measures and judges this repository. Only build and brief are required.
[%- if ne .Dir "." %]
dir: [% yaml .Dir %] # where commands run; every path below is still from the repository root
[%- end %]
[%- with .Env %]
env:
[%- range $name, $value := . %]
  [% $name %]: [% yaml $value %]
[%- end %]
[%- end %]
[%- with .Setup %]
setup: [% yaml . %] # the only step with internet access
[%- end %]
[%- if eq .Build "true" %]
build: "true" # there is nothing to build
[%- else if .Build %]
build: [% yaml .Build %]
[%- else %]
build: # the command that builds this project, or "true" if there is nothing to build
[%- end %]

# No piece may make a gate worse. One can also hold a number to a limit: {run: ./size.sh, max: 250000}
[% if .Gates %]gates:[% else %]# gates: {tests: the command that runs your tests}[% end %]
[%- range .Gates %]
  [% .Name %]: [% if .Advisory %]{run: [% yaml .Run %], advisory: true}[% else %][% yaml .Run %][% end %]
[%- end %]

# What finished means, from the highest rank down: brand, standards, bans, non_goals. Pictures go under references.
brief:
[%- with .Brief.Brand %]
  brand: [% list . %]
[%- end %]
[%- with .Brief.Standards %]
  standards: [% list . %][% if $.Drafted %] # write this first: an empty file is no brief[% end %]
[%- end %]
[%- with .Brief.Bans %]
  bans: [% list . %]
[%- end %]
[%- with .Brief.NonGoals %]
  non_goals: [% list . %]
[%- end %]
[%- with .Brief.References %]
  references: [% list . %]
[%- end %]
[% with .Web %]
web:
[%- if .Static %]
  static: [% yaml .Static %]
[%- else %]
  start: [% yaml .Start %]
  port: [% .Port %]
[%- end %]
  routes: [[% range $i, $route := .Routes %][% if $i %], [% end %][% yaml $route.Path %][% end %]] # add every screen that matters
[%- else %]
# If there is a UI, say how to serve it, and it will be measured and looked at:
# web: {start: ./serve.sh, port: 3000, routes: [/]}
[%- end %]
[%- with .Network %]

network: [% list . %] # hosts that the build and the pages may reach
[%- end %]

# The defaults:
# rounds: 3 # at most, and a person starts each one
# budget: {tokens: 750000, minutes: 40} # for each round
# land: auto # or ask, to hold accepted work until someone says land
# agents: {default: {harness: claude}} # or codex, pi or command
