// Readying a settled page for its picture.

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

/**
 * The start of an endless animation or, if it pulses, when it is most opaque, which is when it is read.
 * @param {Animation} animation
 */
function clearestMoment({ effect }) {
  const frames = effect instanceof KeyframeEffect ? effect.getKeyframes().filter((f) => "opacity" in f) : [];
  if (!effect || !frames.length) return 0;
  const { delay = 0, duration } = effect.getComputedTiming();
  const clearest = frames.reduce((a, b) => (Number(b.opacity) > Number(a.opacity) ? b : a));
  return delay + Math.min(clearest.computedOffset, 0.999) * Number(duration);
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
    animation.currentTime = clearestMoment(animation);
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
  const { scrollHeight } = document.scrollingElement ?? document.documentElement;
  return { height: scrollHeight, watchesKeys: pending.watchesKeys, ticks: pending.timers.some((t) => t.slow) };
}

/** Clears what the browser keeps for a tab rather than for an origin. */
function leave() {
  dispatchEvent(new Event("gauntlet:hold"));
  window.name = "";
  sessionStorage.clear();
}
