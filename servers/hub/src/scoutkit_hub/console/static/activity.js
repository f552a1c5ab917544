// Calls, timings, provider health and spend since the server started.

import { callTool, failure, poll, read, textOf } from "./api.js";
import { address, badge, busy, button, el, fill, hint, whenChanged } from "./dom.js";
import { count, dollars, duration, moment } from "./format.js";
import { statusBadge } from "./status.js";

const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const toolName = (name) => el("span.code", {}, name);
const tokens = (spend) => spend.input_tokens + spend.output_tokens;
const costOf = (spend) => (spend.cost_usd ? dollars(spend.cost_usd) : tokens(spend) ? "not stated" : "");

export function activityView() {
  const [trouble, figures, keys] = [el("div"), el("div.figures"), el("div", { ariaLive: "polite" })];
  const since = hint();
  const part = (content, draw) => Object.assign(content, { draw: whenChanged((rows) => fill(content, draw(rows))) });
  const scroller = (title, draw) => part(el("div", { tabIndex: 0, role: "group", ariaLabel: `${title} table` }), draw);
  const [providers, spend] = [scroller("Providers", providerTable), scroller("Spend", spendTable)];
  const [timings, calls] = [scroller("Timings", timingTable), scroller("Calls", callTable)];
  const card = (title, ...content) => el("section.card.stack", { ariaLabel: title }, el("h2", {}, title), ...content);

  const draw = whenChanged((activity) => {
    fill(since, `Since the server started, ${moment(activity.since * 1000)}. A restart sets the totals to zero.`);
    fill(figures, headlines(activity));
    providers.draw(activity.providers);
    spend.draw(activity.spend);
    timings.draw(activity.calls);
    calls.draw(activity.calls);
  });

  const checker = el("p.row", {}, button("Check keys", () => checkKeys(keys)), el("small.hint", {}, "Spends nothing."));
  const totals = el("div.stack", {}, card("Spend", spend), card("Timings of recent calls", timings));
  const summaries = el("div.pair", {}, card("Providers", providers, checker, keys), totals);
  const title = el("div.row", {}, el("h1", {}, "Activity"), since);
  return {
    element: el("section.stack", {}, title, trouble, figures, summaries, card("Recent calls and jobs", calls)),
    show: (_, signal) => poll(async () => draw(await read("activity", {}, signal)), 2000, signal, trouble),
  };
}

function headlines({ calls, spend, cache }) {
  const lookups = cache.hits + cache.misses;
  const stated = sum(spend, "cost_usd");
  const isPartial = spend.some((each) => tokens(each) && !each.cost_usd);
  const figures = {
    Running: count(calls.filter((call) => call.status === "running").length),
    "Recently failed": `${count(calls.filter((call) => call.failed).length)} of ${count(calls.length)}`,
    "Cache hits": lookups ? `${Math.round((100 * cache.hits) / lookups)}%` : "–",
    Tokens: count(sum(spend, "input_tokens") + sum(spend, "output_tokens")),
    Cost: stated ? `${isPartial ? "over " : ""}${dollars(stated)}` : spend.length ? "not stated" : "–",
  };
  return Object.entries(figures).map(([name, value]) => el("p.card", {}, el("span.hint", {}, name), el("b", {}, value)));
}

function providerTable(providers) {
  const rows = providers.map(({ name, outcomes, fault, resting_s: resting }) => {
    const attempts = Object.entries(outcomes).map(([outcome, times]) => `${count(times)} ${outcome}`);
    const state = fault ? badge("failing", "bad") : fault === "" ? badge("answering", "good") : badge("not used yet");
    const rest = resting > 0 && `Left to rest for ${Math.ceil(resting)} s.`;
    return [name, state, [fault, rest, attempts.length && `Searches: ${attempts.join(", ")}.`].filter(Boolean).join(" ")];
  });
  return table(["Provider", "Latest call", "Detail"], rows, "No search provider is set. scoutkit doctor says how.");
}

function spendTable(spend) {
  const rows = spend
    .filter(costOf)
    .map((each) => [each.vendor, count(each.input_tokens), count(each.output_tokens), costOf(each)]);
  return table(["Vendor", "Tokens in", "Tokens out", "Cost"], rows, "No model has answered.", 1);
}

function timingTable(calls) {
  const ended = calls.filter((call) => call.status === "done" || call.failed);
  const rows = [...Map.groupBy(ended, (call) => call.tool)].map(([tool, own]) => [
    toolName(tool),
    count(own.length),
    count(sum(own, "failed")),
    duration(sum(own, "seconds") / own.length),
  ]);
  return table(["Tool", "Ended", "Failed", "Mean"], rows, "None has ended yet.", 1);
}

function callTable(calls) {
  const rows = calls.map((call) => {
    const subject = el("bdi.clamped", {}, call.subject);
    return [
      el("span.unbroken", {}, new Date(call.time * 1000).toLocaleTimeString()),
      statusBadge(call),
      toolName(call.tool),
      el(
        "div.about",
        {},
        call.job_id ? el("a", { href: address("research", { job: call.job_id }) }, subject) : subject,
        call.error && el("small.hint.clamped", {}, call.error),
      ),
      call.spend?.vendors?.join(", "),
      el("span.code.hint", {}, call.job_id ?? call.call_id),
      call.spend && costOf(call.spend),
      typeof call.seconds === "number" && duration(call.seconds),
    ];
  });
  return table(["Time", "Outcome", "Tool", "About", "Providers", "Id", "Cost", "Took"], rows, "No calls yet.", 6);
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
    fill(output, failure(error));
  }
}

function keyBadge({ ok, checked, configured }) {
  if (ok) return checked === "key" ? badge("accepted", "good") : badge("not checked");
  return configured === false ? badge("not set") : badge("failed", "bad");
}

function table(titles, rows, whenEmpty = "", firstNumber = titles.length) {
  if (!rows.length) return hint(whenEmpty);
  const line = (tag, cells) =>
    el("tr", {}, cells.map((cell, index) => el(index < firstNumber ? tag : `${tag}.number`, {}, cell)));
  return el("table", {}, el("thead", {}, line("th", titles)), el("tbody", {}, rows.map((row) => line("td", row))));
}
