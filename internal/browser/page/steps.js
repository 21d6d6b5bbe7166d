// Finding the element that a step names.

/**
 * Waits for a visible, enabled match that passes a test.
 * @template T
 * @param {string} selector CSS, with ">>>" to enter a shadow root
 * @param {number} patience
 * @param {(el: HTMLElement) => T | {problem: string}} use
 */
async function whenReady(selector, patience, use) {
  for (const end = performance.now() + patience; ; await nextFrame()) {
    /** @type {Element[]} */
    let found = [];
    try {
      /** @type {ParentNode[]} */
      let scopes = shadowRoots();
      for (const step of selector.split(">>>")) {
        found = scopes.flatMap((scope) => [...scope.querySelectorAll(step)]);
        scopes = found.flatMap((el) => el.shadowRoot ?? []);
      }
    } catch {
      return { problem: "That is not a valid CSS selector." };
    }
    const el = found.find((el) => el.checkVisibility({ visibilityProperty: true }) && !el.matches(":disabled"));
    const result = el ? use(/** @type {HTMLElement} */ (el)) : { problem: found.length ? "The element is hidden or disabled." : "No element matches." };
    if (!Object.hasOwn(Object(result), "problem") || performance.now() > end) return result;
  }
}

/**
 * Returns a point of the window where a click reaches the element.
 * @param {string} selector
 * @param {number} patience
 */
function aim(selector, patience) {
  return whenReady(selector, patience, (el) => {
    el.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const labels = el instanceof HTMLInputElement ? [...(el.labels ?? [])] : [];
    let cover;
    for (const target of [el, ...labels]) {
      for (const r of target.getClientRects()) {
        const x = r.left + r.width / 2, y = r.top + r.height / 2;
        cover = /** @type {Document} */ (target.getRootNode()).elementFromPoint(x, y);
        const slotted = cover && target.getRootNode() instanceof ShadowRoot && cover.contains(/** @type {ShadowRoot} */ (target.getRootNode()).host);
        if (target.contains(cover) || cover?.assignedSlot || slotted) return { x, y };
      }
    }
    return { problem: cover ? `The element is covered by ${selectorFor(cover)}.` : "The element is out of reach." };
  });
}

/**
 * Readies a field for typing or, if it is not typed in, gives it its value.
 * @param {string} selector
 * @param {string} value
 * @param {number} patience
 */
function fill(selector, value, patience) {
  return whenReady(selector, patience, (el) => {
    el.focus();
    if (el instanceof HTMLSelectElement) {
      const option = [...el.options].find((o) => o.value === value || o.label === value);
      if (!option) return { problem: "The list has no such option." };
      option.selected = true;
    } else if (el instanceof HTMLInputElement && /date|time|month|week|color|range/.test(el.type)) {
      el.value = value;
    } else if (el.matches(":read-write")) {
      document.execCommand("selectAll");
      return { typed: true };
    } else return { problem: "The element is not a field that can be filled." };
    for (const type of ["input", "change"]) el.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return {};
  });
}
