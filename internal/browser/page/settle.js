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

// From the first frame, so that motion is seen however late we are asked about it.
async function watchFrames() {
  watchRoot(document);
  addEventListener("scroll", ({ target }) => target instanceof Element && restyled.add(target), true);
  for (await nextFrame(); !held; await nextFrame()) {
    if (noteMotion(allAnimations())) lastStyleChange = performance.now();
    if (finishAnimations(ENDLESS)) lastStyleChange = performance.now();
  }
}
if (window === top) watchFrames();

/** @returns {{timers: {delay: number, repeats: boolean}[], drawing: boolean, awaitsReplies: boolean, watchesScroll: boolean, watchesKeys: boolean}} */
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
      const unfinished = (screen.blank || document.querySelector('[aria-busy="true"]')) && document.scripts.length > 0;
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
  const tops = [document.body, ...[...watchedRoots].slice(1).flatMap((root) => [...root.children])];
  const text = plain(tops.map((el) => (el instanceof HTMLElement && el.checkVisibility() ? el.innerText : "")).join(" "));
  const things = all("img, svg, canvas, video, iframe, embed, object, input, select, textarea, button");
  const fields = things.map((el) => (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el.value : ""));
  const painted = () => all("body, body *").some((el) => getComputedStyle(el).backgroundImage.includes("url("));
  return {
    url: location.href,
    content: `${text.slice(0, 100_000)} ${things.slice(0, 200).map((el) => el.getAttribute("src")?.slice(0, 200) ?? el.localName)}`,
    heading: plain(all("h1, h2")[0]?.textContent ?? text).slice(0, 200),
    blank: !text && !things.length && !painted(),
    password: all('input[type="password"]').length > 0,
    expected: plain(`${text} ${fields.join(" ")}`).toLowerCase().includes(plain(expect).toLowerCase()),
  };
}

/**
 * Scrolls down a page that reveals things on the way, and says whether it had to.
 * @param {number} deepest
 */
async function scrollThrough(deepest) {
  const end = Math.min(deepest, document.documentElement.scrollHeight);
  if (end <= innerHeight || !askHooks().watchesScroll) return false;
  touring = true;
  for (let top = 0; top < end; ) {
    top += innerHeight * 0.8;
    scrollTo({ top: top < end ? top : 0, behavior: "instant" });
    await nextFrame();
    await nextFrame();
  }
  touring = false;
  return true;
}

/**
 * Adds rules to the document and its shadow roots without touching the DOM, and returns how to remove them.
 * @param {string} css
 */
function addStyle(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  for (const root of watchedRoots) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return () => sheet.replaceSync("");
}

/** Lets a field's caret blink again. */
let showCaret = () => {};

/** Stops everything that moves, at the top of the page, and returns the page's height. */
async function hold() {
  const pending = askHooks();
  await noteCanvases(pending);
  held = true;
  watcher.disconnect();
  dispatchEvent(new Event("gauntlet:hold"));
  finishAnimations(Number.MAX_VALUE);
  for (const animation of allAnimations().filter(isPlaying)) {
    animation.pause();
    animation.currentTime = 0;
  }
  for (const root of watchedRoots) {
    for (const video of root.querySelectorAll("video")) {
      if (video.paused) continue;
      movers.set(video, "plays by itself");
      video.pause();
      video.currentTime = 0;
    }
    for (const marquee of root.querySelectorAll("marquee")) {
      movers.set(marquee, "scrolls its text");
      marquee.stop();
    }
  }
  if (document.activeElement !== document.body) showCaret = addStyle("* { caret-color: transparent !important }");
  // What is drawn only near the window would be missing from tiles, and from our measurements.
  for (const root of watchedRoots) {
    for (const el of document.documentElement.scrollHeight > innerHeight ? root.querySelectorAll("*") : []) {
      if (el instanceof HTMLElement && getComputedStyle(el).contentVisibility === "auto") el.style.contentVisibility = "visible";
    }
  }
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  return { height: (document.scrollingElement ?? document.documentElement).scrollHeight, watchesKeys: pending.watchesKeys };
}

/** Clears what the browser keeps for a tab rather than for an origin. */
function leave() {
  dispatchEvent(new Event("gauntlet:hold"));
  window.name = "";
  sessionStorage.clear();
}
