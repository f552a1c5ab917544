// The kept jobs of every client, newest first, with a search.

import { poll, read } from "./api.js";
import { address, button, el, fill, hint, markCurrent, whenChanged } from "./dom.js";
import { moment } from "./format.js";
import { statusBadge } from "./status.js";

const PAGE = 50;
const LIST_EVERY_MS = 3000;

export function jobList() {
  const words = el("input", { type: "search", ariaLabel: "Search reports", placeholder: "Search reports by topic" });
  const trouble = el("div");
  const menu = el("nav.menu.jobs", { ariaLabel: "Jobs" });
  const more = button("Show older", () => list(limit + PAGE));
  let limit = PAGE;
  let current = "";
  let isDue = true;
  let listedAt = 0;

  const list = (most) => void ([limit, isDue] = [most, true]);
  const refresh = () => list(limit);

  const draw = whenChanged(({ jobs, has_more: hasMore, sought }) => {
    const focused = menu.contains(document.activeElement) && document.activeElement.hash;
    fill(menu, jobs.length ? jobs.map(jobLink) : hint(sought ? "No report has these words." : "None yet."));
    markCurrent(menu, current);
    more.hidden = !hasMore;
    [...menu.querySelectorAll("a")].find((link) => link.hash === focused)?.focus({ preventScroll: true });
  });

  async function load(signal) {
    if (!isDue && Date.now() - listedAt < LIST_EVERY_MS) return;
    [isDue, listedAt] = [false, 0];
    const sought = words.value;
    draw({ ...(await read("jobs", { words: sought, limit }, signal)), sought });
    listedAt = Date.now();
  }

  function show(job, signal) {
    current = address("research", { job });
    markCurrent(menu, current);
    refresh();
    poll(() => load(signal), 200, signal, trouble);
  }

  more.hidden = true;
  words.oninput = () => list(PAGE);
  return { element: el("div.stack.aside", {}, el("h2", {}, "Reports and jobs"), words, trouble, menu, more), show, refresh };
}

function jobLink(job) {
  const kind = job.tool === "check_citations" ? "Check: " : "";
  return el(
    "a",
    { href: address("research", { job: job.job_id }) },
    el("bdi.clamped", {}, kind + job.subject),
    el("small.row.hint", {}, statusBadge(job), moment(job.started)),
  );
}
