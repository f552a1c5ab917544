// Parts that only the console needs: dialogs, and fields that outlive a reload.

import { button, el } from "./dom.js";

export const folded = (title, ...content) => el("details.card", {}, el("summary", {}, title), ...content);
export const labelled = (text, input) => el("label.field", {}, el("span", {}, text), input);

/** A link to a page of the web. Any other address stays text. */
export function webLink(url, text = url) {
  const label = el("bdi", {}, text || url);
  return /^https?:\/\//i.test(url) ? el("a", { href: url, target: "_blank", rel: "noreferrer" }, label) : label;
}

/** Shows a dialog, which Escape, its first button or a click beside it closes. */
export function showDialog(title, closeText, ...content) {
  const head = el("div.row", {}, el("h2", {}, title), el("span.end", {}, button(closeText, () => dialog.close())));
  const dialog = el("dialog", { ariaLabel: title }, el("div.card.stack", {}, head, ...content));
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** What is typed, chosen or ticked in `input` outlives a reload of this tab. Set it from code with `setText`. */
export function remembered(key, input) {
  const isTick = input.type === "checkbox";
  try {
    const kept = sessionStorage.getItem(key);
    if (kept !== null) Object.assign(input, isTick ? { checked: kept === "true" } : { value: kept });
  } catch {
    return input; // the browser forbids storage
  }
  input.addEventListener("input", () => sessionStorage.setItem(key, isTick ? input.checked : input.value));
  return input;
}

export function setText(input, text) {
  input.value = text;
  input.dispatchEvent(new Event("input"));
}

export function markCurrent(list, href) {
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.hash === href ? "true" : null;
}
