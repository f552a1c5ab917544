// Checks a draft's citations as a job, and shows the chosen check beside the list of all.

import { change, go } from "./api.js";
import { address, el, fill, form, hint, submitButton } from "./dom.js";
import { remembered, setText } from "./forms.js";
import { showJob } from "./job.js";
import { jobList } from "./job_list.js";
import { failure } from "./polling.js";

export function checkView() {
  const list = jobList("check", "Checks");
  const text = remembered("draft", el("textarea", { ariaLabel: "Draft", rows: 10, required: true, dir: "auto" }));
  text.placeholder = "The ferry reopens on 4 January ([notice](https://example.org/ferry)).";
  // The report whose sources an edited draft cites by number, and the file beside which its links lie.
  const basis = remembered("draft basis", el("input", { type: "hidden", value: "{}" }));
  const [refusal, stage] = [el("div"), el("div.stack")];
  let isFresh = false;

  async function start() {
    fill(refusal);
    try {
      const { job_id: job } = await change("check", { ...JSON.parse(basis.value), text: text.value });
      isFresh = true;
      go(address("check", { job }));
    } catch (error) {
      fill(refusal, failure(error));
    }
  }

  function onEdit({ arguments: given, follows }) {
    setText(text, given.text);
    setText(basis, JSON.stringify({ path: given.path, job_id: follows?.job_id }));
    starter.hidden = false;
    const chosen = [...stage.querySelectorAll(".said.chosen")].map((label) => label.textContent).join(" ");
    select(text, chosen);
  }

  function show({ job }, signal) {
    const takesFocus = isFresh || list.element.contains(document.activeElement);
    fill(refusal);
    list.show(job, signal);
    starter.hidden = Boolean(job);
    if (job) showJob(stage, job, signal, { view: "check", takesFocus, onChange: list.refresh, onEdit });
    else fill(stage);
    isFresh = false;
  }

  function startAnew() {
    setText(text, "");
    setText(basis, "{}");
  }

  text.addEventListener("input", () => {
    fill(refusal);
    if (!text.value) setText(basis, "{}");
  });
  const starter = form(
    "form.card.stack",
    start,
    el("h1", {}, "Check a draft"),
    hint("Paste a text that cites pages by links, footnotes or a list of references. Each page is read, and each ",
      "sentence is held against it."),
    text,
    el("p.row", {}, submitButton("Check"), el("small.hint", {}, "or Ctrl+Enter")),
  );
  list.element.prepend(el("a.button", { href: address("check"), onclick: startAnew }, "Check a new draft"));
  return { element: el("section.split.roomy", {}, el("div.stack", {}, starter, refusal, stage), list.element), show };
}

/** Selects `sentence` in the draft, where marks and Markdown may stand between its words. Failing that, the start. */
function select(box, sentence) {
  const words = sentence.match(/[\p{L}\p{N}]+/gu) ?? [];
  const found = box.value.match(new RegExp(words.join("(?:\\[\\^?\\d[\\d.]*\\]|\\]\\([^)]*\\)|[^\\p{L}\\p{N}])*?"), "u"));
  const start = found?.index ?? 0;
  // A browser scrolls to the caret when the focus comes, but not to a range.
  box.setSelectionRange(start, start);
  box.focus();
  box.setSelectionRange(start, start + (found?.[0].length ?? 0));
}
