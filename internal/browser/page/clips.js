// Which boxes clip an element, what of it can be reached, and how to scroll there.

/** @type {(overflow: string) => string} */
const clipMode = (overflow) => (overflow === "visible" ? "visible" : /hidden|clip/.test(overflow) ? "hidden" : "scroll");

/** @returns {Rect} in page coordinates */
const windowRect = () => ({ left: scrollX, top: scrollY, right: scrollX + innerWidth, bottom: scrollY + innerHeight });

/** The element whose overflow property applies to the window. */
function windowOwner() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === "visible" && document.body ? document.body : root;
}

/**
 * Sets a part's clips. A positioned element escapes the boxes between it and its containing block.
 * @param {Part} part
 */
function readClips(part) {
  const { el, style, parent, position, rect } = part;
  if (!parent) {
    const { overflowX, overflowY } = getComputedStyle(windowOwner());
    const [x, y] = [overflowX, overflowY].map((o) => (clipMode(o) === "hidden" ? "hidden" : "scroll"));
    part.outer = part.inner = { part, rect: windowRect(), x, y, next: null, window: true };
    return;
  }
  part.outer = parent.inner;
  if (position === "absolute" || position === "fixed") {
    const holds = (/** @type {Part} */ p) =>
      p.transformed || (position === "absolute" && p.position !== "static") || p.style.filter !== "none" || /paint|layout|strict|content/.test(p.style.contain);
    const block = el.matches(":modal, :popover-open") ? undefined : closestPart(parent, holds);
    const pinned = { part, rect: windowRect(), x: "hidden", y: "hidden", next: null, window: true };
    part.outer = block?.inner ?? (position === "fixed" ? pinned : parts[0].inner);
    const edges = style.getPropertyValue("clip").match(/-?[\d.]+/g)?.map(Number);
    if (edges?.length === 4) part.outer = shapedClip(part, moved({ top: edges[0], right: edges[1], bottom: edges[2], left: edges[3] }, rect.left, rect.top));
  }
  if (/^(inset\((50|100)%|circle\(0(px|%))/.test(style.clipPath)) part.outer = shapedClip(part, { ...rect, right: rect.left, bottom: rect.top });

  part.inner = part.outer;
  const contained = /paint|strict|content/.test(style.contain);
  if ((style.overflow === "visible" && !contained) || /^(inline|contents|table-row.*)$/.test(part.display) || el === windowOwner()) return;
  const [x, y] = [style.overflowX, style.overflowY].map((o) => (contained && o === "visible" ? "hidden" : clipMode(o)));
  const border = (/** @type {string} */ side) => parseFloat(style.getPropertyValue(`border-${side}-width`));
  const padded = { left: rect.left + border("left"), top: rect.top + border("top"), right: rect.right - border("right"), bottom: rect.bottom - border("bottom") };
  part.inner = { part, rect: padded, x, y, next: part.outer };
}

/** @type {(part: Part, rect: Rect) => Clip} */
const shapedClip = (part, rect) => ({ part, rect, x: "hidden", y: "hidden", next: part.outer, shaped: true });

/** @type {(clip: Clip) => Element} */
const scrollerOf = (clip) => (clip.window ? (document.scrollingElement ?? document.documentElement) : clip.part.el);

/**
 * What one clip leaves of a rectangle, and how far scrolling must move that to show it.
 * @param {Rect} r
 * @param {Clip} clip
 */
function passThrough(r, clip) {
  const limit = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
  const edge = clip.rect;
  if (clip.x === "hidden") Object.assign(limit, { left: edge.left, right: edge.right });
  if (clip.y === "hidden") Object.assign(limit, { top: edge.top, bottom: edge.bottom });
  // Nothing scrolls to before the start of the page.
  if (clip.window && clip.y === "scroll") limit.top = 0;
  if (clip.window && clip.x === "scroll" && r.left < 0 && clip.part.style.direction === "ltr") limit.left = 0;
  const kept = isSpeck(edge) ? meet(r, edge) : meet(r, limit);
  const shift = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ start, /** @type {number} */ end) =>
    from < start ? start - from : to > end ? Math.max(end - to, start - from) : 0;
  const dx = clip.x === "scroll" ? shift(kept.left, kept.right, edge.left, edge.right) : 0;
  const dy = clip.y === "scroll" ? shift(kept.top, kept.bottom, edge.top, edge.bottom) : 0;
  return { kept, dx, dy };
}

/**
 * The part of a rectangle that no amount of scrolling leaves hidden, where it now lies.
 * @param {Rect} r
 * @param {Clip | null} clip
 * @returns {Rect}
 */
function reachable(r, clip) {
  if (!clip || isSpeck(r)) return r;
  const { kept, dx, dy } = passThrough(r, clip);
  return moved(reachable(moved(kept, dx, dy), clip.next), -dx, -dy);
}

/**
 * The part of a rectangle that a picture of the whole page shows.
 * @param {Rect} r
 * @param {Clip | null} clip
 */
function inSight(r, clip) {
  for (; clip; clip = clip.next) {
    const { left, right, top, bottom } = clip.rect;
    if (clip.x !== "visible") r = meet(r, { ...r, left, right });
    if (clip.y !== "visible" && !(clip.window && clip.y === "scroll")) r = meet(r, { ...r, top, bottom });
  }
  return r;
}

/** Where each box that we scrolled was before. @type {Map<Element, {left: number, top: number}>} */
const scrolledFrom = new Map();

/**
 * @param {Element} box
 * @param {number} left
 * @param {number} top
 */
function scrollBoxTo(box, left, top) {
  if (!scrolledFrom.has(box)) scrolledFrom.set(box, { left: box.scrollLeft, top: box.scrollTop });
  box.scrollTo({ left, top, behavior: "instant" });
}

function restoreScroll() {
  for (const [box, from] of scrolledFrom) box.scrollTo({ ...from, behavior: "instant" });
  scrolledFrom.clear();
}

/**
 * Scrolls something to the middle of the window, clear of sticky bars. Unlike
 * scrollIntoView, it moves only boxes that a visitor could.
 * @param {{getBoundingClientRect(): DOMRect}} subject
 * @param {Clip | null} clip
 */
function reveal(subject, clip) {
  for (; clip; clip = clip.next) {
    if (clip.x !== "scroll" && clip.y !== "scroll") continue;
    const box = scrollerOf(clip), r = subject.getBoundingClientRect();
    const port = clip.window ? new DOMRect(0, 0, innerWidth, innerHeight) : box.getBoundingClientRect();
    const dx = clip.x === "scroll" && (r.left < port.left || r.right > port.right) ? r.left - port.left - Math.max(0, port.width - r.width) / 2 : 0;
    const dy = clip.y === "scroll" ? r.top - port.top - Math.max(0, port.height - r.height) / 2 : 0;
    scrollBoxTo(box, box.scrollLeft + dx, box.scrollTop + dy);
  }
}

/**
 * What a click at a point of the window would hit, inside shadow roots too.
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; (inner = el?.shadowRoot?.elementFromPoint(x, y)) && inner !== el; ) el = inner;
  return el;
}
