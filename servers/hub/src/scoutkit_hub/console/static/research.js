// Starts research, and shows the chosen job beside the list of all.

import { change, go, read } from "./api.js";
import { address, choice, el, fill, form, hint, submitButton } from "./dom.js";
import { labelled, remembered, setText } from "./forms.js";
import { showJob } from "./job.js";
import { jobList } from "./job_list.js";
import { failure } from "./polling.js";

const DEPTHS = { standard: "Standard: 5–10 pages", deep: "Deep: up to 40 pages", exhaustive: "Exhaustive: up to 100 pages" };
const SOURCES = { web: "Web", papers: "Papers", documents: "My documents" };
const AGES = { any: "Any time", day: "Past day", week: "Past week", month: "Past month", year: "Past year" };

export function researchView() {
  const list = jobList("research", "Reports");
  const refusal = el("div");
  const stage = el("div.stack");
  const topic = remembered("topic", el("input.grows", { name: "topic", ariaLabel: "Topic", required: true }));
  topic.placeholder = "A topic or a question";
  let joined = "";
  let starts = 0;

  async function start() {
    const data = new FormData(starter);
    const fields = { ...Object.fromEntries(data), sources: data.getAll("sources").join(",") };
    const number = ++starts;
    try {
      if (!fields.sources) throw new Error("Tick at least one place to look in.");
      const started = await change("research", fields);
      if (topic.value === fields.topic) setText(topic, "");
      if (number !== starts) return; // a later start is the one to show
      joined = started.joined ? started.job_id : "";
      go(address("research", { job: started.job_id }));
    } catch (error) {
      fill(refusal, failure(error));
    }
  }

  function show({ job }, signal) {
    const takesFocus = list.element.contains(document.activeElement);
    fill(refusal);
    list.show(job, signal);
    if (job) showJob(stage, job, signal, { view: "research", takesFocus, joined: job === joined, onChange: list.refresh });
    else fill(stage, welcome());
    joined = "";
  }

  const depth = Object.assign(choice("depth", DEPTHS), { ariaLabel: "Depth" });
  const starter = form(
    "form.stack.starter",
    start,
    el("div.row", {}, topic, depth, submitButton("Research")),
    el("div.row", {}, sourceTicks(), filters()),
  );
  for (const input of starter.querySelectorAll("[name]:not([name=topic])")) {
    remembered(`research ${input.name} ${input.type === "checkbox" ? input.value : ""}`, input);
  }
  starter.querySelector(".fields").oninput();
  offerDocuments(starter.querySelector("[value=documents]"));
  starter.oninput = () => void fill(refusal);
  return { element: el("section.split.roomy", {}, el("div.stack", {}, starter, refusal, stage), list.element), show };
}

async function offerDocuments(tick) {
  if ((await read("setup").catch(() => ({}))).has_documents !== false) return;
  Object.assign(tick, { checked: false, disabled: true });
  tick.parentNode.append(el("small.hint", {}, "(no folder is set: start with --documents FOLDER)"));
}

function welcome() {
  const words = "Scoutkit searches, reads the pages, and writes a report in which each sentence opens its source's words.";
  return el("div.card.stack.empty", {}, el("h1", {}, "What do you want to know?"), hint(words));
}

function sourceTicks() {
  const tick = ([value, text]) =>
    el("label.row", {}, el("input", { type: "checkbox", name: "sources", value, checked: value === "web" }), text);
  return el("fieldset.row", { ariaLabel: "Where to look" }, Object.entries(SOURCES).map(tick));
}

function filters() {
  const summary = el("summary", {}, "Filters");
  const fields = el(
    "div.fields",
    {},
    labelled("Only these sites", el("input", { name: "sites", placeholder: "python.org, bbc.com" })),
    labelled("Never these sites", el("input", { name: "exclude_sites" })),
    labelled("Age", choice("recency", AGES)),
    labelled("From", el("input", { type: "date", name: "after" })),
    labelled("Before", el("input", { type: "date", name: "before" })),
  );
  // A filter that is folded away still applies, so it must not be forgotten.
  fields.oninput = () => {
    const set = [...fields.querySelectorAll("[name]")].filter((input) => input.value && input.value !== "any");
    fill(summary, set.length ? `Filters (${set.length} set)` : "Filters");
  };
  return el("details", {}, summary, fields);
}
