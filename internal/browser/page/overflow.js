// The overflow gate: a page that scrolls sideways.

/** @returns {Finding} */
function overflowFaults() {
  // An app may lock the window and scroll its body instead.
  const stages = [parts[0], partOf.get(document.body)].flatMap((p) => (p?.inner && p.inner.part === p && p.inner.x === "scroll" ? p.inner : []));
  return { faults: stages.flatMap(sidewaysFaults) };
}

/** @param {Clip} stage the window's clip, or the body's */
function sidewaysFaults(stage) {
  const { scrollWidth, clientWidth } = scrollerOf(stage), width = stage.window ? innerWidth : clientWidth;
  if (scrollWidth - width <= 1) return [];
  const rtl = getComputedStyle(document.body ?? stage.part.el).direction === "rtl";
  /** @type {(r: Rect, clip: Clip | null) => number} */
  const past = (r, clip) => {
    for (; clip !== stage; clip = clip.next) if (clip?.x !== "visible") return 0;
    return r.bottom > r.top ? (rtl ? stage.rect.left - r.left : r.right - stage.rect.right) : 0;
  };
  const reach = (/** @type {Part} */ p) => Math.max(past(p.rect, p.outer), ...p.texts.flatMap(textRects).map((r) => past(r, p.inner)));
  /** The outermost elements that stick out. @type {(p: Part) => Part[]} */
  const culprits = (p) => (p.parent && reach(p) > 1 ? [p] : p.children.flatMap(culprits));
  const found = culprits(stage.part);
  const problem = `The page is ${scrollWidth} px wide in a ${width} px window, so it scrolls sideways.`;
  if (!found.length) return [fault(stage.part.el, `${problem} Look for a margin or a pseudo-element that sticks out.`)];
  return found.map((p) => fault(p.el, `${problem} ${called(p)} sticks out by ${Math.round(reach(p))} px: let it shrink, wrap or scroll by itself.`));
}
