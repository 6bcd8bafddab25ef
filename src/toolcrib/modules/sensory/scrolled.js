// The most pixels that a large panel or frame keeps out of sight by scrolling.
() => {
  const root = document.documentElement;
  // The body's overflow is the window's, unless the root has its own.
  const scrollsWindow = element => element === root
    || (element === document.body && getComputedStyle(root).overflowY === "visible");
  const hiddenIn = element => {
    if (element.clientWidth < innerWidth / 3 || element.clientHeight < Math.min(innerHeight / 3, 250)) return 0;
    const framed = element.contentDocument?.scrollingElement;
    if (!framed && (scrollsWindow(element) || !/auto|scroll/.test(getComputedStyle(element).overflowY))) return 0;
    const {scrollHeight, clientHeight} = framed ?? element;
    return element.checkVisibility({visibilityProperty: true}) ? scrollHeight - clientHeight : 0;
  };
  const most = tree => [...tree.querySelectorAll("*")].reduce(
    (found, element) => Math.max(found, hiddenIn(element), element.shadowRoot ? most(element.shadowRoot) : 0), 0);
  const hidden = most(document);
  return hidden > 4 ? hidden : 0;
}
