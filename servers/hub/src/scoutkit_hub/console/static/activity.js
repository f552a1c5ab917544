// Calls, timings, provider health and spend since the server started.

import { callTool, poll, read, textOf } from "./api.js";
import { badge, busy, button, el, fill, hint, problem, whenChanged } from "./dom.js";
import { count, dollars, duration, serverName } from "./format.js";

const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const toolName = (row) => el("span.code", {}, el("span.hint", {}, `${serverName(row.server)}/`), row.tool);

export function activityView() {
  const [trouble, figures, keys] = [el("div"), el("div.figures"), el("div", { ariaLive: "polite" })];
  const parts = { providers: el("div"), spend: el("div"), tools: el("div"), calls: el("div") };
  const card = (title, ...content) => el("section.card.stack", { ariaLabel: title }, el("h2", {}, title), ...content);

  const draw = whenChanged((activity) => {
    fill(figures, headlines(activity));
    fill(parts.providers, providerTable(activity.providers));
    fill(parts.spend, spendTable(activity.spend));
    fill(parts.tools, timingTable(activity.tools));
    fill(parts.calls, callTable(activity.calls));
  });

  const checker = el("p.row", {}, button("Check keys", () => checkKeys(keys)), el("small.hint", {}, "Spends nothing."));
  const summaries = [card("Providers", parts.providers, checker, keys), card("Spend", parts.spend)];
  const calls = [card("Timings", parts.tools), card("Recent calls", parts.calls)];
  const columns = el("div.pair", {}, el("div.stack", {}, summaries), el("div.stack", {}, calls));
  return {
    element: el("section.stack", {}, trouble, figures, columns),
    show: (_, signal) => poll(async () => draw(await read("activity", {}, signal)), 2000, signal, trouble),
  };
}

function headlines({ tools, spend, cache }) {
  const lookups = cache.hits + cache.misses;
  const figures = {
    Calls: count(sum(tools, "calls")),
    Failed: count(sum(tools, "failed")),
    "Cache hits": lookups ? `${Math.round((100 * cache.hits) / lookups)}%` : "–",
    Tokens: count(sum(spend, "input_tokens") + sum(spend, "output_tokens")),
    "Stated cost": dollars(sum(spend, "cost_usd")),
  };
  return Object.entries(figures).map(([name, value]) => el("p.card", {}, el("span.hint", {}, name), el("b", {}, value)));
}

function providerTable(providers) {
  const rows = providers.map(({ name, outcomes, resting_s: resting }) => {
    const attempts = Object.entries(outcomes).map(([outcome, times]) => `${count(times)} ${outcome}`);
    const answers = outcomes.ok || outcomes.empty;
    const [state, tone] = answers ? ["has answered", "good"] : attempts.length ? ["failing", "bad"] : ["not used yet"];
    return [name, resting ? badge(`resting ${Math.ceil(resting)} s`, "warn") : badge(state, tone), attempts.join(", ")];
  });
  return table(["Provider", "State", "Attempts"], rows, "No search provider is set. scoutkit doctor says how.");
}

function spendTable(spend) {
  const rows = spend
    .filter((each) => each.input_tokens || each.output_tokens || each.cost_usd)
    .map((each) => [
      each.vendor,
      count(each.input_tokens),
      count(each.output_tokens),
      each.cost_usd ? dollars(each.cost_usd) : "not stated",
    ]);
  return table(["Vendor", "Tokens in", "Tokens out", "Cost"], rows, "No model has been called.", 1);
}

function timingTable(tools) {
  const rows = tools.map((row) => [toolName(row), count(row.calls), count(row.failed), duration(row.seconds / row.calls)]);
  return table(["Tool", "Calls", "Failed", "Mean"], rows, "No calls yet.", 1);
}

function callTable(calls) {
  const rows = calls.map((call) => [
    new Date(call.time * 1000).toLocaleTimeString(),
    toolName(call),
    call.failed ? badge("failed", "bad") : badge("ok", "good"),
    el("span.code.hint", {}, call.call_id),
    duration(call.seconds),
  ]);
  return table(["Time", "Tool", "Result", "Call id", "Took"], rows, "No calls yet.", 4);
}

async function checkKeys(output) {
  fill(output, busy("Checking"));
  try {
    const result = await callTool("search", "health", {});
    if (result.isError) throw new Error(textOf(result));
    const rows = Object.entries(JSON.parse(textOf(result)))
      .filter(([, state]) => state.error || state.checked)
      .map(([name, state]) => [name, keyBadge(state), state.error ?? state.model]);
    fill(output, table(["Service", "Key", "Detail"], rows));
  } catch (error) {
    fill(output, problem(error.message));
  }
}

function keyBadge({ ok, checked, error }) {
  if (ok) return checked === "key" ? badge("accepted", "good") : badge("not checked");
  return /is not set|No model is configured/.test(error) ? badge("not set") : badge("failed", "bad");
}

function table(titles, rows, whenEmpty = "", firstNumber = titles.length) {
  if (!rows.length) return hint(whenEmpty);
  const line = (tag, cells) =>
    el("tr", {}, cells.map((cell, index) => el(index < firstNumber ? tag : `${tag}.number`, {}, cell)));
  return el("table", {}, el("thead", {}, line("th", titles)), el("tbody", {}, rows.map((row) => line("td", row))));
}
