// The server: its MCP endpoints, which the console calls as any client does, and the console's own routes.

import { fill, problem } from "./dom.js";

// Not the page's own address, which may hold a password; fetch refuses those.
const base = location.origin + location.pathname;
const OFFLINE = "offline";
const RETRY_MS = 2000;
let lastId = 0;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const consoleUrl = (path, query = {}) => new URL(`console/${path}?${new URLSearchParams(query)}`, base);

export async function read(path, query, signal) {
  return (await request(consoleUrl(path, query), { signal })).json();
}

export async function change(path, fields = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  return (await request(consoleUrl(path), options)).json();
}

export const readFile = (path, signal) => request(consoleUrl(path), { signal });

/** A lost connection has one banner of its own, which goes when the server is back. */
export const failure = (error) => error.cause !== OFFLINE && error.name !== "AbortError" && problem(error.message);

export async function listTools(server) {
  return (await rpc(server, "tools/list", {})).tools;
}

export function callTool(server, name, args, { signal, onProgress } = {}) {
  const params = { name, arguments: args, _meta: { progressToken: "console" } };
  return rpc(server, "tools/call", params, signal, onProgress);
}

export const textOf = (result) => result.content.find((block) => block.type === "text")?.text ?? "";

/** Repeats `step` until it returns true or `signal` ends it. A failure shows in `trouble`, and is tried again unless
 * the request itself is at fault. */
export async function poll(step, pauseMs, signal, trouble) {
  while (!signal.aborted) {
    try {
      const isFinished = !document.hidden && (await step());
      if (!signal.aborted) fill(trouble);
      if (isFinished) return;
      await pause(pauseMs);
    } catch (error) {
      if (signal.aborted) return;
      if (trouble.textContent !== error.message) fill(trouble, failure(error));
      if ([400, 403, 404, 422].includes(error.cause)) return;
      await pause(RETRY_MS);
    }
  }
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
    throw new Error("The server does not answer.", { cause: OFFLINE });
  });
  fill(document.querySelector("#connection"));
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  const reason = isJson ? (await response.json()).error : (await response.text()).slice(0, 300);
  throw new Error(reason?.message ?? (reason || `The server answered HTTP ${response.status}.`), {
    cause: response.status,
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
