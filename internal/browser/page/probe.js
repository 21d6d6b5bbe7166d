// Finding where a target is really hit, for those whose boxes do not tell.

/**
 * Corrects a target's size and bounds by hit testing. A cover that can be scrolled aside is.
 * @param {Target} target
 * @param {number} size
 * @param {Part[]} covers
 */
function probeTarget(target, size, covers) {
  const anchor = target.owners.find(isShown) ?? target.part;
  const scroller = covers.map((p) => closestPart(p, (q) => q.inner?.part === q && (q.inner.y === "scroll" || q.inner.x === "scroll"))).find((p) => p && !within(anchor, p));
  reveal(anchor.el, anchor.outer);
  let best = hitArea(target, anchor, size, covers);
  if (scroller && !best.roomy) {
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight } = scroller.el;
    scrollBoxTo(scroller.el, scrollWidth, scrollHeight);
    const aside = hitArea(target, anchor, size, covers);
    if (aside.roomy || !best.bounds) best = aside;
    scrollBoxTo(scroller.el, scrollLeft, scrollTop);
  }
  restoreScroll();
  const { bounds, roomy } = best;
  Object.assign(target, { roomy, covered: !bounds }, bounds && { bounds, rects: target.rects.map((r) => meet(r, bounds)).filter((r) => !isSpeck(r)) });
}

/**
 * @param {Target} target
 * @param {Part} anchor
 * @param {number} size
 * @param {Part[]} covers
 * @returns {{roomy: boolean, bounds?: Rect}}
 */
function hitArea(target, anchor, size, covers) {
  const now = anchor.el.getBoundingClientRect();
  const dx = now.left - anchor.rect.left, dy = now.top - anchor.rect.top;
  const hits = (/** @type {number} */ x, /** @type {number} */ y) => {
    const el = elementAt(x + dx, y + dy);
    const owner = closestPart(el && partOf.get(el), (p) => target.owners.includes(p) || isControl(p));
    return !!owner && target.owners.includes(owner);
  };
  // A hit test covers the pixel to the right of and below its point.
  const far = size - 1;
  const fits = (/** @type {number} */ x, /** @type {number} */ y) => [0, far, far / 2].every((i) => [0, far, far / 2].every((j) => hits(x + i, y + j)));
  const origins = (/** @type {"left" | "top"} */ start, /** @type {"right" | "bottom"} */ end) => [...new Set([
    ...[target.bounds, ...target.rects.slice(0, 3)].flatMap((r) => [(r[start] + r[end] - size) / 2, r[start], r[end] - size]),
    ...covers.slice(0, 4).flatMap((p) => [p.rect[end], p.rect[start] - size]),
  ])];
  if (origins("left", "right").some((x) => origins("top", "bottom").some((y) => fits(x, y)))) return { roomy: true, bounds: target.bounds };

  const points = target.rects.slice(0, 4).flatMap((r) => {
    const along = (/** @type {number} */ from, /** @type {number} */ to) => [0, 0.25, 0.5, 0.75, 1].map((f) => from + f * (to - 1 - from));
    return along(r.left, r.right).flatMap((x) => along(r.top, r.bottom).map((y) => ({ x, y })));
  });
  /** @type {Map<object, boolean>} */
  const tried = new Map();
  const isHit = (/** @type {{x: number, y: number}} */ p) => tried.get(p) ?? tried.set(p, hits(p.x, p.y)).get(p);
  if (!points.some(isHit)) return { roomy: false };

  /** Walks from the outermost point that hit, until the hits or the target's boxes end. */
  const edge = (/** @type {"x" | "y"} */ axis, /** @type {1 | -1} */ step, /** @type {number} */ limit) => {
    const at = { ...points[0], ...points.toSorted((a, b) => (b[axis] - a[axis]) * step).find(isHit) };
    while ((limit - at[axis]) * step >= 1) {
      at[axis] += step;
      if (!hits(at.x, at.y)) return step > 0 ? at[axis] : at[axis] + 1;
    }
    return limit + Math.max(step, 0);
  };
  const b = target.bounds;
  const bounds = { left: edge("x", -1, b.left), right: edge("x", 1, b.right - 1), top: edge("y", -1, b.top), bottom: edge("y", 1, b.bottom - 1) };
  return { roomy: fits((bounds.left + bounds.right - size) / 2, (bounds.top + bounds.bottom - size) / 2), bounds };
}
