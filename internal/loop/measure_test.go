package loop_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
)

func TestNoTreeIsMeasuredTwice(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	measured := map[string]int{}
	counter := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		measured[r.URL.Path]++
	}))
	defer counter.Close()
	w := newWorld(t, "network: [127.0.0.1]\ngates:\n  count: curl -f --noproxy '' "+counter.URL+"/$(git write-tree)", nil, cast{
		"lead":         inTurn(plans(greeting("en", obj{"paths": []string{"en.txt", "tests"}}), greeting("fr")), plans()),
		"builder en":   inTurn(runs("echo 'hello!' >en.txt; echo true >tests/warm.sh"), runs("echo : >tests/warm.sh")),
		"critic en":    inTurn(objects(finding("tests/warm.sh", "true")), passes),
		"critic whole": inTurn(does(act{Shell: "exit 1"}), passes),
	})
	counted := func(line, want string) {
		w.moveMachine()
		w.loop.Operator.Private = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
		w.do(line, want)
	}
	counted("start", "waiting continue: en=landed fr=landed")
	counted("continue", "won:")
	// The head, two tries at en, either without its test, fr, and fr with one try or both.
	if len(measured) < 6 {
		t.Errorf("only these were measured: %v", measured)
	}
	for tree, times := range measured {
		if times > 1 {
			t.Errorf("%s was measured %d times", tree, times)
		}
	}
}
