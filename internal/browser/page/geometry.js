// Rectangles.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Rect */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * A Clip is a box that hides what leaves it. Along each axis it lets content
 * out ("visible"), cuts it off ("hidden") or lets a visitor reach it ("scroll").
 * @typedef {object} Clip
 * @property {Part} part
 * @property {Rect} rect
 * @property {string} x
 * @property {string} y
 * @property {Clip | null} next
 * @property {boolean} [window] it is the edge of the page or the window
 * @property {boolean} [shaped] it comes from clip or clip-path, which nobody sets by accident
 */

/** @type {(r: Rect, x: number, y: number) => Rect} */
const moved = (r, x, y) => ({ left: r.left + x, top: r.top + y, right: r.right + x, bottom: r.bottom + y });
/** @type {(r: Rect, by: number) => Rect} */
const grown = (r, by) => ({ left: r.left - by, top: r.top - by, right: r.right + by, bottom: r.bottom + by });
/** @type {(a: Rect, b: Rect) => Rect} */
const meet = (a, b) => ({ left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) });
/** @type {(a: Rect, b: Rect) => Rect} */
const join = (a, b) => ({ left: Math.min(a.left, b.left), top: Math.min(a.top, b.top), right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom) });
/** @type {(a: Rect, b: Rect) => boolean} */
const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
/** Too thin to show anything, like the box of screen-reader text. @type {(r: Rect) => boolean} */
const isSpeck = (r) => r.right - r.left <= 1.01 || r.bottom - r.top <= 1.01;

/** @type {(r: Rect) => Box} */
function toBox(r) {
  const x = Math.round(r.left), y = Math.round(r.top);
  return { x, y, width: Math.max(0, Math.round(r.right) - x), height: Math.max(0, Math.round(r.bottom) - y) };
}

/** One range serves all, because every live range slows each change to the DOM. */
const ruler = new Range();
/** @type {WeakMap<Text, Rect[]>} */
const linesOf = new WeakMap();

/**
 * The lines of a text node, in page coordinates as they were when first asked for.
 * @param {Text} node
 */
function textRects(node) {
  let lines = linesOf.get(node);
  if (!lines) {
    ruler.selectNodeContents(node);
    lines = [...ruler.getClientRects()].map((r) => moved(r, scrollX, scrollY)).filter((r) => !isSpeck(r));
    linesOf.set(node, lines);
  }
  return lines;
}

/**
 * A Grid finds what lies near a rectangle without looking at everything.
 * @template T
 */
class Grid {
  /** @type {Map<number, {rect: Rect, item: T}[]>} */
  #cells = new Map();

  /** @param {Rect} r */
  *#keys(r) {
    const cell = (/** @type {number} */ v, /** @type {number} */ last) => Math.max(0, Math.min(last, Math.floor(v / 128)));
    for (let y = cell(r.top, 20000); y <= cell(r.bottom, 20000); y++) {
      for (let x = cell(r.left, 31); x <= cell(r.right, 31); x++) yield y * 32 + x;
    }
  }

  /**
   * @param {Rect} rect
   * @param {T} item
   */
  add(rect, item) {
    for (const key of this.#keys(rect)) {
      if (!this.#cells.get(key)?.push({ rect, item })) this.#cells.set(key, [{ rect, item }]);
    }
  }

  /** @param {Rect} rect */
  near(rect) {
    const entries = [...this.#keys(rect)].flatMap((key) => this.#cells.get(key) ?? []);
    return [...new Set(entries.filter((e) => overlaps(e.rect, rect)).map((e) => e.item))];
  }
}
