// Takes a pasted draft, and checks its citations as a job.

import { change, failure } from "./api.js";
import { address, el, fill, form, hint, remembered, submitButton } from "./dom.js";
import { showJob } from "./job.js";

export function checkView() {
  const text = remembered("draft", el("textarea", { ariaLabel: "Draft", rows: 8, required: true, dir: "auto" }));
  text.placeholder = "The ferry reopens on 4 January ([notice](https://example.org/ferry)).";
  const refusal = el("div");
  const stage = el("div.stack");
  let isFresh = false;

  async function start() {
    fill(refusal);
    try {
      const { job_id: job } = await change("check", { text: text.value });
      isFresh = true;
      location.hash = address("check", { job });
    } catch (error) {
      fill(refusal, failure(error));
    }
  }

  function show({ job }, signal) {
    fill(refusal);
    if (job) showJob(stage, job, signal, { view: "check", takesFocus: isFresh });
    else fill(stage);
    isFresh = false;
  }

  text.addEventListener("input", () => fill(refusal));
  const starter = form(
    "form.card.stack",
    start,
    el("h1", {}, "Check a draft"),
    hint("Paste a text that cites pages by links, footnotes or a list of references. Each page is read, and each ",
      "sentence is held against it."),
    text,
    el("p.row", {}, submitButton("Check"), el("small.hint", {}, "or Ctrl+Enter")),
  );
  return { element: el("section.stack.check", {}, starter, refusal, stage), show };
}
