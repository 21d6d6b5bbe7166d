// The reduced-motion gate: what moves although the visitor asked for less motion.
// As in WCAG 2.3.3, a change of colour or opacity is not motion.

const MOVING = /^(transform|translate|rotate|scale|perspective|offset(Distance|Path)|top|right|bottom|left|inset.*|margin.*|(min|max)?(width|height)|backgroundPosition.*|backgroundSize|objectPosition|textIndent|fontSize|strokeDashoffset|clipPath|c?[xy]|r|d)$/i;
/** Anything this brief is a jump. Stylesheets commonly honour the preference with 0.01 ms. */
const INSTANT = 50;
/** The styles that say where an element is drawn. */
const PLACING = ["transform", "translate", "rotate", "scale", "inset", "margin", "background-position"];

/** How each element was seen to move. @type {Map<Element, string>} */
const movers = new Map();
/** Elements whose attributes or scroll position changed since the last frame. @type {Set<Element>} */
const restyled = new Set();
/** @type {WeakMap<Element, {pose: string, moves: number}>} */
const poses = new WeakMap();
/** @type {WeakSet<Animation>} */
const notedAnimations = new WeakSet();
/** While we scroll, what follows the scrolling is not moving by itself. */
let touring = false;

/** @type {(a: Animation) => boolean} */
const isPlaying = (a) => a.playState === "running" && a.playbackRate !== 0 && a.timeline instanceof DocumentTimeline;

/**
 * Called in each frame that follows a change. Says whether a script moved anything.
 * @param {Animation[]} animations
 */
function noteMotion(animations) {
  for (const animation of animations) {
    if (isPlaying(animation) && !notedAnimations.has(animation)) noteAnimation(animation);
  }
  // A custom property moves whatever inherits it.
  for (const el of restyled.values().filter((el) => !!el.getAttribute("style")?.includes("--")).take(5).toArray()) {
    for (const heir of el.querySelectorAll("*").values().take(200)) restyled.add(heir);
  }
  let moving = false;
  for (const el of touring ? [] : [...restyled].slice(0, 500)) {
    const style = getComputedStyle(el), r = el instanceof SVGGraphicsElement ? el.getBBox() : undefined;
    const pose = [
      ...PLACING.map((name) => style.getPropertyValue(name)),
      el instanceof HTMLElement && [el.style.width, el.style.height], r && [r.x, r.y, r.width, r.height], el.scrollLeft, el.scrollTop,
    ].join();
    const last = poses.get(el);
    if (last?.pose === pose) continue;
    const moves = last ? last.moves + 1 : 0;
    poses.set(el, { pose, moves });
    moving = true;
    // Laying something out takes a script a step or two. More is animation.
    if (moves >= 4 && !movers.has(el)) movers.set(el, "is moved by a script");
  }
  restyled.clear();
  return moving;
}

/** @param {Animation} animation */
function noteAnimation(animation) {
  notedAnimations.add(animation);
  const { effect } = animation;
  if (!(effect instanceof KeyframeEffect) || !effect.target) return;
  const { duration, activeDuration } = effect.getComputedTiming();
  if (Number(activeDuration) <= INSTANT || !Number(duration)) return;
  const frames = effect.getKeyframes();
  const property = [...new Set(frames.flatMap(Object.keys))].find((name) => {
    const values = frames.filter((f) => name in f).map((f) => String(f[name]).replace(/^(translate|rotate)\w*\((0(px|%|deg)?,? ?)+\)$|^scale\(1\)$/, "none"));
    return MOVING.test(name) && (values.length === 1 || new Set(values).size > 1);
  }) ?? (movesIndirectly(animation, effect) ? "a property that its shape or place depends on" : undefined);
  if (!property || (effect.pseudoElement && getComputedStyle(effect.target, effect.pseudoElement).opacity === "0" && !frames.some((f) => "opacity" in f))) return;
  const source = animation instanceof CSSAnimation ? `the animation ${quote(animation.animationName)}` : animation instanceof CSSTransition ? "a transition" : "a script's animation";
  const length = activeDuration === Infinity ? "without end" : `for ${Math.round(Number(activeDuration))} ms`;
  movers.set(effect.target, `runs ${source}${effect.pseudoElement ? ` on its ${effect.pseudoElement}` : ""} (${property}, ${length})`);
}

/** How often each CSS animation has been tried. A page may fade a thousand things in with one. @type {Map<string, number>} */
const trials = new Map();
const MOST_TRIALS = 10;

/**
 * What a custom property moves is up to the rules that use it, so the animation is tried at several moments.
 * Chromium does not say which CSS animations have one.
 * @param {Animation} animation
 * @param {KeyframeEffect} effect
 */
function movesIndirectly(animation, effect) {
  const name = animation instanceof CSSAnimation ? animation.animationName : effect.getKeyframes().flatMap(Object.keys).find((key) => key.startsWith("--"));
  const { target } = effect, { currentTime } = animation, tried = trials.get(name ?? "") ?? 0;
  if (!name || !target || tried >= MOST_TRIALS) return false;
  trials.set(name, tried + 1);
  const styles = [target, ...target.querySelectorAll("*").values().take(50)].flatMap((el) => [null, "::before", "::after"].map((pseudo) => getComputedStyle(el, pseudo)));
  const { delay = 0, duration } = effect.getComputedTiming();
  const seen = [0.1, 0.3, 0.55, 0.8].map((share) => {
    animation.currentTime = delay + share * Number(duration);
    const values = styles.flatMap((style) => [...PLACING, "width", "height", "clip-path", "background-image"].map((property) => style.getPropertyValue(property)));
    // A gradient may turn or slide. Its colours are not motion.
    return values.join().replace(/\b(rgba?|color|(ok)?l(ab|ch))\([^()]*\)/g, "");
  });
  animation.currentTime = currentTime;
  // A property that is not registered jumps once, halfway.
  return new Set(seen).size > 2;
}

/**
 * Notes each canvas that a loop keeps redrawing differently.
 * @param {ReturnType<typeof askHooks>} pending
 */
async function noteCanvases({ timers, drawing }) {
  const beats = timers.filter((t) => t.repeats && t.delay <= FAST_BEAT).map((t) => t.delay);
  const canvases = drawing || beats.length ? [...watchedRoots].flatMap((root) => [...root.querySelectorAll("canvas")]).slice(0, 10) : [];
  if (!canvases.length) return;
  const look = (/** @type {HTMLCanvasElement} */ canvas) => {
    try {
      return canvas.toDataURL();
    } catch {
      return ""; // it holds another origin's picture
    }
  };
  // A chart that draws itself once is given time to finish.
  let changing = canvases;
  for (const end = performance.now() + ENDLESS; changing.length && performance.now() < end; ) {
    await nextFrame();
    const before = changing.map(look);
    for (const until = performance.now() + Math.max(100, ...beats); performance.now() < until; ) await nextFrame();
    await nextFrame();
    changing = changing.filter((canvas, i) => look(canvas) !== before[i]);
  }
  for (const canvas of changing) movers.set(canvas, "is redrawn without end by a script");
}

/**
 * Runs the page's slow intervals now rather than waiting for them, to see a carousel turn by itself.
 * That changes the page, so it comes last.
 */
async function laterMotionFaults() {
  blurAll();
  await nextFrame();
  allowTransitions();
  for (const animation of allAnimations()) notedAnimations.add(animation);
  dispatchEvent(new Event("gauntlet:tick"));
  for (let frame = 0; frame < 3; frame++) {
    await nextFrame();
    noteMotion(allAnimations());
  }
  return motionFaults();
}

/** @returns {Finding} */
function motionFaults() {
  for (const root of watchedRoots) {
    for (const el of root.querySelectorAll("animate, animateTransform, animateMotion")) {
      const moves = el.localName !== "animate" || MOVING.test((el.getAttribute("attributeName") ?? "").replace("-", ""));
      const svg = el.closest("svg");
      if (svg && moves && /^[-\d]/.test(el.getAttribute("begin") ?? "0") && !hooksSay(svg, "paused")) movers.set(svg, `runs an SVG <${el.localName}>`);
    }
  }
  // Only what is still there counts: whether we glimpsed a loading spinner is a matter of luck.
  const seen = (/** @type {Part} */ p) => {
    if (isShown(p) || p.children.some(isShown)) return true;
    const animated = p.el.getAnimations({ subtree: true });
    const fades = animated.some((a) => a.effect instanceof KeyframeEffect && a.effect.getKeyframes().some((f) => "opacity" in f));
    // Held at its start, it may be transparent, flat or just outside its track.
    return animated.length > 0 && p.visible && (p.opacity > 0 || fades) && !!p.parent && p.parent.opacity > 0 && !isSpeck(reachable(grown(p.parent.rect, 1), p.outer));
  };
  const moving = parts.filter((p) => movers.has(p.el) && seen(p));
  return { faults: moving.map((p) => fault(p.el, `${called(p)} ${movers.get(p.el)} although the visitor prefers reduced motion. Stop it under prefers-reduced-motion: reduce.`)) };
}
