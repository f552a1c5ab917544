// Shows the view that the address names. A view keeps its state while another is shown.

import { activityView } from "./activity.js";
import { go, read, useTool } from "./api.js";
import { checkView } from "./check.js";
import { el } from "./dom.js";
import { picturesPart } from "./pictures.js";
import { researchView } from "./research.js";
import { toolsView } from "./tools.js";

const picturesView = () =>
  picturesPart({
    ask: (query, signal) => read("pictures", query, signal),
    useTool: (...call) => useTool("images", ...call),
    go,
  });
const makers = new Map([
  ["research", researchView],
  ["check", checkView],
  ["pictures", picturesView],
  ["tools", toolsView],
  ["activity", activityView],
]);
const views = new Map();
let visit = new AbortController();

function route() {
  const [wanted, query = ""] = location.hash.slice(1).split("?");
  const name = makers.has(wanted) ? wanted : "research";
  if (!views.has(name)) {
    views.set(name, makers.get(name)());
    document.querySelector("main").append(views.get(name).element);
  }
  for (const [each, view] of views) view.element.hidden = each !== name;
  for (const link of document.querySelectorAll("header nav a")) {
    const isCurrent = link.hash.split("?")[0] === `#${name}`;
    link.ariaCurrent = isCurrent ? "page" : null;
    if (isCurrent) {
      link.hash = query ? `${name}?${query}` : name;
      document.title = `${link.textContent} · Scoutkit`;
    }
  }
  // Whatever the last address was still loading or polling ends here.
  visit.abort();
  visit = new AbortController();
  views.get(name).show(Object.fromEntries(new URLSearchParams(query)), visit.signal);
}

// Escape goes back a step wherever the focus is, unless something nearer has used it.
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  [...views.values()].find((view) => !view.element.hidden)?.back?.();
});
addEventListener("hashchange", route);
route();

// Whoever holds the token has no name, and nothing to sign out of.
const { name } = await read("person").catch(() => ({}));
if (name) document.querySelector("header").append(el("span.person", {}, `${name} · `, el("a", { href: "auth/logout" }, "Sign out")));
