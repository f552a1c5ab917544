// The kept jobs of every client, newest first, with a search.

import { read } from "./api.js";
import { address, button, el, fill, hint, whenChanged } from "./dom.js";
import { moment } from "./format.js";
import { markCurrent } from "./forms.js";
import { jobAddress } from "./job.js";
import { poll } from "./polling.js";
import { statusBadge } from "./progress.js";

const PAGE = 50;
const LIST_EVERY_MS = 3000;

export function jobList(view, title) {
  const words = el("input", { type: "search", ariaLabel: `Search ${title}`, placeholder: "Search their text" });
  const trouble = el("div");
  const menu = el("nav.menu.jobs", { ariaLabel: title });
  const more = button("Show older", () => list(limit + PAGE));
  let limit = PAGE;
  let current = "";
  let isDue = true;
  let listedAt = 0;

  const list = (most) => void ([limit, isDue] = [most, true]);
  const refresh = () => list(limit);

  const draw = whenChanged(({ jobs, has_more: hasMore, sought }) => {
    const focused = menu.contains(document.activeElement) && document.activeElement.hash;
    fill(menu, jobs.length ? jobs.map(jobLink) : hint(sought ? "None has these words." : "None yet."));
    markCurrent(menu, current);
    more.hidden = !hasMore;
    [...menu.querySelectorAll("a")].find((link) => link.hash === focused)?.focus({ preventScroll: true });
  });

  async function load(signal) {
    if (!isDue && Date.now() - listedAt < LIST_EVERY_MS) return;
    [isDue, listedAt] = [false, 0];
    const sought = words.value;
    draw({ ...(await read("jobs", { words: sought, limit, view }, signal)), sought });
    listedAt = Date.now();
  }

  function show(job, signal) {
    current = address(view, { job });
    markCurrent(menu, current);
    refresh();
    poll(() => load(signal), 200, signal, trouble);
  }

  more.hidden = true;
  words.oninput = () => list(PAGE);
  return { element: el("div.stack.aside", {}, el("h2", {}, title), words, trouble, menu, more), show, refresh };
}

function jobLink(job) {
  return el(
    "a",
    { href: jobAddress(job) },
    el("bdi.clamped", {}, job.subject),
    el("small.row.hint", {}, statusBadge(job), moment(job.started)),
  );
}
