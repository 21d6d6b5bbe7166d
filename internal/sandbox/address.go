package sandbox

import (
	"net/netip"
	"slices"
	"strings"
)

// special lists the ranges that are not the public internet, besides those that netip knows.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),        // this network
	netip.MustParsePrefix("100.64.0.0/10"),    // carriers and private overlays
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent, which GitHub's runners can reach
	netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
	netip.MustParsePrefix("192.0.2.0/24"),     // documentation
	netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
	netip.MustParsePrefix("198.51.100.0/24"),  // documentation
	netip.MustParsePrefix("203.0.113.0/24"),   // documentation
	netip.MustParsePrefix("240.0.0.0/4"),      // reserved
	netip.MustParsePrefix("2001::/23"),        // protocol assignments, Teredo among them
	netip.MustParsePrefix("2001:db8::/32"),    // documentation
	netip.MustParsePrefix("2002::/16"),        // 6to4, which wraps any IPv4 address
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// reachable reports whether addr is public, or one of the private addresses allowed.
func reachable(addr netip.Addr, allowed []netip.Prefix) bool {
	addr = addr.WithZone("").Unmap()
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	holds := func(prefix netip.Prefix) bool { return prefix.Contains(addr) }
	public := addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || holds(globalIPv6)) && !slices.ContainsFunc(special, holds)
	return public || slices.ContainsFunc(allowed, holds)
}

func (n Network) allows(host string) bool {
	canonical := func(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }
	host = canonical(host)
	return host != "" && (n.Public || slices.ContainsFunc(n.Hosts, func(listed string) bool {
		if parent, ok := strings.CutPrefix(canonical(listed), "*."); ok {
			return strings.HasSuffix(host, "."+parent)
		}
		return host == canonical(listed)
	}))
}
