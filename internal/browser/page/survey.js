// The gates that need only styles and geometry, and what they share.

const CONTROL = [
  "a[href]", "button", 'input:not([type="hidden"])', "select", "textarea", "summary", '[contenteditable=""]', '[contenteditable="true"]',
  ...["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "slider", "spinbutton", "combobox", "textbox", "searchbox", "treeitem"].map((role) => `[role="${role}"]`),
].join();

/** @type {(part: Part) => boolean} */
const isControl = (part) => part.el.matches(CONTROL);
/** @type {(part: Part) => boolean} */
const isDisabled = (part) => !!closestPart(part, (p) => p.el.matches(':disabled, [aria-disabled="true"]'));
/** Whether a visitor can use it now. @type {(part: Part) => boolean} */
const inPlay = (part) => !part.inert && (!modalPart || within(part, modalPart));

/**
 * An everyday word for an element.
 * @param {Element} el
 */
function kindOf(el) {
  if (el instanceof HTMLInputElement) return /^(checkbox|radio)$/.test(el.type) ? el.type : /^(button|submit|reset|image)$/.test(el.type) ? "button" : "field";
  const words = /** @type {Record<string, string>} */ ({ a: "link", area: "link", img: "image", svg: "image", textarea: "field", select: "list", button: "button", video: "video", canvas: "canvas" });
  const role = el.getAttribute("role")?.match(/^(?!none|presentation)[a-z]{1,20}$/)?.[0];
  return (role && (words[role] ?? role)) ?? words[el.localName] ?? "element";
}

/**
 * The subject of a sentence about an element, such as: The link “Home”.
 * @param {Part} part
 */
function called(part) {
  const label = part.el instanceof HTMLInputElement ? part.el.labels?.[0]?.textContent : "";
  const name = (part.el.getAttribute("aria-label") || label || ownText(part)).trim();
  return `The ${kindOf(part.el)}${name ? ` ${quote(name)}` : ""}`;
}

/** @param {number} targetSize */
function survey(targetSize) {
  readTree();
  const texts = predictContrast();
  const gates = { "clipping": clippingFaults(), "overflow": overflowFaults(), "reduced-motion": motionFaults(), "target-size": targetFaults(targetSize) };
  return { texts, gates, needsAxe: doubtNames() };
}
