//go:build linux

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func saying(text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
}

func server(text, address string, port int) string {
	return fmt.Sprintf(`node -e 'http.createServer((_, res) => res.end("%s")).listen(%d, "%s")'`, text, port, address)
}

func TestEachSandboxReachesOnlyWhatItWasGiven(t *testing.T) {
	t.Parallel()
	host := open(t, Options{})
	outside := httptest.NewServer(saying("outside"))
	defer outside.Close()
	// Both apps have the same port, and the second listens only on IPv6.
	for name, address := range map[string]string{"first": "localhost", "second": "::1"} {
		app, err := host.Start(t.Context(), Spec{Argv: Shell(server(name, address, 3000))})
		if err != nil {
			t.Fatal(err)
		}
		defer app.Stop()
		if err := app.Await(t.Context(), 3000); err != nil {
			t.Fatal(err)
		}
		spec := Spec{
			Handlers: map[int]http.Handler{4000: saying(" handler")},
			Forwards: map[int]Dialer{3000: func(context.Context) (net.Conn, error) { return app.Dial(3000) }},
		}
		if out, _ := shell(t, host, spec, "curl -s localhost:3000 localhost:4000 "+outside.URL); out != name+" handler" {
			t.Errorf("the visitor of the %s app got %q", name, out)
		}
	}
}

func TestServicesListenBeforeTheCommandStarts(t *testing.T) {
	t.Parallel()
	host := open(t, Options{})
	repo := t.TempDir()
	spec := Spec{Repo: repo, Services: []Service{
		{Start: "trap 'echo cleanly >stopped' TERM; " + server("db", "localhost", 5432) + " & wait", Port: 5432},
		{Start: "echo noise; " + server(" daemon", "localhost", 6379) + " &", Port: 6379},
	}}
	if out, _ := shell(t, host, spec, "curl -s localhost:5432 localhost:6379"); out != "db daemon" || !exists(repo+"/stopped") {
		t.Errorf("got %q; asked to stop: %v", out, exists(repo+"/stopped"))
	}
	_, err := host.Run(t.Context(), Spec{Argv: Shell("true"), Services: []Service{{Start: "echo no data >&2; exit 4", Port: 5432}}})
	if failed, ok := errors.AsType[*ServiceError](err); !ok || failed.Reason != "exit 4" || failed.Log != "no data" {
		t.Errorf("a broken service gave %#v", err)
	}
}

func TestAwaitSaysWhyNothingListens(t *testing.T) {
	t.Parallel()
	app, err := open(t, Options{}).Start(t.Context(), Spec{Argv: Shell("exit 7")})
	if err != nil {
		t.Fatal(err)
	}
	if err := app.Await(t.Context(), 3000); err == nil || !strings.Contains(err.Error(), "exit 7") {
		t.Errorf("got %v", err)
	}
}

func TestEgressProxy(t *testing.T) {
	t.Parallel()
	plain, secure := httptest.NewServer(saying("hello")), httptest.NewTLSServer(saying("hello"))
	defer plain.Close()
	defer secure.Close()
	strict := open(t, Options{})
	lenient := open(t, Options{Private: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}})
	for name, c := range map[string]struct {
		host    *Host
		network Network
		refusal error
	}{
		"no network":                    {lenient, Network{}, errUnlisted},
		"another host":                  {lenient, Network{Hosts: []string{"example.com"}}, errUnlisted},
		"listed, resolving to loopback": {strict, Network{Hosts: []string{"localhost"}}, errPrivate},
		"public only":                   {strict, Network{Public: true}, errPrivate},
		"listed and allowed":            {lenient, Network{Hosts: []string{"LocalHost"}}, nil},
		"public and allowed":            {lenient, Network{Public: true}, nil},
	} {
		for _, url := range []string{plain.URL, secure.URL} {
			url = strings.Replace(url, "127.0.0.1", "localhost", 1)
			out, result := shell(t, c.host, Spec{Network: c.network}, `curl -sik --noproxy "" `+url)
			if c.refusal == nil && (!strings.HasSuffix(out, "hello") || result.Blocked != nil) {
				t.Errorf("%s: %s gave %q", name, url, out)
			}
			if c.refusal != nil && (!strings.Contains(out, " 403 ") || !strings.Contains(out, BlockedHeader+": "+c.refusal.Error()) ||
				!slices.Equal(result.Blocked, []string{"localhost"})) {
				t.Errorf("%s: %s gave %q, %+v", name, url, out, result)
			}
		}
	}
}

func TestOnlyPublicAddressesAreReachable(t *testing.T) {
	t.Parallel()
	for want, addresses := range map[bool]string{
		true: "1.1.1.1 172.32.0.1 2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::101:101",
		false: "127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 " +
			"224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 fe80::1%eth0 fd00:ec2::254 fec0::1 2002:7f00:1:: 64:ff9b:1::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if reachable(netip.MustParseAddr(address), nil) != want {
				t.Errorf("reachable(%s) is not %v", address, want)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		v4 := netip.AddrFrom4([4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "address")))
		for _, wrapper := range []string{"::ffff:", "64:ff9b::"} {
			if reachable(netip.MustParseAddr(wrapper+v4.String()), nil) != reachable(v4, nil) {
				t.Fatalf("%s changes the answer for %s", wrapper, v4)
			}
		}
	})
}

func TestListedHosts(t *testing.T) {
	t.Parallel()
	network := Network{Hosts: []string{"Example.com", "*.example.org"}}
	for host, want := range map[string]bool{
		"example.com": true, "EXAMPLE.COM.": true, "a.b.example.org": true,
		"a.example.com": false, "example.org": false, "notexample.org": false, "example.com.example.net": false, "": false,
	} {
		if network.allows(host) != want {
			t.Errorf("allows(%q) is not %v", host, want)
		}
	}
}
