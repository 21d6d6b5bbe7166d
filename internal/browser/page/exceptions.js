// WCAG's exceptions to the target size, spacing and equivalents aside.

/** @param {Target} target */
function isExcused({ part }) {
  return isInSentence(part) || hasBrowsersSize(part) || isPin(part);
}

/** The words in each block that belong to no control. @type {WeakMap<Part, number>} */
const wordsIn = new WeakMap();

/**
 * "Inline": the target is in a sentence, or its height is set by the lines of text around it.
 * @param {Part} part
 */
function isInSentence(part) {
  const flows = (/** @type {Part} */ p) => p.display === "inline" || p.display === "contents";
  const block = closestPart(part.parent, (p) => !flows(p));
  if (!block || !part.display.startsWith("inline") || part.el.matches("input, select, textarea")) return false;
  /** @type {(p: Part) => string} */
  const prose = (p) => [...p.texts.map((t) => t.data), ...p.children.filter((c) => flows(c) && !isControl(c) && c.el.localName !== "label").map(prose)].join(" ");
  // Scripts that use no spaces are counted by the character.
  if (!wordsIn.has(block)) wordsIn.set(block, prose(block).match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{L}+/gu)?.length ?? 0);
  const words = wordsIn.get(block) ?? 0, text = ownText(part);
  return flows(part) ? words > 0 && /\S/.test(text) : words >= 3 && /\p{L}{2}/u.test(text) && part.el.scrollWidth <= part.el.clientWidth && part.el.computedStyleMap().get("height")?.toString() === "auto";
}

/** @type {Map<string, DOMRect>} */
const browsersSizes = new Map();

/**
 * "User agent control": a field that is as large as the browser makes it. A button's size comes from its author's words.
 * @param {Part} part
 */
function hasBrowsersSize({ el, rect, style }) {
  if (!(el instanceof HTMLInputElement || el instanceof HTMLSelectElement) || kindOf(el) === "button" || style.appearance === "none") return false;
  let size = browsersSizes.get(el.type);
  if (!size) {
    const host = document.documentElement.appendChild(document.createElement("div"));
    host.style.cssText = "all: initial !important; position: fixed !important";
    const twin = host.attachShadow({ mode: "closed" }).appendChild(document.createElement(el.localName));
    twin.setAttribute("type", el.type);
    browsersSizes.set(el.type, (size = twin.getBoundingClientRect()));
    host.remove();
  }
  const same = (/** @type {number} */ a, /** @type {number} */ b) => Math.abs(a - b) < 0.1;
  return same(rect.bottom - rect.top, size.height) && (el instanceof HTMLSelectElement || same(rect.right - rect.left, size.width));
}

/**
 * "Essential": a mark on a map or a chart, placed by its data, cannot be moved apart from its neighbours.
 * @param {Part} part
 */
function isPin({ el, rect, position, parent }) {
  const placed = position === "absolute" && ((el.style.left && el.style.top) || el.style.transform);
  if (!placed || !parent) return el instanceof SVGElement && !!el.ownerSVGElement;
  const isPicture = (/** @type {Part} */ p) => p.el.matches("img, canvas, svg") || p.style.backgroundImage.includes("url(");
  const around = grown(rect, 24);
  return [parent, ...parent.children.slice(0, 20)].some((p) => isPicture(p) && p.rect.left < around.left && p.rect.right > around.right && p.rect.top < around.top && p.rect.bottom > around.bottom);
}
