// The page as the gates see it: the flat tree of rendered elements, read once.
// The files of this folder are joined into one script, and share one scope.

/**
 * A Part is one rendered element.
 * @typedef {object} Part
 * @property {HTMLElement} el
 * @property {CSSStyleDeclaration} style
 * @property {Part | null} parent
 * @property {Part[]} children
 * @property {Text[]} texts its own text nodes that are not blank
 * @property {Rect} rect in page coordinates
 * @property {string} position
 * @property {string} display
 * @property {number} opacity with its ancestors'
 * @property {boolean} visible by the visibility property
 * @property {boolean} muted hidden from assistive technology
 * @property {boolean} inert
 * @property {boolean} transformed
 * @property {Clip | null} outer the nearest box that clips the element
 * @property {Clip | null} inner the nearest box that clips its content
 */

/** @typedef {{selector: string, text: string, box?: Box, hidden?: number}} Fault */
/** @typedef {{faults: Fault[], doubt?: string}} Finding */

/** In document order. @type {Part[]} */
let parts = [];
/** @type {Map<Element, Part>} */
let partOf = new Map();
/** The open modal dialog, behind which nothing can be used. @type {Part | undefined} */
let modalPart;

function readTree() {
  parts = [];
  partOf = new Map();
  readPart(document.documentElement, null, { x: scrollX, y: scrollY });
  modalPart = parts.findLast((p) => p.el.matches(':modal, [aria-modal="true"]') && isShown(p));
}

/**
 * @param {HTMLElement} el
 * @param {Part | null} parent
 * @param {{x: number, y: number}} scroll
 */
function readPart(el, parent, scroll) {
  const style = getComputedStyle(el);
  const { display } = style;
  if (display === "none") return;
  const boxed = display !== "contents";
  /** @type {Part} */
  const part = {
    el, style, parent, display, children: [], texts: [], outer: null, inner: null,
    rect: moved(el.getBoundingClientRect(), scroll.x, scroll.y),
    position: boxed ? style.position : "static",
    opacity: (parent?.opacity ?? 1) * (boxed ? Number(style.opacity) : 1),
    visible: style.visibility === "visible",
    muted: !!parent?.muted || el.getAttribute("aria-hidden") === "true",
    inert: !!parent?.inert || el.hasAttribute("inert"),
    transformed: style.transform !== "none" || style.translate !== "none",
  };
  readClips(part);
  parts.push(part);
  partOf.set(el, part);
  parent?.children.push(part);
  for (const child of renderedChildren(el, style)) {
    if (child instanceof Element) readPart(/** @type {HTMLElement} */ (child), part, scroll);
    else if (child instanceof Text && /\S/.test(child.data)) part.texts.push(child);
  }
}

/**
 * @param {HTMLElement} el
 * @param {CSSStyleDeclaration} style
 * @returns {Iterable<Node>}
 */
function renderedChildren(el, style) {
  if (style.contentVisibility === "hidden") return [];
  if (el.shadowRoot) return el.shadowRoot.childNodes;
  if (el instanceof HTMLSlotElement && el.assignedNodes().length) return el.assignedNodes();
  if (el instanceof HTMLDetailsElement && !el.open) return el.querySelectorAll(":scope > summary");
  return /^(select|textarea|canvas|video|audio|iframe|object|noscript|progress|meter)$/.test(el.localName) ? [] : el.childNodes;
}

/**
 * The document and every open shadow root in it.
 * @param {Document | ShadowRoot} root
 * @returns {(Document | ShadowRoot)[]}
 */
function shadowRoots(root = document) {
  const roots = [root];
  for (const el of root.querySelectorAll("*")) if (el.shadowRoot) roots.push(...shadowRoots(el.shadowRoot));
  return roots;
}

/**
 * @param {Part | null | undefined} part
 * @param {(p: Part) => unknown} test
 */
function closestPart(part, test) {
  while (part && !test(part)) part = part.parent;
  return part ?? undefined;
}

/**
 * @param {Part | null | undefined} part
 * @param {Part} ancestor
 */
function within(part, ancestor) {
  return !!closestPart(part, (p) => p === ancestor);
}

/**
 * What a visitor can bring into sight of an element, by scrolling if need be.
 * @param {Part} part
 */
function shownRect(part) {
  return reachable(part.rect, part.outer);
}

/** @param {Part} part */
function isShown(part) {
  return part.visible && part.opacity > 0 && !isSpeck(shownRect(part));
}

/**
 * The text that an element shows.
 * @param {Part} part
 * @returns {string}
 */
function ownText(part) {
  return [...(part.visible ? part.texts.map((t) => t.data) : []), ...part.children.map(ownText)].join(" ");
}

/** @param {string} text */
function quote(text) {
  const letters = [...text.slice(0, 400).trim().replace(/\s+/g, " ")];
  return `“${letters.length > 40 ? letters.slice(0, 39).join("").trimEnd() + "…" : letters.join("")}”`;
}

/**
 * @param {number} n
 * @param {string} noun
 */
function count(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * @param {Element} el
 * @param {string} text
 * @param {Rect | undefined} rect
 * @returns {Fault}
 */
function fault(el, text, rect = partOf.get(el)?.rect) {
  return { selector: selectorFor(el), text, box: rect && toBox(rect) };
}
