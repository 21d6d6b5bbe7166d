// The names gate. axe-core is slow to load, so it decides only where a name is neither plainly there nor plainly missing.

const NAME_RULES = [
  "area-alt", "aria-command-name", "aria-input-field-name", "aria-tab-name", "aria-toggle-field-name", "button-name", "image-alt", "input-button-name",
  "input-image-alt", "label", "link-name", "role-img-alt", "select-name", "summary-name", "svg-img-alt",
];

/** @type {Element[]} */
let nameDoubts = [];

/** Returns whether axe-core is needed. */
function doubtNames() {
  const needsName = (/** @type {Part} */ p) => !p.muted && (isControl(p) || p.el.matches('img, [role~="img"], [role="image"], [role="listbox"], [role^="graphics-"]'));
  const areas = [...watchedRoots].flatMap((root) => [...root.querySelectorAll("area[href]")]);
  nameDoubts = [...parts.filter((p) => needsName(p) && !isPlainlyNamed(p)).map((p) => p.el), ...areas];
  return !nameDoubts.every(isPlainlyUnnamed);
}

/** Whatever could give a name, or change the need for one. */
const NAMING = '[role], [aria-label], [aria-labelledby], [title], [alt]:not([alt=""]), [placeholder], [value], [tabindex], [inert], title, slot, input';

/** @param {Element} el */
function isPlainlyUnnamed(el) {
  const part = partOf.get(el);
  if (!part?.visible || !inPlay(part) || !(el instanceof HTMLElement) || el.closest("label, a[href] *, button *, [role] *")) return false;
  if (el.matches("img, input, select, textarea")) {
    const bare = el.getAttributeNames().every((name) => !/^(role|aria-.*|title|alt|placeholder)$/.test(name));
    return bare && kindOf(el) !== "button" && !(/** @type {HTMLInputElement} */ (el).labels?.length);
  }
  const empty = !el.textContent?.trim() && [el, ...el.querySelectorAll("*")].every((e) => !e.matches(NAMING) && !e.shadowRoot && !e.matches('img:not([alt=""])'));
  return empty && el.matches("a[href], button") && !(/** @type {HTMLButtonElement} */ (el).labels?.length);
}

/** @param {Part} part */
function isPlainlyNamed(part) {
  const { el } = part;
  const has = (/** @type {Element} */ e, /** @type {string} */ name) => /\S/.test(e.getAttribute(name) ?? "");
  /** @type {(p: Part | undefined) => boolean} */
  const speaks = (p) =>
    !!p && p.visible && !p.muted && !p.el.hasAttribute("aria-labelledby") &&
    (p.texts.length > 0 || hasStyledWords(p.el) || (p.el.matches("img:not([role])") && has(p.el, "alt")) || p.children.some((c) => !c.el.hasAttribute("role") && !isControl(c) && speaks(c)));
  if (el.hasAttribute("aria-labelledby")) return false;
  if (has(el, "aria-label")) return true;
  if (el.hasAttribute("role")) return el.matches('[role="button"], [role="link"], [role="tab"], [role="menuitem"], [role="option"]') && speaks(part);
  if (el instanceof HTMLImageElement) return has(el, "alt") || el.getAttribute("alt") === "";
  if (el instanceof HTMLInputElement && /^(button|submit|reset|image)$/.test(el.type)) return has(el, el.type === "image" ? "alt" : "value");
  if (el.matches("input, select, textarea")) return [.../** @type {HTMLInputElement} */ (el).labels ?? []].some((label) => speaks(partOf.get(label)));
  return speaks(part);
}

/**
 * Words from ::before and ::after are part of a name, which axe-core leaves out. An icon font's glyphs are not words.
 * @param {Element} el
 */
function hasStyledWords(el) {
  return ["::before", "::after"].some((pseudo) => /(^|\/ )"[^"]*\p{L}{2}[^"]*"$/u.test(getComputedStyle(el, pseudo).content));
}

/** An area has no box of its own. @type {(area: Element) => Part | undefined} */
const imageOf = (area) => parts.find((p) => p.el.getAttribute("usemap") === `#${area.closest("map")?.name}`);

/** The doubts that axe-core fails, and those that it cannot tell. */
async function askAxe() {
  const known = new Set(axe.getRules().map((rule) => rule.ruleId));
  // axe checks each element against each one it was given, so a long list is slower than the whole page.
  // An image map's areas it finds only from there.
  const wholePage = nameDoubts.length > 50 || nameDoubts.some((el) => el.localName === "area");
  const { violations, incomplete } = await axe.run(wholePage ? document : nameDoubts, {
    runOnly: NAME_RULES.filter((id) => known.has(id)), resultTypes: ["violations", "incomplete"], elementRef: true, selectors: false, iframes: false, preload: false,
  });
  const elements = (/** @type {typeof violations} */ results) => [...new Set(results.flatMap((r) => r.nodes.flatMap((node) => node.element ?? []))).intersection(new Set(nameDoubts))];
  return [elements(violations), elements(incomplete)];
}

/** @returns {Promise<Finding>} */
async function nameFaults() {
  const [unnamed, unsure] = nameDoubts.every(isPlainlyUnnamed) ? [nameDoubts, []] : await askAxe();
  const faults = unnamed.slice(0, 1000).map((el) => {
    const kind = kindOf(el);
    const cure = el.matches('img, area, input[type="image"]') ? `Give it alt text${kind === "image" ? ', or alt="" if it is decoration' : ""}.`
      : el.matches("input, select, textarea") && kind !== "button" ? "Give it a <label> or an aria-label."
      : el.matches("a, button, summary") ? "Give it text or an aria-label." : "Give it an aria-label.";
    return fault(el, `The ${kind} has no accessible name, so a screen reader cannot say what it is. ${cure}`, (partOf.get(el) ?? imageOf(el))?.rect);
  });
  return { faults, doubt: unsure.length ? `axe-core could not tell whether ${selectorFor(unsure[0])} has a name` : "" };
}
