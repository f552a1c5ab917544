// The picture view. It opens on what the tool was asked for, and the person goes on from there.

import { busy, fill, hint, problem } from "./dom.js";
import { connect, tell, useTool } from "./host.js";
import { picturesPart } from "./pictures.js";
import { plainWords } from "./polling.js";
import { textOf } from "./tool_results.js";
import { picturesAt } from "./viewer.js";

const STATE_NAMES = { directory_path: "folder", file_path: "file", other_path: "other" };
const FOR_THE_MODEL = ["details", "thumbnails", "limit", "cursor", "max_size"];
const TAKEN_AS_TYPED = [...Object.keys(STATE_NAMES), "text", "shows", "pattern"];
const main = document.querySelector("main");
let visit = new AbortController();
let opening = {};

const ask = async (query, signal) =>
  JSON.parse(await useTool("picture_view", { request: String(new URLSearchParams(query)) }, signal));
const pictures = picturesPart({ ask, useTool, tell, go });

function go(href) {
  visit.abort();
  visit = new AbortController();
  main.scrollTop = 0;
  pictures.show(Object.fromEntries(new URLSearchParams(href.split("?")[1])), visit.signal);
}

/** Arguments come as the model spelled them. */
function stateOf(given) {
  const isUnset = (name, value) => /^(null|undefined|false|0)$/i.test(value) && !TAKEN_AS_TYPED.includes(name);
  const entries = Object.entries(given)
    .map(([name, value]) => [name.replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase(), String(value ?? "")])
    .filter(([name, value]) => !FOR_THE_MODEL.includes(name) && !isUnset(name, value));
  return Object.fromEntries(entries.map(([name, value]) => [STATE_NAMES[name] ?? name, value]));
}

addEventListener("click", (event) => {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href?.startsWith("#")) return;
  event.preventDefault();
  go(href);
});
addEventListener("keydown", (event) => event.key === "Escape" && !event.defaultPrevented && pictures.back());

fill(main, busy("Looking"));
await connect({
  "tool-input": ({ arguments: given = {} }) => (opening = stateOf(given)),
  "tool-result"(result) {
    fill(main, result.isError ? problem(plainWords(textOf(result))) : pictures.element);
    if (!result.isError) go(picturesAt(opening));
  },
  "tool-cancelled": () => fill(main, hint("This was cancelled.")),
  "resource-teardown": () => visit.abort(),
});
