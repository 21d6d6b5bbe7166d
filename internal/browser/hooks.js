// The one script that runs among the page's own. It notes what the DOM cannot
// tell (pending timers, click handlers, interest in scrolling) and answers the
// scripts in page/ through events, the only thing that the two worlds share.
(() => {
  if (window !== top) return;

  // The same page gives the same pixels, even if it shuffles.
  let seed = 0x2f6e2b1;
  Math.random = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;

  /** Timers still to fire, by id. @type {Map<number, {delay: number, repeats: boolean, slow: boolean}>} */
  const timers = new Map();
  /** What intervals too slow to wait for would do, by id. @type {Map<number, () => void>} */
  const ticks = new Map();
  /** How often each delay has run out: a chain of timeouts is an interval by another name. @type {Map<number, number>} */
  const fired = new Map();
  /** @type {WeakSet<EventTarget>} */
  const clickable = new WeakSet();
  /** The browser holds every SVG still for us. These the page paused itself. @type {WeakSet<Element>} */
  const paused = new WeakSet();
  /** @type {Set<number>} */
  const frames = new Set();
  let firings = 0;
  let watchesScroll = false;
  let watchesKeys = false;
  let awaitsReplies = false;
  const { clearTimeout, cancelAnimationFrame, CustomEvent, JSON, Proxy, Reflect } = window;

  /**
   * Replaces a method and keeps its name, length and native look.
   * @param {any} owner
   * @param {string} name
   * @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around
   */
  function wrap(owner, name, around) {
    owner[name] = new Proxy(owner[name], {
      apply: (method, self, args) => around((...given) => Reflect.apply(method, self, given), args, self),
    });
  }

  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (call, [callback, wait, ...rest]) => {
      if (typeof callback !== "function") return call(callback, wait, ...rest);
      const delay = Number(wait) || 0;
      const id = call(() => {
        if (name === "setTimeout") timers.delete(id);
        fired.set(delay, (fired.get(delay) ?? 0) + 1);
        firings++;
        callback.apply(window, rest);
      }, wait);
      const slow = name === "setInterval" && delay > 500 && delay <= 15_000;
      if (slow) ticks.set(id, () => callback.apply(window, rest));
      timers.set(id, { delay, slow, repeats: name === "setInterval" || (fired.get(delay) ?? 0) >= 2 || firings > 50 });
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (call, [id]) => (timers.delete(id), ticks.delete(id), call(id)));
  }
  wrap(window, "requestAnimationFrame", (call, [callback]) => {
    const id = call((/** @type {number} */ now) => (frames.delete(id), callback(now)));
    frames.add(id);
    return id;
  });
  wrap(window, "cancelAnimationFrame", (call, [id]) => (frames.delete(id), call(id)));
  wrap(SVGSVGElement.prototype, "pauseAnimations", (call, _, svg) => (paused.add(svg), call()));
  wrap(SVGSVGElement.prototype, "unpauseAnimations", (call, _, svg) => (paused.delete(svg), call()));
  // Their answers come by ways that the network's events do not show.
  for (const [owner, name] of /** @type {const} */ ([[IDBFactory, "open"], [Worker, "postMessage"]])) {
    wrap(owner.prototype, name, (call, args) => ((awaitsReplies = true), call(...args)));
  }
  for (const name of /** @type {const} */ (["WebSocket", "EventSource"])) {
    Reflect.set(window, name, new Proxy(window[name], { construct: (...args) => ((awaitsReplies = true), Reflect.construct(...args)) }));
  }
  wrap(Element.prototype, "animate", (call, args) => (dispatchEvent(new CustomEvent("gauntlet:animated")), call(...args)));
  wrap(IntersectionObserver.prototype, "observe", (call, args) => ((watchesScroll = true), call(...args)));

  addEventListener("gauntlet:ask", () => {
    const detail = JSON.stringify({
      timers: [...timers.values()].slice(0, 1000), drawing: frames.size > 0, awaitsReplies,
      watchesScroll: watchesScroll || !!window.onscroll, watchesKeys: watchesKeys || !!(window.onkeydown ?? document.onkeydown ?? document.body?.onkeydown),
    });
    dispatchEvent(new CustomEvent("gauntlet:answer", { detail }));
  });
  // Loops end here, so the page holds still. What it starts later, such as a focus handler's timer, runs.
  addEventListener("gauntlet:hold", () => {
    for (const id of timers.keys()) clearTimeout(id);
    for (const id of frames) cancelAnimationFrame(id);
  });
  addEventListener("gauntlet:tick", () => ticks.forEach((tick) => queueMicrotask(tick)));
  /** @type {Record<string, (element: HTMLElement) => unknown>} */
  const questions = { clickable: (element) => element.onclick || clickable.has(element), paused: (element) => paused.has(element) };
  for (const [name, answer] of Object.entries(questions)) {
    addEventListener(`gauntlet:${name}`, (event) => answer(/** @type {HTMLElement} */ (event.composedPath()[0])) && event.preventDefault(), true);
  }

  wrap(EventTarget.prototype, "addEventListener", (call, args, self) => {
    const target = self ?? window;
    if (["click", "mousedown", "pointerdown"].includes(args[0])) clickable.add(target);
    if (args[0] === "keydown") watchesKeys = true;
    if (args[0] === "scroll" && (target === window || target === document)) watchesScroll = true;
    return call(...args);
  });
})();
