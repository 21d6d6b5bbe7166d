// The clipping gate: text and controls cut off with no way to reach them.

/** @typedef {{part: Part, rect: Rect, side: "left" | "top" | "right" | "bottom", by: number}} Cut */

/** @returns {Finding} */
function clippingFaults() {
  /** The fault is the box's, so one cure closes one finding. @type {Map<Clip, Cut[]>} */
  const cuts = new Map();
  for (const part of parts) {
    if (!part.visible || !part.opacity || part.muted || !(part.el instanceof HTMLElement) || !inPlay(part)) continue;
    const em = part.texts.length ? parseFloat(part.style.fontSize) : 0;
    // A line's box is taller than its letters, and a control is usable until much of it is gone.
    const pieces = part.texts.flatMap(textRects).map((rect) => ({ rect, clip: part.inner, x: 2, y: Math.max(0, rect.bottom - rect.top - em) / 2 + em * 0.15 }));
    if (isControl(part) && !isSpeck(part.rect) && !ownText(part).trim()) {
      // Pictures are cropped on purpose, so a linked one needs only enough left to click.
      const spare = (/** @type {number} */ size) => Math.max(size / 3, part.el.querySelector("img, video, canvas") ? size - 24 : 0);
      pieces.push({ rect: part.rect, clip: part.outer, x: spare(part.rect.right - part.rect.left), y: spare(part.rect.bottom - part.rect.top) });
    }
    for (const piece of pieces) {
      const found = firstCut(part, piece);
      if (found && !cuts.get(found.clip)?.push(found.cut)) cuts.set(found.clip, [found.cut]);
    }
  }
  return { faults: [...cuts].filter(([clip, lost]) => !canBeOpened(clip, lost)).map(([clip, lost]) => clippingFault(clip, lost)) };
}

/**
 * Follows a rectangle out through its clips, to the first that cuts it by accident.
 * @param {Part} part
 * @param {{rect: Rect, clip: Clip | null, x: number, y: number}} piece with how much of it may be lost
 */
function firstCut(part, { rect, clip, x, y }) {
  for (let r = rect; clip; clip = clip.next) {
    if (clip.shaped || isSpeck(clip.rect)) return undefined;
    const { kept, dx, dy } = passThrough(r, clip);
    /** @type {[Cut["side"], number, number][]} */
    const losses = [["bottom", r.bottom - kept.bottom, y], ["top", kept.top - r.top, y], ["right", r.right - kept.right, x], ["left", kept.left - r.left, x]];
    for (const [side, by, allowed] of losses) {
      if (by <= allowed || isDeliberate(part, clip, side, isSpeck(kept), kept.bottom - kept.top < (r.bottom - r.top) / 3)) continue;
      // Nothing is lost from a box that is itself put away.
      return isSpeck(reachable(clip.rect, clip.next)) ? undefined : { clip, cut: { part, rect, side, by } };
    }
    if (isSpeck(kept)) return undefined;
    r = moved(kept, dx, dy);
    if (clip.y === "scroll") r = meet(r, { ...r, top: clip.rect.top, bottom: clip.rect.bottom });
    if (clip.x === "scroll") r = meet(r, { ...r, left: clip.rect.left, right: clip.rect.right });
  }
  return undefined;
}

/**
 * @param {Part} part
 * @param {Clip} clip
 * @param {Cut["side"]} side
 * @param {boolean} wholly nothing of it is left
 * @param {boolean} dropped it is a line that is gone, not sliced, though its box may reach into the line above
 */
function isDeliberate(part, clip, side, wholly, dropped) {
  const { style } = clip.part;
  const path = [];
  for (let p = /** @type {Part | null} */ (part); p && p !== clip.part; p = p.parent) path.push(p);
  if (clip.window) path.push(clip.part);
  const outside = (/** @type {Part} */ p) => isSpeck(passThrough(p.rect, clip).kept);
  const opened = (/** @type {Part} */ p) => p.el.previousElementSibling?.getAttribute("aria-expanded") === "true";
  // Drawers, slides and skip links wait outside their box; tickers pass through it.
  if (path.some((p) => movers.has(p.el) || (wholly && (p.transformed || /absolute|fixed/.test(p.position)) && outside(p) && !opened(p)))) return true;
  if (side === "left" || side === "right") {
    const indented = Math.abs(parseFloat(part.style.textIndent)) >= 100;
    const ellipsis = style.textOverflow !== "clip" && (/^(nowrap|pre)$/.test(style.whiteSpace) || path.every((p) => p.display.startsWith("inline")));
    return ellipsis || style.webkitLineClamp !== "none" || (wholly && (indented || (clip.window && side === "left")));
  }
  // A box one line high drops whole words, which the ACT rule allows.
  const line = parseFloat(style.lineHeight) || parseFloat(style.fontSize) * 1.2;
  const oneLine = line >= parseFloat(style.height) - 0.5 && (path.every((p) => p.display === "inline") || overlaps(grown(part.rect, -1), clip.rect));
  return (dropped && (oneLine || style.webkitLineClamp !== "none")) || (wholly && side === "top" && !!clip.window);
}

/**
 * Whether the box is a carousel, a collapsed section, or a page locked behind an overlay.
 * @param {Clip} clip
 * @param {Cut[]} lost
 */
function canBeOpened(clip, lost) {
  const { el, parent } = clip.part;
  const sideways = lost.every((cut) => cut.side === "left" || cut.side === "right");
  if (clip.window) {
    const fills = (/** @type {Rect} */ r) => r.right - r.left >= innerWidth - 1 && r.bottom - r.top >= innerHeight - 1;
    return !sideways && !parent && parts.some((p) => p.position === "fixed" && fills(p.rect) && isShown(p) && p.style.pointerEvents !== "none" && p.style.zIndex[0] !== "-");
  }
  const root = /** @type {ParentNode} */ (el.getRootNode());
  const family = [clip.part, parent, ...clip.part.children].flatMap((p) => p?.el.id || []);
  if (family.some((id) => root.querySelector(`[aria-controls~="${CSS.escape(id)}"]:not([aria-expanded="true"])`))) return true;
  if (el.closest('[aria-roledescription="carousel" i], [aria-expanded="false"], marquee')) return true;
  const slides = [clip.part, parent, ...clip.part.children].some((p) => /carousel|slide(r|s|(?![-\w]))|swiper|splide|embla/i.test(p?.el.getAttribute("class") ?? ""));
  if (sideways && (slides || clip.part.children.some((track) => track.transformed))) return true;

  // A link to another page can give the rest of a teaser, but it turns no slide.
  const opens = sideways ? /\b(next|prev(ious)?|slide)\b|^\s*[‹›«»←→<>❮❯]\s*$/i : /\b((show|read|see|view) (more|all|full)|expand|continue reading)\b|^\s*more\b/i;
  return controlsBeside(el).some((part) => {
    const toggles = part.el.matches('[aria-expanded="false"]:not([aria-controls], [aria-haspopup])') && [el, el.parentElement].includes(part.el.parentElement);
    return toggles || (opens.test(part.el.getAttribute("aria-label") ?? ownText(part)) && !(sideways && part.el.matches('a:not([href^="#"])')));
  });
}

/**
 * The controls in sight that may belong to a box: its own children, and those in a bar just before or after it.
 * @param {Element} el
 */
function controlsBeside(el) {
  const any = `${CONTROL}, label`;
  const bars = [el.previousElementSibling, el.nextElementSibling, el.nextElementSibling?.nextElementSibling].flatMap((bar) => bar ?? []);
  // A neighbour of the box's own kind is the next card, and its controls are its own.
  const inBars = bars.filter((bar) => !bar.className || bar.className !== el.className).flatMap((bar) => [bar, ...bar.querySelectorAll(any)].slice(0, 20));
  return [...el.children, ...inBars].filter((near) => near.matches(any)).flatMap((control) => partOf.get(control) ?? []).filter(isShown);
}

/**
 * @param {Clip} clip
 * @param {Cut[]} lost
 */
function clippingFault(clip, lost) {
  const victims = [...new Set(lost.map((cut) => closestPart(cut.part, isControl) ?? cut.part))];
  const kinds = new Set(victims.map((p) => (isControl(p) ? kindOf(p.el) : "text")));
  const [first] = victims, [kind] = kinds;
  const name = (ownText(first) || first.el.getAttribute("aria-label") || "").trim();
  const what = victims.length === 1 ? `The ${kind}${name && ` ${quote(name)}`} is` : `${count(victims.length, kinds.size > 1 || kind === "text" ? "item" : kind)}${name && `, starting with ${quote(name)},`} are`;
  const worst = lost.reduce((a, b) => (b.by > a.by ? b : a));
  const { width, height } = toBox(clip.rect);
  const where = clip.window ? "the window, which does not scroll there" : `this ${width}×${height} px box, which hides its overflow`;
  const cure = clip.window ? "Make the content fit, or let it scroll." : "Let the box grow, wrap or scroll.";
  const area = lost.map((cut) => cut.rect).reduce(join, clip.window ? lost[0].rect : clip.part.rect);
  // The window's edge cuts many unrelated things, so there the fault is the first victim's.
  const culprit = clip.window && !clip.part.parent ? first : clip.part;
  return { ...fault(culprit.el, `${what} cut off by up to ${Math.round(worst.by)} px at the ${worst.side} of ${where}. ${cure}`, area), hidden: lost.length };
}
