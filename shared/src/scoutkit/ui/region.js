// Zooming into a picture: by buttons, by dragging or by keyboard. Inside the picker, the box is in fractions of the picture.

import { button, el } from "./dom.js";

const STEP = 0.05;
const LEAST_DRAG_PX = 6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GROWTH = { "+": 1, "=": 1, "-": -1 };
const MIDDLE = { x: 0.25, y: 0.25, width: 0.5, height: 0.5 };

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** Puts `element` where `box` lies in `frame`. Each is x, y, width and height in the original's pixels. */
export function placed(element, box, frame) {
  const shares = [(box[0] - frame[0]) / frame[2], (box[1] - frame[1]) / frame[3], box[2] / frame[2], box[3] / frame[3]];
  const [left, top, width, height] = shares.map((share) => `${share * 100}%`);
  Object.assign(element.style, { left, top, width, height });
  return element;
}

/** The picture fills the shares `filled` of the width and height of `source`. The rest is padding, and is hidden. */
export function layer({ source, area, filled }, frame) {
  const image = el("img", { src: source, alt: "", draggable: false });
  [image.style.width, image.style.height] = filled.map((share) => `${100 / share}%`);
  return placed(el("div.layer", {}, image), area, frame);
}

/** `stage` is a picker, or holds some. `onZoom` gets a box, or nothing for the whole picture. */
export function zoomButtons(stage, area, size, onZoom) {
  const isWhole = area[2] >= size[0] && area[3] >= size[1];

  function zoomBy(factor) {
    const sides = size.map((whole, axis) => clamp(Math.round(area[axis + 2] * factor), 1, whole));
    const start = (side, axis) => clamp(Math.round(area[axis] + (area[axis + 2] - side) / 2), 0, size[axis] - side);
    onZoom(String(sides) === String(size) ? null : [...sides.map(start), ...sides]);
  }

  const named = (text, act, disabled) => Object.assign(button(text, act), { name: text, disabled });
  const draw = el("button.by-touch", { type: "button", ariaPressed: "false" }, "Zoom by dragging");
  draw.onclick = () => void (draw.ariaPressed = String(stage.classList.toggle("drawing")));
  return [
    named("Zoom in", () => zoomBy(0.5), false),
    named("Zoom out", () => zoomBy(2), isWhole),
    isWhole ? el("small.hint.by-mouse", {}, "or drag over a region") : named("Whole picture", () => onZoom(null), false),
    draw,
  ];
}

/** `content` shows the `area` of the original. `onPick` gets a box in the original's pixels. */
export function regionPicker(area, content, onPick) {
  const [left, top, width, height] = area;
  const label = el("span", { ariaLive: "polite" });
  const frame = el("div.frame", { hidden: true }, label);
  const picker = el("div.picker", { tabIndex: 0, role: "application" }, content, frame);
  picker.ariaLabel = "Picture. Arrow keys move a frame, Shift and arrow keys size it, Enter zooms to it.";
  picker.style.setProperty("--shape", width / height);
  let box = MIDDLE;
  let anchor = null;

  function inPixels() {
    const x = Math.min(width - 1, Math.round(box.x * width));
    const y = Math.min(height - 1, Math.round(box.y * height));
    const across = clamp(Math.round(box.width * width), 1, width - x);
    const down = clamp(Math.round(box.height * height), 1, height - y);
    return [left + x, top + y, across, down];
  }

  function draw(next) {
    box = next;
    placed(frame, [box.x, box.y, box.width, box.height], [0, 0, 1, 1]);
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
    if (event.button !== 0 || (event.pointerType === "touch" && !picker.closest(".drawing"))) return;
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
