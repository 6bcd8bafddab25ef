// Safe clicks. Every button and checkbox passes this one guard, which knows it by its name and its row's `data-of`.
// A control is held for a moment after it was pressed, after it took another's place, and after it came under the
// pointer or was handed the keyboard. So neither a double click nor a redraw makes an action land on the wrong row.

const HOLD_MS = 800;
const GUARDED = ":is(main, dialog, #toasts) :is(button, input[type=checkbox])";
const holds = new Map();  // by a control's name: until when it ignores the pointer, and the keyboard
let pointer = null;
let holdTimer = 0;

function nameOf(control) {
  const own = control.id || control.ariaLabel || control.getAttribute("href") || control.textContent;
  return `${control.closest("[data-of]")?.dataset.of ?? ""} ${own}`;
}

function hold(name, keyboardToo = false) {
  const until = performance.now() + HOLD_MS;
  holds.set(name, { pointer: until, keyboard: keyboardToo ? until : holds.get(name)?.keyboard ?? 0 });
}

function showHolds() {
  for (const [name, until] of holds) if (until.pointer <= performance.now()) holds.delete(name);
  for (const control of document.querySelectorAll(GUARDED)) {
    control.ariaDisabled = holds.has(nameOf(control)) ? "true" : null;
  }
  clearTimeout(holdTimer);
  const next = Math.min(...[...holds.values()].map((until) => until.pointer));
  if (holds.size) holdTimer = setTimeout(showHolds, next - performance.now() + 1);
}

function controlsOnScreen() {
  return [...($("dialog").open ? $("dialog") : document).querySelectorAll(GUARDED)]
    .map((control) => ({ name: nameOf(control), box: control.getBoundingClientRect() }))
    .filter(({ box }) => box.width && box.bottom > 0 && box.top < innerHeight);
}

function underPointer() {
  const control = pointer && document.elementFromPoint(...pointer)?.closest(GUARDED);
  return control && nameOf(control);
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Whatever changes the page does so inside this. */
function steadily(change) {
  const [before, wasUnder] = [controlsOnScreen(), underPointer()];
  change();
  for (const { name, box } of controlsOnScreen()) {
    const there = before.filter((other) => overlap(other.box, box));
    if (there.length && there.every((other) => other.name !== name)) hold(name);
  }
  const isUnder = underPointer();
  if (isUnder && isUnder !== wasUnder) hold(isUnder);
  showHolds();
}

/** Notes where the keyboard is in a region. The result puts it back, or on the same control of the next row. */
function keyboardPlace(region) {
  const focused = document.activeElement;
  if (!region || focused === region || !region.contains(focused)) return () => {};
  const controls = () => [...region.querySelectorAll("a, button, input, select, summary")];
  const peers = () => controls().filter((each) => each.matches(GUARDED) && each.type === focused.type
    && each.textContent === focused.textContent);
  const [name, rank] = [nameOf(focused), peers().indexOf(focused)];
  return () => {
    const same = controls().find((each) => nameOf(each) === name);
    const next = !same && rank >= 0 && (peers()[rank] ?? peers().at(-1));
    if (next) hold(nameOf(next), true);
    (same || next || region).focus({ preventScroll: !next });
    if (same?.type === "search") same.selectionStart = same.value.length;
  };
}

function guardClick(event) {
  const control = event.target.closest(GUARDED);
  if (!control) return;
  const [name, isButton, byKeyboard] = [nameOf(control), control.localName === "button", event.detail === 0];
  const until = holds.get(name)?.[byKeyboard ? "keyboard" : "pointer"];
  if (until > performance.now() || (isButton && event.detail > 1)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (isButton) {
    hold(name, control.type === "button");  // a form guards its own sending, and may be sent again at once
    setTimeout(showHolds);
  }
}

function guardClicks() {
  const follow = (event) => { pointer = [event.clientX, event.clientY]; };
  addEventListener("pointermove", follow, true);
  addEventListener("pointerdown", follow, true);
  addEventListener("click", guardClick, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.target.matches(GUARDED)
    && event.preventDefault(), true);
}
