// The target-size gate: WCAG 2.5.8. Above 24 px it is 2.5.5, which has no spacing exception.

/**
 * @typedef {object} Target
 * @property {Part} part
 * @property {Part[]} owners the control and its labels
 * @property {Rect[]} rects where it can be clicked, going by boxes alone
 * @property {Rect} bounds
 * @property {boolean} roomy a square of the full size fits in it
 * @property {boolean} [probed]
 * @property {boolean} [covered]
 */

/** Hit testing costs more the larger the page, so past this many targets boxes decide. */
const MOST_PROBES = 200;
/** Layout works in 64ths of a pixel. */
const SLACK = 0.05;

/**
 * @param {number} size
 * @returns {Finding}
 */
function targetFaults(size) {
  const targets = parts.filter(isTarget).flatMap((part) => measureTarget(part, size) ?? []);
  /** @type {Grid<Target>} */
  const neighbours = new Grid();
  for (const target of targets) neighbours.add(target.bounds, target);
  /** What can lie over a target. @type {Grid<Part>} */
  const layers = new Grid();
  for (const part of targets.length ? parts : []) {
    if ((/absolute|fixed|relative/.test(part.position) || part.transformed) && part.visible) layers.add(inSight(part.rect, part.outer), part);
  }

  let probes = 0;
  const coversOf = (/** @type {Target} */ t) =>
    layers.near(grown(t.bounds, -1)).filter((p) => !t.owners.some((owner) => within(owner, p) || within(p, owner)));
  const probe = (/** @type {Target} */ t) => {
    if (!t.probed && probes++ < MOST_PROBES) probeTarget(t, size, coversOf(t));
    t.probed = true;
  };
  const crowder = (/** @type {Target} */ t) =>
    neighbours.near(grown(t.bounds, size)).find((other) => other !== t && crowds(other, t, size) && (probe(other), crowds(other, t, size)));
  const fails = (/** @type {Target} */ t) => !t.roomy && !t.covered && (size > 24 || !!crowder(t));

  const candidates = targets.filter((t) => (size > 24 || neighbours.near(grown(t.bounds, size)).length > 1) && !(!t.roomy && isExcused(t)));
  for (const t of candidates) if (isOddlyShaped(t.part) || coversOf(t).length) probe(t);
  // No fault rests on boxes alone: a pseudo-element may widen the target, or an overlay hide it.
  const small = new Set(candidates.filter((t) => fails(t) && (probe(t), fails(t)) && !isExcused(t)));
  const served = new Set(targets.filter((t) => !small.has(t) && !t.covered).map((t) => purposeOf(t.part.el)));
  const faults = [...small].filter((t) => !purposeOf(t.part.el) || !served.has(purposeOf(t.part.el))).map((t) => {
    const { width, height } = toBox(t.bounds);
    const shape = Math.min(width, height) >= size ? `, but its shape leaves no ${size}×${size} px square to hit` : `, under ${size}×${size}`;
    const cure = size > 24 ? ". Make it larger." : ", and too close to the next target. Make it larger or give it more room.";
    return fault(t.part.el, `${called(t.part)} is ${width}×${height} px${shape}${cure}`, t.bounds);
  });
  restoreScroll();
  return { faults };
}

/**
 * A control, or anything else that invites a click and handles it. Looks alone make no target.
 * @param {Part} part
 */
function isTarget(part) {
  const { el, style, parent } = part;
  if (!isControl(part)) {
    const invites = el.hasAttribute("onclick") || el.hasAttribute("tabindex") || (style.cursor === "pointer" && parent?.style.cursor !== "pointer");
    if (!invites || el.matches("label, body, html") || el.querySelector(CONTROL) || closestPart(parent, isControl)) return false;
    // A tab stop with a pointing hand may leave its clicks to an ancestor's handler.
    const delegates = el.tabIndex >= 0 && style.cursor === "pointer";
    if (!closestPart(part, (p) => (p === part || delegates) && hooksSay(p.el, "clickable"))) return false;
  }
  return part.visible && style.pointerEvents !== "none" && inPlay(part) && !isDisabled(part);
}

/**
 * @param {Part} part
 * @param {number} size
 * @returns {Target | undefined}
 */
function measureTarget(part, size) {
  const labels = [.../** @type {HTMLInputElement} */ (part.el).labels ?? []].flatMap((label) => partOf.get(label) ?? []);
  const owners = [part, ...labels];
  /** @type {(p: Part) => Rect[]} */
  const rectsOf = (p) => {
    const boxes = p.display === "inline" ? [...p.el.getClientRects()].map((r) => moved(r, scrollX, scrollY)) : [p.rect];
    const own = [...boxes.map((r) => reachable(r, p.outer)), ...p.texts.flatMap(textRects).map((r) => reachable(r, p.inner))];
    return [...(p.visible ? own : []), ...p.children.filter((child) => !isControl(child)).flatMap(rectsOf)];
  };
  const rects = owners.flatMap(rectsOf).filter((r) => !isSpeck(r));
  if (!rects.length || owners.every((p) => !p.opacity && (p.parent?.opacity === 0 || p.el.localName !== "input"))) return undefined;
  // A rounded corner takes this much of its radius from the square that fits inside.
  const corner = (/** @type {Rect} */ r) => {
    const radius = part.style.borderTopLeftRadius, short = Math.min(r.right - r.left, r.bottom - r.top), long = Math.max(r.right - r.left, r.bottom - r.top);
    const px = Math.min(short / 2, radius.endsWith("%") ? (parseFloat(radius) * short) / 100 : parseFloat(radius));
    return size > 24 || long - 2 * px >= size ? 0 : 2 * px * (1 - Math.SQRT1_2);
  };
  const roomy = rects.some((r) => Math.min(r.right - r.left, r.bottom - r.top) - corner(r) >= size - SLACK);
  return { part, owners, rects, bounds: rects.reduce(join), roomy };
}

/** @param {Part} part */
function isOddlyShaped(part) {
  const turned = (/** @type {Part} */ p) => p.style.rotate !== "none" || (p.transformed && !/^(none|matrix\([^,]+, 0, 0,)/.test(p.style.transform));
  return !!closestPart(part, (p) => p.style.clipPath !== "none" || turned(p));
}

/**
 * Whether other reaches into the circle around a small target, or its own circle does.
 * @param {Target} other
 * @param {Target} target
 * @param {number} size
 */
function crowds(other, target, size) {
  // What is pinned to the window, or scrolled out of its box, only passes by.
  const stage = (/** @type {Target} */ t) => closestPart(t.part, (p) => p.position === "fixed" || p.position === "sticky");
  const scroller = (/** @type {Target} */ t) => closestPart(t.part.parent, (p) => p.inner?.part === p && (p.inner.x === "scroll" || p.inner.y === "scroll"));
  const away = (/** @type {Target} */ t) => isSpeck(inSight(t.bounds, t.part.outer));
  const centre = (/** @type {Rect} */ r) => [(r.left + r.right) / 2, (r.top + r.bottom) / 2];
  const [x, y] = centre(target.bounds), [ox, oy] = centre(other.bounds);
  const distance = (/** @type {Rect} */ r) => Math.hypot(Math.max(r.left - x, 0, x - r.right), Math.max(r.top - y, 0, y - r.bottom));
  const close = other.rects.some((r) => distance(r) < size / 2 - SLACK) || (!other.roomy && Math.hypot(x - ox, y - oy) < size - SLACK);
  if (!close || other.covered || stage(other) !== stage(target)) return false;
  return scroller(other) === scroller(target) || !(away(other) || away(target));
}

/**
 * Two controls with one purpose are equivalent, and only one needs to be large enough.
 * @param {HTMLElement} el
 */
function purposeOf(el) {
  const leads = el instanceof HTMLAnchorElement && !/^(#?$|#!|javascript:)/.test(el.getAttribute("href") ?? "");
  const handler = el.getAttribute("onclick") ?? "";
  return /\b(this|event)\b|^\s*(return|void)\b/.test(handler) ? "" : handler + (leads ? el.href : "");
}
