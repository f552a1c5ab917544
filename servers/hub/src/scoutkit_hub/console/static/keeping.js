// The ways to keep a finished report, or to ask more.

import { change, readFile } from "./api.js";
import { button, el, fill, form, submitButton } from "./dom.js";
import { remembered, setText, showDialog } from "./forms.js";

const FORMS = { docx: "Word", html: "Web page", markdown: "Markdown", bibtex: "BibTeX references" };

/** `attempt` makes a handler that tells its failure. */
export function keepingButtons(path, signal, attempt) {
  const said = el("span.hint", { ariaLive: "polite" });

  async function copy() {
    const words = await (await readFile(`${path}/export/markdown`, signal)).text();
    try {
      await navigator.clipboard.writeText(words);
      fill(said, "Copied, with its sources.");
    } catch {
      // Browsers keep the clipboard from a page that is neither local nor https.
      const box = el("textarea", { value: words, rows: 14, readOnly: true, ariaLabel: "The report as text" });
      showDialog("Copy this text", "Close", box);
      box.focus();
      box.select();
    }
  }

  function offerDownloads() {
    const offer = ([name, label]) =>
      button(label, () => {
        dialog.close();
        attempt(() => download(`${path}/export/${name}`))();
      });
    const dialog = showDialog("Download as", "Close", el("p.row", {}, Object.entries(FORMS).map(offer)));
  }

  return [said, button("Download", offerDownloads), button("Copy", attempt(copy)), button("Print", () => print())];
}

/** Fetched first, so that a refusal is told in the page and not saved as the file. */
async function download(path) {
  const response = await readFile(path);
  const name = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function followUpForm(job, attempt, open) {
  const question = remembered(`follow-up ${job.job_id}`, el("input.grows", { ariaLabel: "Follow-up", required: true }));
  question.placeholder = "Ask a follow-up; this report's pages are used again";
  const { sources, sites, exclude_sites, recency, after, before } = job.arguments;
  const ask = attempt(async () => {
    const scope = { sources, sites, exclude_sites, recency, after, before };
    const started = await change("research", { ...scope, topic: question.value, follow_up: job.job_id });
    setText(question, "");
    open(started);
  });
  return form("form.row", ask, question, submitButton("Ask"));
}
