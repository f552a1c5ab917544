// Runs any tool from a form.

import { callTool, listTools } from "./api.js";
import { address, busy, el, fill, form, hint, submitButton, textBlock } from "./dom.js";
import { markCurrent, setText } from "./forms.js";
import { failure, poll } from "./polling.js";
import { showResult } from "./result.js";
import { schemaFields } from "./schema_form.js";

const SERVERS = ["search", "research", "images"];

export function toolsView() {
  const menu = el("nav.menu.aside.broad", { ariaLabel: "Tools" });
  const picker = el("select.narrow", { ariaLabel: "Tool", onchange: () => (location.hash = picker.value) });
  const trouble = el("div");
  const stage = el("div");
  const panels = new Map();

  async function load() {
    const lists = await Promise.all(SERVERS.map(listTools));
    const groups = SERVERS.map((server, index) => {
      const links = lists[index].map((tool) => {
        const href = address("tools", { server, tool: tool.name });
        panels.set(href, toolPanel(server, tool, readPage));
        return el("a.code", { href }, tool.name);
      });
      return el("div", {}, el("h2", {}, server), links);
    });
    const option = (link) => el("option", { value: link.hash }, link.textContent);
    const options = (group) => Array.from(group.querySelectorAll("a"), option);
    fill(menu, groups);
    fill(picker, groups.map((group, index) => el("optgroup", { label: SERVERS[index] }, options(group))));
    return true;
  }

  // The address alone never runs a tool, or a link on another site could.
  function readPage(url) {
    const href = address("tools", { server: "research", tool: "read_url" });
    const panel = panels.get(href);
    for (const input of panel.querySelectorAll("input, textarea")) setText(input, input.name === "url" ? url : "");
    fill(stage, panel);
    panel.querySelector("form").requestSubmit();
    panel.querySelector("section").focus();
    location.hash = href;
  }

  async function show({ server, tool }, signal) {
    if (!panels.size) await poll(load, 500, signal, trouble);
    if (signal.aborted) return;
    const wanted = address("tools", { server, tool });
    const href = panels.has(wanted) ? wanted : panels.keys().next().value;
    const wasChosen = menu.contains(document.activeElement);
    markCurrent(menu, href);
    picker.value = href;
    if (stage.firstChild !== panels.get(href)) fill(stage, panels.get(href));
    if (wasChosen) stage.querySelector("input, textarea, select, button").focus();
  }

  return { element: el("section.split", {}, el("div.stack", {}, picker, trouble, stage), menu), show };
}

function toolPanel(server, tool, readPage) {
  const fields = schemaFields(tool);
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
    reveal();
    try {
      const result = await callTool(server, tool.name, values, { signal, onProgress: (text) => fill(status, text) });
      fill(output, sent, showResult(result, (performance.now() - started) / 1000, readPage));
      reveal();
    } catch (error) {
      if (!signal.aborted) fill(output, sent, failure(error));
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
  const card = el("section.card.stack", { ariaLabel: "Result", tabIndex: -1 }, el("h2", {}, "Result"), output);

  function reveal() {
    const { top } = card.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) card.scrollIntoView();
  }

  return el("div.pair", {}, request, card);
}
