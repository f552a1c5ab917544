// Picks a rectangle on a picture, by dragging or by keyboard. Inside, the box is in fractions of the picture.

import { el } from "./dom.js";

const STEP = 0.05;
const LEAST_DRAG_PX = 6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GROWTH = { "+": 1, "=": 1, "-": -1 };
const MIDDLE = { x: 0.25, y: 0.25, width: 0.5, height: 0.5 };

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** `area` is the x, y, width and height of the original that `source` shows, in the shares `filled` of its width and
 * height; the rest is padding, and is hidden. `onPick` gets "x,y,width,height". */
export function regionPicker({ source, area, filled }, onPick) {
  const [left, top, width, height] = area;
  const label = el("span", { ariaLive: "polite" });
  const frame = el("div.frame", { hidden: true }, label);
  const image = el("img", { src: source, alt: "", draggable: false });
  const picker = el("div.picker", { tabIndex: 0, role: "application" }, image, frame);
  picker.ariaLabel = "Picture. Arrow keys move a frame, Shift and arrow keys size it, Enter zooms to it.";
  picker.style.setProperty("--shape", width / height);
  [image.style.width, image.style.height] = filled.map((share) => `${100 / share}%`);
  let box = MIDDLE;
  let anchor = null;

  function inPixels() {
    const x = Math.min(width - 1, Math.round(box.x * width));
    const y = Math.min(height - 1, Math.round(box.y * height));
    const across = clamp(Math.round(box.width * width), 1, width - x);
    const down = clamp(Math.round(box.height * height), 1, height - y);
    return [left + x, top + y, across, down].join(",");
  }

  function draw(next) {
    box = next;
    const sides = { left: box.x, top: box.y, width: box.width, height: box.height };
    for (const [name, share] of Object.entries(sides)) frame.style[name] = `${share * 100}%`;
    label.textContent = inPixels();
    frame.hidden = false;
  }

  function pointAt(event) {
    const bounds = picker.getBoundingClientRect();
    const x = clamp((event.clientX - bounds.left) / bounds.width, 0, 1);
    return { x, y: clamp((event.clientY - bounds.top) / bounds.height, 0, 1) };
  }

  function dismiss() {
    [box, anchor, frame.hidden] = [MIDDLE, null, true];
  }

  picker.onpointerdown = (event) => {
    // A finger scrolls the page, unless the user has asked to draw with it.
    if (event.button !== 0 || (event.pointerType === "touch" && !picker.classList.contains("drawing"))) return;
    dismiss();
    anchor = pointAt(event);
    picker.setPointerCapture(event.pointerId);
  };
  picker.onpointermove = (event) => anchor && draw(between(anchor, pointAt(event)));
  picker.onpointercancel = dismiss;
  picker.onpointerup = () => {
    if (anchor && Math.min(frame.offsetWidth, frame.offsetHeight) >= LEAST_DRAG_PX) onPick(inPixels());
    dismiss();
  };
  picker.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") onPick(inPixels());
    else if (event.key === "Escape" && !frame.hidden) dismiss();
    else if (event.key in ARROWS || event.key in GROWTH) draw(nudged(box, event));
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return picker;
}

function between(one, other) {
  const [x, y] = [Math.min(one.x, other.x), Math.min(one.y, other.y)];
  return { x, y, width: Math.abs(one.x - other.x), height: Math.abs(one.y - other.y) };
}

function nudged(box, { key, shiftKey }) {
  const [across, down] = (ARROWS[key] ?? [GROWTH[key], GROWTH[key]]).map((steps) => steps * STEP);
  const resizes = shiftKey || key in GROWTH;
  const width = clamp(box.width + resizes * across, STEP, 1);
  const height = clamp(box.height + resizes * down, STEP, 1);
  const [x, y] =
    key in GROWTH
      ? [box.x + (box.width - width) / 2, box.y + (box.height - height) / 2]
      : [box.x + !resizes * across, box.y + !resizes * down];
  return { x: clamp(x, 0, 1 - width), y: clamp(y, 0, 1 - height), width, height };
}
