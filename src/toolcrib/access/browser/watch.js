// Runs before a page's own scripts, and notes what the page is still waiting for.
(() => {
  const expected = new Map();  // what will happen, and when
  const now = performance.now.bind(performance);
  let generation = 0, changed = 0;

  // A timer that keeps setting itself is a clock or a poll, so only its first few rounds are waited for.
  const expect = (key, round, delay) => { if (round <= 3) expected.set(key, now() + (Number(delay) || 0)); };
  const track = (setter, canceller, kind, repeats) => {
    const start = window[setter], cancel = window[canceller];
    window[setter] = (action, ...rest) => {
      if (typeof action !== "function") return start(action, ...rest);
      let round = generation + 1;
      const id = start(function (...values) {
        expected.delete(kind + id);
        generation = round;
        if (repeats) expect(kind + id, ++round, rest[0]);
        try { return action.apply(this, values); } finally { generation = 0; }
      }, ...rest);
      expect(kind + id, round, rest[0]);
      return id;
    };
    window[canceller] = id => { expected.delete(kind + id); cancel(id); };
  };
  track("setTimeout", "clearTimeout", "timer");
  track("setInterval", "clearInterval", "timer", true);
  track("requestAnimationFrame", "cancelAnimationFrame", "frame");
  track("requestIdleCallback", "cancelIdleCallback", "idle");

  // A socket is waited for until its first message.
  window.WebSocket = new Proxy(WebSocket, {construct(...given) {
    const socket = Reflect.construct(...given);
    expected.set(socket, now());
    for (const event of ["message", "close"]) socket.addEventListener(event, () => expected.delete(socket));
    return socket;
  }});

  // A script that can't be parsed throws without a stack, and only this event knows the place.
  addEventListener("error", ({error, filename, lineno, colno}) => {
    if (error instanceof SyntaxError && filename && !error.stack?.includes("\n")) {
      error.stack = `${error}\n    at ${filename}:${lineno}:${colno}`;
    }
  });

  addEventListener("DOMContentLoaded", () => {
    new MutationObserver(() => { changed = now(); })
      .observe(document, {childList: true, characterData: true, subtree: true});
  });

  const isThin = () => {
    const body = document.querySelector("main, [role=main]") || document.body;
    if (!body) return true;
    if (body.querySelector("[aria-busy=true]")) return true;
    return body.getElementsByTagName("*").length < 300 && (body.innerText || "").length < 1000;
  };

  // A page with little text yet is given longer than one that already has its content.
  Object.defineProperty(window, Symbol.for("toolcrib.state"), {value: () => {
    const thin = isThin();
    const horizon = now() + (thin ? 5000 : 1000);
    const refresh = document.querySelector("meta[http-equiv=refresh i]");
    const busy = document.readyState !== "complete"
      || (changed > 0 && now() - changed < (thin ? 100 : 30))
      || [...expected.values()].some(due => due < horizon)
      || (thin && refresh !== null && parseFloat(refresh.content) <= 3);
    return [busy, thin];
  }});
})();
//# sourceURL=toolcrib-watch.js
