// A selector is a fault's identity, and a new identity rejects a builder's work.
// So it is made of what an unrelated edit is least likely to change.

/** Names that a bundler or a framework made up, and will make up differently next time. */
const GENERATED = /^(css|sc|jsx|svelte|astro|emotion|ng|jss|radix|headlessui|react-aria|mui|ember)[-\d]|^_|[:«»]|\d{4}|[0-9a-f]{8}|(^|[-_])(?=[a-zA-Z]*\d+[a-zA-Z])[a-zA-Z\d]{5,}($|[-_])|__(?=[\w-]*[A-Z\d])[\w-]{5}$|^(?=(?:[a-z]*[A-Z]){2})[a-zA-Z]{5,7}$/;
/** Classes for a state or a look, which is what builders change. */
const FLEETING = /^(is-|has-|(active|open|selected|current|hover|focus\w*|disabled|visible|hidden|show|loaded|flex|grid|block|inline|relative|absolute|fixed|sticky|border|rounded|shadow|truncate|underline)$|-?([mp][trblxyse]?|[wh]|size|min|max|gap|space|text|bg|font|leading|tracking|border|rounded|shadow|ring|outline|flex|grid|items|justify|overflow|opacity|inline|top|left|right|bottom|z|transition|duration|animate)-)|[[/]/;

/** @type {Map<Element, string>} */
const selectors = new Map();
/** @type {Map<ParentNode, Map<string, Element[]>>} */
const matchesIn = new Map();

/**
 * Ways to describe an element by itself, steadiest first.
 * @param {Element} el
 */
function descriptions(el) {
  const tag = CSS.escape(el.localName);
  const id = el.getAttribute("id"); // a form's id property may be its field of that name
  const attributes = (/** @type {string[]} */ ...names) =>
    names.flatMap((name) => {
      const value = el.getAttribute(name);
      const steady = value && value.length <= 100 && !/^(#$|data:|blob:|javascript:)|[\n\r\f]|>>>|localhost:|127\.0\.0\.1:/.test(value);
      return steady && !(/^(src|for)$/.test(name) && (GENERATED.test(value) || /[-.][\w-]{8}\.\w+$/.test(value))) ? [`${tag}[${name}="${value.replace(/["\\]/g, "\\$&")}"]`] : [];
    });
  const classes = [...el.classList].filter((c) => !GENERATED.test(c) && !FLEETING.test(c));
  // A CSS module's class keeps its name and changes its hash.
  const stems = [...el.classList].flatMap((c) => (GENERATED.test(c) && c.match(/^(_[a-zA-Z][a-zA-Z-]+_|[a-zA-Z][\w-]*?__)/)?.[0]) || []);
  return [
    ...(id && !GENERATED.test(id) ? [`#${CSS.escape(id)}`] : []),
    ...attributes("data-testid", "data-test", "name", "href", "for"),
    ...classes.map((c) => `${tag}.${CSS.escape(c)}`),
    ...stems.map((stem) => `${tag}[class*="${stem}"]`),
    ...attributes("data-id", "data-action", "src", "aria-label", "alt", "title", "placeholder", "value", "role"),
    ...(/^(html|body|main|nav|header|footer|aside|dialog|form|table|h1)$|-/.test(el.localName) ? [tag] : []),
  ];
}

/**
 * @param {ParentNode} scope
 * @param {string} selector
 */
function matching(scope, selector) {
  const known = matchesIn.get(scope) ?? new Map();
  matchesIn.set(scope, known);
  if (!known.has(selector)) known.set(selector, [...scope.querySelectorAll(selector)]);
  return /** @type {Element[]} */ (known.get(selector));
}

/**
 * CSS that finds only this element, with " >>> " for each shadow root on the way.
 * @param {Element} el
 * @returns {string}
 */
function selectorFor(el) {
  const root = el.getRootNode();
  return (root instanceof ShadowRoot ? `${selectorFor(root.host)} >>> ` : "") + selectorInRoot(el);
}

/**
 * @param {Element} el
 * @returns {string}
 */
function selectorInRoot(el) {
  if (!selectors.has(el)) selectors.set(el, ownName(el) ?? nameByAncestors(el));
  return /** @type {string} */ (selectors.get(el));
}

/** @param {Element} el */
function ownName(el) {
  return descriptions(el).find((d) => matching(/** @type {ParentNode} */ (el.getRootNode()), d).length === 1);
}

/** @param {Element} el */
function nameByAncestors(el) {
  const own = [...descriptions(el), CSS.escape(el.localName)];
  // Wrappers come and go, so the nearest ancestor with a name is tried before any path.
  let anchor = el.parentElement;
  while (anchor && !ownName(anchor)) anchor = anchor.parentElement;
  const scope = anchor ?? /** @type {ParentNode} */ (el.getRootNode());
  const alone = own.find((d) => matching(scope, d).length === 1);
  if (alone) return anchor ? `${selectorInRoot(anchor)} ${alone}` : alone;

  const parent = /** @type {ParentNode} */ (el.parentNode);
  const path = el.parentElement ? `${selectorInRoot(el.parentElement)} > ` : ":host > ";
  const twins = (/** @type {string} */ d) => (el.parentElement ? matching(parent, `:scope > ${d}`) : [...parent.children].filter((c) => c.matches(d)));
  const only = own.find((d) => twins(d).length === 1);
  if (only) return path + only;
  // Only look-alikes are counted, so other siblings can be added freely.
  const [first] = own;
  return own.length === 1 ? `${path}${first}:nth-of-type(${twins(first).indexOf(el) + 1})` : `${path}:nth-child(${twins(first).indexOf(el) + 1} of ${first})`;
}
