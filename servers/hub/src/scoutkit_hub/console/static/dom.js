// Every element is made here, and text enters the page only as text nodes.

/** `el("a.card.wide", {href}, "text", child)`. Children that are false, null or "" are left out. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const problem = (text) => el("p.problem", { role: "alert" }, text);
export const notice = (text) => el("p.problem.mild", {}, text);
export const hint = (...content) => el("p.hint", {}, ...content);
export const busy = (text) => el("p.hint.busy", { role: "status" }, text);
export const badge = (text, tone = "plain") => el(`span.badge.${tone}`, {}, text);
export const button = (text, onclick) => el("button", { type: "button", onclick }, text);
export const submitButton = (text) => el("button.primary", { type: "submit" }, text);

export const folded = (title, ...content) => el("details.card", {}, el("summary", {}, title), ...content);
export const labelled = (text, input) => el("label.field", {}, el("span", {}, text), input);

export function choice(name, options, chosen) {
  const option = ([value, text]) => el("option", { value, selected: value === chosen }, text);
  return el("select", { name }, Object.entries(options).map(option));
}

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

/** What is typed into `input` outlives a reload of this tab. Set it from code with `setText`. */
export function remembered(key, input) {
  try {
    input.value = sessionStorage.getItem(key) ?? input.value;
  } catch {
    return input; // the browser forbids storage
  }
  input.addEventListener("input", () => sessionStorage.setItem(key, input.value));
  return input;
}

export function setText(input, text) {
  input.value = text;
  input.dispatchEvent(new Event("input"));
}

/** Ctrl+Enter sends a form from inside a long text. */
export function form(selector, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onsubmit(event);
  return el(selector, { onsubmit, onkeydown: (event) => void onkeydown(event) }, ...children);
}

export function address(view, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return query ? `#${view}?${query}` : `#${view}`;
}

export function markCurrent(list, href) {
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.hash === href ? "true" : null;
}

/** Calls `draw` only when the data has changed, so that polling disturbs neither focus nor a selection. */
export function whenChanged(draw) {
  let drawn;
  return (data) => {
    const text = JSON.stringify(data);
    if (text !== drawn) draw(data);
    drawn = text;
  };
}
