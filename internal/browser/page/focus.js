// The page's half of the focus gate: WCAG 2.4.7.

/** Controls whose styles do not plainly show focus, grouped with their look-alikes. @type {Part[][]} */
let focusDoubts = [];

let allowTransitions = () => {};

function blurAll() {
  if (document.activeElement instanceof HTMLElement || document.activeElement instanceof SVGElement) document.activeElement.blur();
}

/**
 * Focuses an element, and says whether the focus stayed there.
 * @param {HTMLElement} el
 */
function takeFocus(el) {
  el.focus({ preventScroll: true });
  return /** @type {Document} */ (el.getRootNode()).activeElement === el;
}

/** @param {Part} part */
function isTabStop(part) {
  const { el } = part;
  if (el.tabIndex < 0 && !(el.isContentEditable && !el.hasAttribute("tabindex") && el.hasAttribute("contenteditable"))) return false;
  // Tab goes to the chosen button of a radio group, and the arrow keys choose as they move.
  if (el instanceof HTMLInputElement && el.type === "radio" && !el.checked && el.name) {
    if (matching(el.form ?? /** @type {ParentNode} */ (el.getRootNode()), `:checked[name="${CSS.escape(el.name)}"]`).length) return false;
  }
  // An empty element of no size is a focus trap's sentinel. Frames and players draw their own focus.
  const sentinel = !isControl(part) && isSpeck(part.rect) && !ownText(part).trim();
  return part.visible && !sentinel && !el.matches("iframe, object, embed, video, audio, :disabled") && !el.shadowRoot?.delegatesFocus && inPlay(part);
}

/** Each focus costs more the larger the page, so past this many stops one stands for its look-alikes. */
const MOST_FOCUSED_SINGLY = 100;

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T, i: number) => unknown} key
 */
const grouped = (items, key) => [...Map.groupBy(items, key).values()];

/** @type {Map<Part, string>} */
const lineages = new Map();

/**
 * What a rule or a script could tell an element and its ancestors by.
 * @param {Part | null} part
 * @returns {string}
 */
function lineage(part) {
  if (!part) return "";
  const { el, parent } = part;
  if (!lineages.has(part)) lineages.set(part, [lineage(parent), el.localName, el.id, el.getAttribute("class"), el.getAttribute("type"), el.getAttributeNames()].join().replace(/\d+/g, ""));
  return /** @type {string} */ (lineages.get(part));
}

/** Focuses the tab stops, and returns how many kinds of them need a picture. */
function doubtFocus() {
  showCaret();
  blurAll();
  const stops = parts.filter(isTabStop);
  if (stops.some((p) => p.style.transitionDuration !== "0s")) allowTransitions = addStyle("*, ::before, ::after { transition: none !important }");
  const looks = (/** @type {Part} */ { style }) => [style.outline, style.boxShadow, style.backgroundColor, style.textDecorationLine];
  const resting = new Map(stops.map((part) => [part, looks(part)]));
  const kindOfStop = (/** @type {Part} */ part) => [lineage(part), resting.get(part), isShown(part)].join();
  const doubts = grouped(stops, stops.length > MOST_FOCUSED_SINGLY ? kindOfStop : (_, i) => i).flatMap((alike) => {
    const [part] = alike;
    if (!takeFocus(part.el)) return [];
    const focused = looks(part);
    if (isShown(part) && plainlyShowsFocus(part, focused.map((look, i) => look !== resting.get(part)?.[i]))) return [];
    return { alike, kind: kindOfStop(part) + focused };
  });
  blurAll();
  focusDoubts = grouped(doubts, (doubt) => doubt.kind).map((same) => same.flatMap((doubt) => doubt.alike));
  return focusDoubts.length;
}

/**
 * @param {Part} part which has the focus
 * @param {boolean[]} changed whether its outline, shadow, background and underline did
 */
function plainlyShowsFocus(part, [outline, shadow, background, underline]) {
  const { el, style } = part;
  const behind = backdropOf(part.parent).back;
  const standsOut = (/** @type {string} */ css, against = behind) => blend(parseColour(css), against).some((v, i) => Math.abs(v - against[i]) > 16);
  // WCAG accepts a text field's caret.
  if (el.matches(":read-write") && !/date|time|month|week/.test(el.getAttribute("type") ?? "") && parseColour(style.caretColor)[3]) return true;
  if (background && style.backgroundImage === "none" && standsOut(style.backgroundColor, backdropOf(part).back) && part.texts.length) return true;
  if (underline && part.texts.length && standsOut(style.textDecorationColor)) return true;

  // A ring outside the element is lost if its box is clipped close on every side.
  const offset = parseFloat(style.outlineOffset), ring = grown(part.rect, Math.max(offset, 0) + 1), left = reachable(ring, part.outer);
  const room = /** @type {const} */ (["left", "top", "right", "bottom"]).some((side) => Math.abs(left[side] - ring[side]) < 0.1);
  if (!room || style.clipPath !== "none") return false;
  if (outline && style.outlineStyle !== "none" && (style.outlineStyle === "auto" ? parseColour(style.outlineColor)[3] : parseFloat(style.outlineWidth) && standsOut(style.outlineColor))) return true;
  return shadow && [...style.boxShadow.matchAll(/(\w+\([^)]*\)) 0px 0px [\d.]+px [1-9]/g)].some(([, colour]) => standsOut(colour));
}

/**
 * Readies the window for a picture of one kind of control, with or without focus.
 * @param {number} kind
 * @param {boolean} focused
 */
async function poseFocus(kind, focused) {
  const [part] = focusDoubts[kind];
  if (focused) {
    takeFocus(part.el);
    // Focus scrolls even a box that hides its overflow, and that may bring the ring into sight.
    if (!isShown(part) && part.outer && !part.outer.window) part.el.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  } else {
    blurAll();
    reveal(part.el, part.outer);
  }
  await nextFrame();
  finishAnimations(Number.MAX_VALUE);
}

/**
 * @param {boolean[]} shown whether focus changed any pixel, for each kind that was pictured
 * @returns {Finding}
 */
function focusFaults(shown) {
  blurAll();
  const faults = focusDoubts.filter((_, kind) => shown[kind] === false).flat().slice(0, 1000).map((part) => {
    const cure = isShown(part) ? "Give it a :focus-visible outline." : "It is out of sight: show it when focused, or take it out of the tab order.";
    return fault(part.el, `${called(part)} changes 0 pixels when it gets the keyboard's focus. ${cure}`);
  });
  const untried = focusDoubts.slice(shown.length).flat().length;
  return { faults, doubt: untried ? `${count(untried, "control")} went untried: the page has too many kinds of focus style` : "" };
}
