// Calls, timings, provider health and spend.

import { read, useTool } from "./api.js";
import { badge, busy, button, el, fill, hint, whenChanged } from "./dom.js";
import { count, counted, dollars, duration, moment } from "./format.js";
import { jobAddress } from "./job.js";
import { failure, plainWords, poll } from "./polling.js";
import { statusBadge } from "./progress.js";

const WORK = {
  web_search: "Web answer",
  web_search_fast: "Quick web answer",
  web_search_deep: "Deep search",
  mimo_search: "MiMo search",
  fetch_page: "Read a page",
  read_url: "Read a page",
  fetch: "Read a page",
  map_site: "Map a site",
  health: "Check keys",
  get_result: "Get a result",
  check_citations: "Check a draft",
  list_images: "List pictures",
  read_image: "Look at a picture",
  image_info: "Picture's details",
  read_image_text: "Read a picture's text",
  compare_images: "Compare pictures",
};

const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const toolName = (name) => (Object.hasOwn(WORK, name) ? WORK[name] : name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()));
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
    fill(since, `Spending is counted since ${moment(activity.since * 1000)}.`);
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
    "Served from the cache": lookups ? `${Math.round((100 * cache.hits) / lookups)}%` : "–",
    Tokens: count(sum(spend, "input_tokens") + sum(spend, "output_tokens")),
    Cost: stated ? `${isPartial ? "over " : ""}${dollars(stated)}` : spend.length ? "not stated" : "–",
  };
  return Object.entries(figures).map(([name, value]) => el("p.card", {}, el("span.hint", {}, name), el("b", {}, value)));
}

function providerTable(providers) {
  const rows = providers.map(({ name, searches, fault, resting_s: resting }) => {
    const state = fault ? badge("failing", "bad") : fault === "" ? badge("answering", "good") : badge("not used since the start");
    const rest = resting > 0 && `Left to rest for ${Math.ceil(resting)} s.`;
    return [name, state, [fault, rest, searches && `Asked to search ${counted(searches, "time")}.`].filter(Boolean).join(" ")];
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
  const rows = [...Map.groupBy(ended, (call) => toolName(call.tool))].map(([work, own]) => [
    work,
    count(own.length),
    count(sum(own, "failed")),
    duration(sum(own, "seconds") / own.length),
  ]);
  return table(["Work", "Times", "Failed", "Mean time"], rows, "None has ended yet.", 1);
}

function callTable(calls) {
  const rows = calls.map((call) => {
    const subject = el("bdi.clamped", {}, call.subject);
    return [
      el("span.unbroken", {}, moment(call.time * 1000)),
      statusBadge(call),
      el("span.unbroken", { title: `${call.tool} ${call.job_id ?? call.call_id}` }, toolName(call.tool)),
      el(
        "div.about",
        {},
        call.job_id ? el("a", { href: jobAddress(call) }, subject) : subject,
        call.error && el("small.hint.clamped", {}, plainWords(call.error)),
      ),
      call.spend?.vendors?.join(", "),
      call.spend && costOf(call.spend),
      typeof call.seconds === "number" && duration(call.seconds),
    ];
  });
  return table(["Time", "Outcome", "Work", "About", "Providers", "Cost", "Took"], rows, "No calls yet.", 5);
}

async function checkKeys(output) {
  fill(output, busy("Checking"));
  try {
    const rows = Object.entries(JSON.parse(await useTool("search", "health", {})))
      .filter(([, state]) => state.error || state.checked)
      .map(([name, state]) => [name, keyBadge(state), state.error ?? state.model]);
    fill(output, table(["Service", "Key", "Detail"], rows));
  } catch (error) {
    fill(output, failure(error));
  }
}

function keyBadge({ ok, checked, configured }) {
  if (ok) return checked === "key" ? badge("accepted", "good") : badge("not tried");
  return configured === false ? badge("not set") : badge("failed", "bad");
}

function table(titles, rows, whenEmpty = "", firstNumber = titles.length) {
  if (!rows.length) return hint(whenEmpty);
  const line = (tag, cells) =>
    el("tr", {}, cells.map((cell, index) => el(index < firstNumber ? tag : `${tag}.number`, {}, cell)));
  return el("table", {}, el("thead", {}, line("th", titles)), el("tbody", {}, rows.map((row) => line("td", row))));
}
