// Waiting for a page to come to rest, by watching it rather than by sleeping.

/** A timeout this short is taken for part of loading. A longer one is for later: a toast, a refresh. */
const LOADING_DELAY = 1500;
/** A loop this fast is watched for two beats, to see whether it changes anything. */
const FAST_BEAT = 500;
/** Styles that change for this long are an animation that will not end. */
const ENDLESS = 2000;
/** How long an empty page, or one marked busy, gets to fill if it has something pending. */
const EMPTY_GRACE = 5000;

let lastContentChange = 0;
let lastStyleChange = 0;
/** @type {Set<Document | ShadowRoot>} */
const watchedRoots = new Set();
const watcher = new MutationObserver((records) => {
  for (const { type, target } of records) {
    if (type === "attributes") {
      lastStyleChange = performance.now();
      restyled.add(/** @type {Element} */ (target));
    } else lastContentChange = performance.now();
  }
  lookSoon();
});

/** @returns {Promise<number>} */
const nextFrame = () => new Promise(requestAnimationFrame);

/** @param {Document | ShadowRoot} root */
function watchRoot(root) {
  if (watchedRoots.has(root)) return;
  watchedRoots.add(root);
  watcher.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

const allAnimations = () => [...watchedRoots].flatMap((root) => root.getAnimations());

/**
 * Skips to the end of the animations that end within a time, and says whether there were any.
 * @param {number} longest
 */
function finishAnimations(longest) {
  const ending = allAnimations().filter((a) => isPlaying(a) && Number(a.effect?.getComputedTiming().endTime) <= longest);
  for (const animation of ending) animation.finish();
  return ending.length > 0;
}

let held = false;
let lookDue = false;

/** Looks for motion in the next frame. Only a change asks for a look, so a page that is waiting draws no frames for us. */
function lookSoon() {
  if (lookDue || held) return;
  lookDue = true;
  requestAnimationFrame(() => {
    lookDue = false;
    if (held) return;
    if (noteMotion(allAnimations())) lastStyleChange = performance.now();
    if (finishAnimations(ENDLESS)) lastStyleChange = performance.now();
  });
}

// From the start, so that motion is seen however late we are asked about it.
if (window === top) {
  watchRoot(document);
  for (const type of ["animationstart", "transitionrun", "gauntlet:animated", "scroll"]) {
    addEventListener(type, ({ target }) => {
      if (type === "scroll" && target instanceof Element) restyled.add(target);
      lookSoon();
    }, true);
  }
}

/** @returns {{timers: {delay: number, repeats: boolean, slow: boolean}[], drawing: boolean, awaitsReplies: boolean, watchesScroll: boolean, watchesKeys: boolean}} */
function askHooks() {
  let answer = '{"timers": []}';
  addEventListener("gauntlet:answer", (event) => (answer = /** @type {CustomEvent} */ (event).detail), { once: true });
  dispatchEvent(new Event("gauntlet:ask"));
  return JSON.parse(answer);
}

/**
 * @param {Element} el
 * @param {"clickable" | "paused"} what
 */
function hooksSay(el, what) {
  return !el.dispatchEvent(new Event(`gauntlet:${what}`, { cancelable: true, composed: true }));
}

/**
 * Resolves once the page has loaded, has nothing due soon and has stopped changing.
 * @param {string} expect text to wait for
 * @param {number} patience in milliseconds
 */
async function settle(expect, patience) {
  const start = performance.now();
  for (let quietFrames = 0, last = start; ; ) {
    lookSoon();
    await nextFrame();
    // This runs only after the tasks that a framework has queued to render with.
    await Promise.race([scheduler.postTask(() => {}, { priority: "background" }), nextFrame()]);
    const now = performance.now(), waited = now - start;
    const { timers, drawing, awaitsReplies } = askHooks();
    const changed = Math.max(lastContentChange, waited < Math.min(ENDLESS, patience / 2) ? lastStyleChange : 0);
    const loading = document.readyState !== "complete" || document.fonts.status === "loading";
    const due = waited < patience / 2 && timers.some((t) => !t.repeats && t.delay <= LOADING_DELAY);
    const beat = Math.max(drawing ? 50 : 0, awaitsReplies ? 150 : 0, ...timers.map((t) => (t.repeats && t.delay <= FAST_BEAT ? t.delay : 0)));
    quietFrames = loading || due || changed > last ? 0 : quietFrames + 1;
    last = now;
    // A slow ticker, such as a clock, is never still for two beats of a faster loop.
    const stillFor = waited < ENDLESS ? 2 * beat : Math.min(2 * beat, FAST_BEAT + 100);
    if (quietFrames >= (beat || timers.length ? 2 : 1) && now - Math.max(changed, start) >= stillFor && !wake()) {
      const screen = describeScreen(expect);
      const promised = timers.some((t) => !t.repeats && t.delay <= EMPTY_GRACE);
      const unfinished = (screen.blank || (screen.busy && (promised || awaitsReplies))) && document.scripts.length > 0;
      const grace = Math.min(timers.length || awaitsReplies ? EMPTY_GRACE : EMPTY_GRACE / 5, patience / 2);
      if (waited >= (screen.expected ? (unfinished ? grace : 0) : patience / 3)) return screen;
    } else if (waited > patience) {
      return { restless: loading ? "it is still loading" : "its content keeps changing" };
    }
  }
}

/** Starts what would otherwise wait to be scrolled to, and says whether there was anything new. */
function wake() {
  const known = watchedRoots.size;
  shadowRoots().forEach(watchRoot);
  const lazy = [...watchedRoots].flatMap((root) => [...root.querySelectorAll('img[loading="lazy"]')]);
  for (const image of lazy) image.setAttribute("loading", "eager");
  return watchedRoots.size > known || lazy.length > 0;
}

/** @param {string} expect */
function describeScreen(expect) {
  const plain = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();
  const all = (/** @type {string} */ selector) =>
    [...watchedRoots].flatMap((root) => [...root.querySelectorAll(selector)]).filter((el) => el.checkVisibility({ visibilityProperty: true }));
  const tops = [document.body, ...[...watchedRoots].slice(1).flatMap((root) => [...root.childNodes])];
  const lines = tops.map((node) => (node instanceof Text ? node.data : node instanceof HTMLElement && node.checkVisibility() ? node.innerText : "")).join("\n");
  const text = plain(lines);
  const things = all("img, svg, canvas, video, iframe, embed, object, input, select, textarea, button");
  const fields = things.map((el) => (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el.value : ""));
  const painted = () => all("body, body *").some((el) => getComputedStyle(el).backgroundImage.includes("url("));
  return {
    url: location.href,
    content: `${text.slice(0, 100_000)} ${things.slice(0, 200).map((el) => el.getAttribute("src")?.slice(0, 200) ?? el.localName)}`,
    heading: plain(all("h1, h2")[0]?.textContent ?? text).slice(0, 200),
    blank: !text && !things.length && !painted(),
    busy: /^loading\b.{0,30}$/im.test(lines) || all('[aria-busy="true"], [class*="spinner" i], [class*="skeleton" i]').length > 0,
    password: all('input[type="password"]').length > 0,
    expected: plain(`${text} ${fields.join(" ")}`).toLowerCase().includes(plain(expect).toLowerCase()),
  };
}
