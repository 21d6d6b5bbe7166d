package run

// Status is what a gate, a criterion or a verdict came to.
type Status string

// Unverified is whatever could not be observed. It is never a pass.
const (
	Pass       Status = "pass"
	Fail       Status = "fail"
	Unverified Status = "unverified"
)

// The gates that code measures in the browser.
const (
	GateRoute         = "route"
	GateErrors        = "errors"
	GateTargetSize    = "target-size"
	GateContrast      = "contrast"
	GateClipping      = "clipping"
	GateOverflow      = "overflow"
	GateReducedMotion = "reduced-motion"
	GateFocus         = "focus"
	GateNames         = "names"
)

// GateBuild is the gate that the config's build command stands for.
const GateBuild = "build"

// BrowserGates lists the browser's gates in the order reports show them.
var BrowserGates = []string{
	GateRoute, GateErrors, GateTargetSize, GateContrast, GateClipping,
	GateOverflow, GateReducedMotion, GateFocus, GateNames,
}

// A Measurement is everything code observed about one tree.
type Measurement struct {
	Checks []Check `json:"gates"`
	Faults []Fault `json:"findings"`
	Shots  []Shot  `json:"shots,omitempty"`
	// Leftovers are the paths that the build and the gates make and git does not ignore.
	Leftovers []string `json:"leftovers,omitempty"`
}

// A View is one route at one viewport, such as "/book" at "375x812".
// Command gates have the zero View.
type View struct {
	Route    string `json:"route"`
	Viewport string `json:"viewport"`
}

// A Check is one gate's result in one view.
type Check struct {
	Gate string `json:"gate"`
	View
	Status Status `json:"status"`
	// Reason says, in a few words, why the gate is unverified or how its command ended.
	Reason string `json:"reason,omitempty"`
	// Value is the number a gate printed, and Min and Max are its limits.
	Value    *float64 `json:"value,omitempty"`
	Min      *float64 `json:"min,omitempty"`
	Max      *float64 `json:"max,omitempty"`
	Advisory bool     `json:"advisory,omitempty"`
	// Flaky marks a gate that both passed and failed on this tree.
	Flaky bool `json:"flaky,omitempty"`
	// Log is the end of the output of a command that did not pass.
	Log string `json:"log,omitempty"`
}

// A Fault is one element that fails a browser gate in one view.
type Fault struct {
	Gate string `json:"gate"`
	View
	// Selector finds the element, and is the same from one build to the next.
	Selector string `json:"selector"`
	// Text is a sentence a person can act on, with the numbers in it.
	Text string `json:"text"`
	Box  *Box   `json:"box,omitempty"`
	// Hidden is how many lines and controls a clipping box cuts off.
	Hidden int `json:"hidden,omitempty"`
}

// A Shot is one tile of a view's screenshot. A short page has one.
type Shot struct {
	View
	Picture Picture `json:"picture"`
	// Area is the part of the page that the tile shows.
	Area Box `json:"area"`
}

// A Picture is the file name of an image: a hash of its bytes and an
// extension, so equal pixels have equal names and a name tells a judge nothing.
type Picture string

// A Comparison shows one view before and after a change, cropped to what
// changed, with faults outlined. Either side may be missing.
type Comparison struct {
	View
	Before Picture `json:"before,omitempty"`
	After  Picture `json:"after,omitempty"`
	// Area is the part of the page that both pictures show.
	Area Box `json:"area"`
}
