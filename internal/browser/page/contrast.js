// The page's half of the contrast gate: which text counts, and what colours its styles predict.

/** Red, green and blue to 255, and opacity to 1. @typedef {number[]} Colour */

/** @type {Map<string, Colour>} */
const colours = new Map();

/** @param {string} css */
function parseColour(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  if (css.startsWith("rgb")) {
    colour = [...(css.match(/[\d.]+/g) ?? []).map(Number), 1].slice(0, 4);
  } else {
    // The browser converts oklch() and the like.
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }));
    pen.fillStyle = css;
    pen.fillRect(0, 0, 1, 1);
    colour = [...pen.getImageData(0, 0, 1, 1).data].map((v, i) => (i === 3 ? v / 255 : v));
  }
  colours.set(css, colour);
  return colour;
}

/** @type {(top: Colour, under: Colour, opacity?: number) => Colour} */
const blend = (top, under, opacity = top[3]) => [0, 1, 2].map((i) => top[i] * opacity + under[i] * (1 - opacity)).concat(1);

/** @type {WeakMap<Part, {back: Colour, plain: boolean, filtered: boolean, fade: (c: Colour) => Colour}>} */
const backdrops = new WeakMap();

/**
 * The colour behind an element's content, and what the opacity of it and its ancestors then does to any colour.
 * @param {Part | null} part
 * @returns {NonNullable<ReturnType<typeof backdrops.get>>}
 */
function backdropOf(part) {
  if (!part) {
    const scheme = parts[0].style.colorScheme;
    return { back: /dark/.test(scheme) && !/light/.test(scheme) ? [18, 18, 18, 1] : [255, 255, 255, 1], plain: true, filtered: false, fade: (c) => c };
  }
  let own = backdrops.get(part);
  if (!own) {
    const { style } = part, under = backdropOf(part.parent), fill = parseColour(style.backgroundColor);
    const opacity = part.opacity / (part.parent?.opacity || 1);
    own = {
      back: fill[3] ? blend(fill, under.back) : under.back,
      plain: style.backgroundImage === "none" && (under.plain || fill[3] === 1),
      filtered: under.filtered || !/^(none|drop-shadow\([^()]*\([^()]*\)[^()]*\) ?|blur\(0px\) ?)+$/.test(style.filter) || style.mixBlendMode !== "normal",
      fade: opacity < 1 ? (c) => under.fade(blend(c, under.back, opacity)) : under.fade,
    };
    backdrops.set(part, own);
  }
  return own;
}

/** A field's words have no node. @type {{part: Part, node: Text | HTMLElement, words: string, needs: number}[]} */
const texts = [];

function predictContrast() {
  const excused = namesOfDisabled();
  return parts.flatMap(/** @returns {object | object[]} */ (part) => {
    const { style } = part, field = fieldText(part);
    if (!(part.texts.length || field) || !part.visible || !part.opacity || !inPlay(part)) return [];
    const drawn = drawnText(part);
    if (!drawn && !(part.el instanceof HTMLElement)) return [];
    if (isDisabled(part) || isLogo(part) || (excused.size && closestPart(part, (p) => excused.has(p.el)))) return [];
    const ink = (field ?? drawn)?.ink ?? parseColour(style.webkitTextFillColor);
    const painted = drawn?.painted ?? (!ink[3] && closestPart(part, (p) => p.style.backgroundClip === "text"));
    if (!ink[3] && !painted) return [];
    const backdrop = backdropOf(part), px = parseFloat(style.fontSize) * (drawn?.scale ?? 1);
    const [front, back] = [blend(ink, backdrop.back), backdrop.back].map((c) => backdrop.fade(c).slice(0, 3).map(Math.round));
    const plain = !drawn && backdrop.plain && !backdrop.filtered && !painted && style.textShadow === "none" && style.webkitTextStrokeWidth === "0px";
    // Text the colour of its background is a mistake, unless it is hidden from everyone.
    if (part.muted && String(front) === String(back)) return [];
    const needs = px >= 24 || (px >= 18.66 && Number(style.fontWeight) >= 700) ? 3 : 4.5;
    if (field) {
      // Its letters cannot be found in a picture, so only a field that paints its own background is judged.
      if (!plain || parseColour(style.backgroundColor)[3] < 1 || !isShown(part)) return [];
      texts.push({ part, node: part.el, words: field.words, needs });
      return { box: null, ink, front, back, plain, needs, sure: true };
    }
    return part.texts.flatMap((node) => {
      const lines = textRects(node).filter((r) => !isSpeck(reachable(r, part.inner)));
      if (!lines.length || !isLanguage(node, part)) return [];
      const line = inSight(lines[0], part.inner), whole = line.bottom - line.top >= (lines[0].bottom - lines[0].top) * 0.7;
      texts.push({ part, node, words: node.data, needs });
      return { box: isSpeck(line) || !whole ? null : toBox(line), ink: [...ink.slice(0, 3), backdrop.filtered ? 0 : ink[3] * part.opacity], front, back, plain, needs, sure: false };
    });
  });
}

/**
 * What a field, a list or an <input> button shows, and in what colour. A placeholder in the browser's own grey is the browser's affair.
 * @param {Part} part
 */
function fieldText({ el, style }) {
  if (!/^(input|select|textarea)$/.test(el.localName) || el.matches("select[multiple], select[size]")) return undefined;
  const field = /** @type {HTMLInputElement} */ (el), hinted = el.matches(":placeholder-shown");
  if (/^(checkbox|radio|range|color|file|image|password)$/.test(field.type)) return undefined;
  const words = el instanceof HTMLSelectElement ? (el.selectedOptions[0]?.label ?? "") : hinted ? field.placeholder : field.value;
  const hint = hinted ? getComputedStyle(el, "::placeholder") : undefined;
  if (!/[\p{L}\p{N}]/u.test(words) || hint?.color === "rgb(117, 117, 117)") return undefined;
  const [r, g, b, alpha] = parseColour((hint ?? style).webkitTextFillColor);
  return { words, ink: [r, g, b, alpha * Number(hint?.opacity ?? 1)] };
}

/**
 * How an SVG draws its text, unless the drawing is decoration. What lies behind such text only a picture can tell.
 * @param {Part} part
 */
function drawnText({ el, style, muted }) {
  if (!(el instanceof SVGGraphicsElement) || muted || style.fill === "none" || !el.closest("text") || el.closest("defs, symbol, mask, clipPath, pattern, marker")) return undefined;
  const painted = style.fill.startsWith("url"), { c = 0, d = 1 } = el.getScreenCTM() ?? {};
  const [r, g, b, alpha] = parseColour(painted ? "transparent" : style.fill);
  return { ink: [r, g, b, alpha * Number(style.fillOpacity)], painted, scale: Math.hypot(c, d) };
}

/**
 * WCAG asks no contrast of a logotype: a few words that the page calls its logo.
 * @param {Part} part
 */
function isLogo(part) {
  const named = (/** @type {Part} */ p) => /(\b|_)(logo(type)?|wordmark|navbar-brand)( |$)/i.test(`${p.el.getAttribute("id")} ${p.el.getAttribute("class")}`);
  return [part, part.parent, closestPart(part, (p) => p.el.localName === "svg")].some((p) => p && named(p) && ownText(p).trim().length <= 30);
}

/** The labels of disabled controls, which are excused along with them. */
function namesOfDisabled() {
  return new Set(parts.filter((p) => p.el.matches(':disabled, [aria-disabled="true"]')).flatMap(({ el }) => [
    ...(/** @type {HTMLInputElement} */ (el).labels ?? []), ...(el.ariaLabelledByElements ?? []), ...[el.closest("label") ?? []].flat(),
  ]));
}

/**
 * Rules, bullets and a letter that stands for an icon are not text in a human language.
 * @param {Text} node
 * @param {Part} part
 */
function isLanguage(node, part) {
  const text = node.data.trim();
  if (!/[\p{L}\p{N}]/u.test(text) || /icon|symbols/i.test(part.style.fontFamily.split(",")[0])) return false;
  const label = text.length === 1 && /\p{L}/u.test(text) && closestPart(part, isControl)?.el.getAttribute("aria-label");
  return !label || label.toLowerCase().split(/\W+/).includes(text.toLowerCase());
}

/**
 * Scrolls to the first of some texts, and returns the letters of those now in
 * the window. A text with no letters lies under something else, and does not count.
 * @param {number[]} doubts
 */
function showTexts(doubts) {
  const select = (/** @type {number} */ i) => (ruler.selectNodeContents(texts[i].node), ruler);
  reveal(select(doubts[0]), texts[doubts[0]].part.inner);
  return doubts.flatMap((text, n) => {
    const { part, node, words } = texts[text];
    let port = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    for (let clip = part.inner; clip; clip = clip.next) {
      if (!clip.window && clip.x !== "visible" && clip.y !== "visible") port = meet(port, clip.part.el.getBoundingClientRect());
    }
    const all = select(text).getBoundingClientRect();
    if (n > 0 && (all.top < port.top || all.bottom > port.bottom || !overlaps(all, port))) return [];
    const letters = [];
    for (const letter of words.matchAll(/[\p{L}\p{N}]/gu)) {
      ruler.setStart(node, letter.index);
      ruler.setEnd(node, letter.index + letter[0].length);
      const r = ruler.getBoundingClientRect();
      if (!isSpeck(r) && overlaps(r, port) && r.left >= port.left - 1 && r.right <= port.right + 1 && letters.push(r) >= 600) break;
    }
    // What a sticky bar hides now may show when its own turn comes.
    if (letters.length && [letters[0], letters[letters.length - 1]].some((r) => isCovered(part, r))) return n > 0 ? [] : { text, letters: [] };
    return { text, letters: letters.map(toBox) };
  });
}

/**
 * @param {Part} part
 * @param {DOMRect} r
 */
function isCovered(part, r) {
  const stack = /** @type {Document} */ (part.el.getRootNode()).elementsFromPoint(r.left + r.width / 2, r.top + r.height / 2);
  return stack.slice(0, Math.max(0, stack.indexOf(part.el))).some((el) => {
    const over = partOf.get(el);
    if (!over || within(over, part) || !over.opacity) return false;
    // Text is still meant to be read through a light tint, though not behind a dialog's backdrop.
    return parseColour(over.style.backgroundColor)[3] * over.opacity > (over.position === "fixed" ? 0 : 0.25) || over.style.backdropFilter !== "none";
  });
}

let showLetters = () => {};

/**
 * Makes every letter transparent and leaves its shadow, or undoes that.
 * @param {boolean} hide
 */
function hideLetters(hide) {
  showLetters();
  if (hide) {
    const painted = parts.filter((p) => p.style.backgroundClip === "text").map((p) => p.el.animate({ backgroundSize: ["0 0", "0 0"] }, { fill: "both" }));
    const remove = addStyle("* { -webkit-text-fill-color: transparent !important; transition: none !important } svg text, svg text * { fill: transparent !important }");
    showLetters = () => (remove(), painted.forEach((a) => a.cancel()));
  }
}

/**
 * @param {{text: number, ratio: number, front: Colour, back: Colour, varied: boolean}[]} low
 * @param {number} unread
 * @returns {Finding}
 */
function contrastFaults(low, unread) {
  const isUnderneath = (/** @type {number} */ text) => {
    const { part, node } = texts[text];
    ruler.selectNode(node);
    reveal(ruler, node instanceof Text ? part.inner : part.outer);
    return isCovered(part, ruler.getClientRects()[0] ?? new DOMRect());
  };
  const hex = (/** @type {Colour} */ c) => `#${c.map((v) => v.toString(16).padStart(2, "0")).join("")}`;
  const shown = low.sort((a, b) => a.text - b.text).slice(0, 1000).filter(({ text }, i) => i >= MOST_PROBES || !isUnderneath(text));
  restoreScroll();
  const faults = shown.map(({ text, ratio, front, back, varied }) => {
    const { part, node, words, needs } = texts[text];
    const colours = `${hex(front)} on ${hex(back)}${varied ? " where it is hardest to read" : ""}`;
    const sentence = `The text ${quote(words)} has a contrast of ${(Math.floor(ratio * 100) / 100).toFixed(2)}:1 (${colours}) and needs ${needs}:1. Change its colour or its background.`;
    const owner = closestPart(part, (p) => p.el.localName !== "slot") ?? part;
    return fault(owner.el, sentence, node instanceof Text ? textRects(node).reduce(join) : part.rect);
  });
  return { faults, doubt: unread ? `${count(unread, "text")} on images or gradients went unmeasured: the page has too many` : "" };
}
