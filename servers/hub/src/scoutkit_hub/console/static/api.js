// The server: its MCP endpoints, which the console calls as any client does, and the console's own routes.

import { fill, problem } from "./dom.js";
import { OFFLINE, REFUSED, RETRY_MS, pause } from "./polling.js";
import { answerOf } from "./tool_results.js";

// Not the page's own address, which may hold a password; fetch refuses those.
const base = location.origin + location.pathname;
let lastId = 0;

/** Going to the present address shows it anew. */
export function go(href) {
  if (location.hash === href) dispatchEvent(new Event("hashchange"));
  else location.hash = href;
}

export const consoleUrl = (path, query = {}) => new URL(`console/${path}?${new URLSearchParams(query)}`, base);

export async function read(path, query, signal) {
  return (await request(consoleUrl(path, query), { signal })).json();
}

export async function change(path, fields = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  return (await request(consoleUrl(path), options)).json();
}

export const readFile = (path, signal) => request(consoleUrl(path), { signal });

export async function listTools(server) {
  const { tools } = await rpc(server, "tools/list", {});
  return tools.filter((tool) => tool._meta?.ui?.visibility?.includes("model") ?? true);
}

export function callTool(server, name, args, { signal, onProgress } = {}) {
  const params = { name, arguments: args, _meta: { progressToken: "console" } };
  return rpc(server, "tools/call", params, signal, onProgress);
}

/** A tool's text. */
export async function useTool(server, name, args, signal) {
  return answerOf(await callTool(server, name, args, { signal }));
}

async function tellOffline() {
  const banner = document.querySelector("#connection");
  if (banner.firstChild) return;
  fill(banner, problem("The server does not answer. Is scoutkit serve running? This page keeps trying."));
  do await pause(RETRY_MS);
  while (banner.firstChild && !(await fetch(new URL("healthz", base)).catch(() => null))?.ok);
  fill(banner);
}

async function request(url, options) {
  const response = await fetch(url, options).catch((error) => {
    if (error.name === "AbortError") throw error;
    tellOffline();
    throw new Error("The server did not answer. Try again when it is back.", { cause: OFFLINE });
  });
  fill(document.querySelector("#connection"));
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  const reason = isJson ? (await response.json()).error : (await response.text()).slice(0, 300);
  throw new Error(reason?.message ?? (reason || `The server answered HTTP ${response.status}.`), {
    cause: [400, 403, 404, 422].includes(response.status) && REFUSED,
  });
}

async function rpc(server, method, params, signal, onProgress) {
  const id = ++lastId;
  const response = await request(new URL(`${server}/mcp`, base), {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id, method, params }),
    signal,
  });
  let answer;
  for await (const message of events(response)) {
    if (message.method === "notifications/progress") onProgress?.(message.params.message);
    else if (message.id === id) answer = message;
  }
  if (!answer?.result) throw new Error(answer?.error.message ?? "The connection ended before the answer. Try again.");
  return answer.result;
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) if (/^data:\s*\{/.test(line)) yield JSON.parse(line.slice("data:".length));
  }
}
