// The chat that shows this view, spoken to as MCP Apps lays down: JSON-RPC over postMessage.

import { button, el } from "./dom.js";
import { REFUSED } from "./polling.js";
import { answerOf } from "./tool_results.js";

const INLINE_PX = 640;
const MOST_FAILURES = 3;
const waiting = new Map();
const context = {};
let lastId = 0;
let failures = 0;

const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function request(method, params) {
  post({ id: ++lastId, method, params });
  return new Promise((resolve, reject) => waiting.set(lastId, { resolve, reject }));
}

/** A tool's text. */
export async function useTool(name, args, signal) {
  const result = await request("tools/call", { name, arguments: args }).catch((error) => {
    // The host may be asking its user each time, so it is not asked for ever.
    throw new Error(error.message, { cause: ++failures >= MOST_FAILURES && REFUSED });
  });
  failures = 0;
  signal?.throwIfAborted();
  return answerOf(result);
}

/** Says `text` to the assistant, as the user's next turn. */
export async function tell(text) {
  const { isError } = await request("ui/message", { role: "user", content: [{ type: "text", text }] }).catch(() => ({ isError: true }));
  if (isError) throw new Error(`This chat did not take the message. Send it yourself: ${text}`);
}

export async function openLink(url) {
  return !(await request("ui/open-link", { url }).catch(() => ({ isError: true }))).isError;
}

/** `handlers` are by the notification's last word. Gives the bar under the view, for its buttons. */
export async function connect(handlers) {
  const bar = el("div.row.bar");
  const isFull = () => context.displayMode === "fullscreen";
  const expand = button("", async () => {
    const { mode } = await request("ui/request-display-mode", { mode: isFull() ? "inline" : "fullscreen" });
    follow({ displayMode: mode });
  });

  function follow(changes) {
    const { theme, styles, containerDimensions: room, availableDisplayModes: modes } = Object.assign(context, changes);
    const { style } = document.documentElement;
    const fills = isFull() || Boolean(room?.height);
    style.colorScheme = theme ?? "";
    for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value ?? "");
    style.setProperty("--height", fills ? "100vh" : `${Math.min(room?.maxHeight ?? INLINE_PX, INLINE_PX)}px`);
    style.setProperty("--room", "calc(var(--height) - 4rem)");
    document.body.classList.toggle("filling", fills);
    Object.assign(expand, { hidden: !modes?.includes("fullscreen"), textContent: isFull() ? "Shrink" : "Expand" });
  }

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params, result, error } = data;
    if (method) {
      ({ ...handlers, "host-context-changed": follow })[method.split("/").at(-1)]?.(params);
      if (id !== undefined) post(["ping", "ui/resource-teardown"].includes(method) ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
    } else {
      waiting.get(id)?.[error ? "reject" : "resolve"](error ? new Error(error.message) : result);
      waiting.delete(id);
    }
  });
  // A view may not open a page itself.
  addEventListener("click", async (event) => {
    const link = event.target.closest("a[href^=http]");
    if (!link) return;
    event.preventDefault();
    if (!(await openLink(link.href))) link.replaceWith(link.href);
  });

  const { hostContext } = await request("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: document.title, version: document.documentElement.dataset.version },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  });
  follow(hostContext);
  expand.classList.add("end");
  bar.append(expand);
  document.body.append(bar);
  post({ method: "ui/notifications/initialized" });
  const tellSize = () => post({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.getBoundingClientRect().height) } });
  new ResizeObserver(tellSize).observe(document.body);
  return bar;
}
