build: "true"
gates:
  tests: test -f greeting.txt
brief:
  brand: [brand.md]
rounds: 2
repairs: 0
agents:
  default: {harness: command, command: sh agent.sh}
