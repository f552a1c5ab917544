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
export const textBlock = (text) => el("pre", { tabIndex: 0 }, text);

export function choice(name, options, chosen) {
  const option = ([value, text]) => el("option", { value, selected: value === chosen }, text);
  return el("select", { name }, Object.entries(options).map(option));
}

/** Ctrl+Enter sends a form from inside a long text. A chat's frame may forbid forms, so the button's click counts. */
export function form(selector, onSubmit, ...children) {
  const element = el(selector, {}, ...children);
  const send = (event) => {
    event.preventDefault();
    if (element.reportValidity()) onSubmit();
  };
  element.onsubmit = send;
  element.onclick = (event) => void (event.target.type === "submit" && send(event));
  element.onkeydown = (event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && send(event));
  return element;
}

export function address(view, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return query ? `#${view}?${query}` : `#${view}`;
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
