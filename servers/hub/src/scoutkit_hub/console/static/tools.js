// Runs any tool from a form.

import { callTool, listTools, poll } from "./api.js";
import { address, busy, el, fill, form, hint, markCurrent, problem, submitButton } from "./dom.js";
import { showResult, textBlock } from "./result.js";
import { schemaFields } from "./schema_form.js";

const SERVERS = ["search", "research", "images"];

export function toolsView() {
  const menu = el("nav.menu", { ariaLabel: "Tools" });
  const trouble = el("div");
  const stage = el("div");
  const panels = new Map();

  async function load() {
    const lists = await Promise.all(SERVERS.map(listTools));
    const groups = SERVERS.map((server, index) => {
      const links = lists[index].map((tool) => {
        const href = address("tools", { server, tool: tool.name });
        panels.set(href, toolPanel(server, tool));
        return el("a.code", { href }, tool.name);
      });
      return el("div", {}, el("h2", {}, server), links);
    });
    fill(menu, groups);
    return true;
  }

  async function show({ server, tool }, signal) {
    if (!panels.size) await poll(load, 500, signal, trouble);
    if (signal.aborted) return;
    const wanted = address("tools", { server, tool });
    const href = panels.has(wanted) ? wanted : panels.keys().next().value;
    const wasChosen = menu.contains(document.activeElement);
    markCurrent(menu, href);
    fill(stage, panels.get(href));
    if (wasChosen) stage.querySelector("input, textarea, select, button").focus();
  }

  return { element: el("section.split", {}, menu, el("div", {}, trouble, stage)), show };
}

function toolPanel(server, tool) {
  const fields = schemaFields(tool.inputSchema);
  const output = el("div.stack", {}, hint("Run the tool to see its result."));
  let running = new AbortController();

  async function run() {
    running.abort();
    running = new AbortController();
    const { signal } = running;
    const values = fields.values();
    const sent = el("p.code.hint", {}, `${tool.name}(${JSON.stringify(values).slice(0, 500)})`);
    const status = busy("Running");
    const started = performance.now();
    fill(output, sent, status);
    try {
      const result = await callTool(server, tool.name, values, { signal, onProgress: (text) => fill(status, text) });
      fill(output, sent, showResult(result, (performance.now() - started) / 1000));
    } catch (error) {
      if (!signal.aborted) fill(output, sent, problem(error.message));
    }
  }

  const request = form(
    "form.card.stack",
    run,
    el("h1.code", {}, tool.name),
    el("p", {}, tool.description),
    fields.element,
    el("p.row", {}, submitButton("Run"), el("small.hint", {}, "or Ctrl+Enter")),
    el("details", {}, el("summary", {}, "The definition that the model sees"), textBlock(JSON.stringify(tool, null, 2))),
  );
  request.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  };
  const result = el("section.card.stack", { ariaLabel: "Result" }, el("h2", {}, "What the model gets"), output);
  return el("div.pair", {}, request, result);
}
