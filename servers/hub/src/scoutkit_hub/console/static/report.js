// A finished report, and the ways to keep it or to ask more.

import { change, consoleUrl, readFile } from "./api.js";
import { button, el, fill, form, remembered, setText, showDialog, submitButton } from "./dom.js";

const FORMS = { docx: "Word", html: "Web page", markdown: "Markdown", bibtex: "BibTeX references" };

/** `attempt` makes a handler that tells its failure, and `open` shows a job that was started. */
export function reportParts(job, path, signal, { attempt, open }) {
  const said = el("span.hint", { ariaLive: "polite" });
  const paper = el("div.paper");
  const printer = el("div");
  const readText = async () => (await readFile(`${path}/export/markdown`, signal)).text();
  // A report of an earlier release has no exports.
  const text = readText().catch(() => job.result);
  text.then((words) => fill(paper, words));

  async function copy() {
    const words = await text;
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

  function print() {
    const frame = el("iframe.for-print", { sandbox: "allow-same-origin allow-modals", title: "The report, to print" });
    frame.src = consoleUrl(`${path}/report`, { print: 1 });
    frame.onload = () => frame.contentWindow.print();
    fill(printer, frame);
  }

  function offerDownloads() {
    const offer = ([name, label]) =>
      button(label, () => {
        dialog.close();
        attempt(() => download(`${path}/export/${name}`))();
      });
    const dialog = showDialog("Download as", "Close", el("p.row", {}, Object.entries(FORMS).map(offer)));
  }

  // The report holds text from pages and models, so it gets no scripts and an origin of its own.
  const sandbox = "allow-popups allow-popups-to-escape-sandbox";
  const frame = el("iframe.report", { sandbox, title: "Report", src: consoleUrl(`${path}/report`) });
  return {
    buttons: [said, button("Download", offerDownloads), button("Copy", copy), button("Print", print)],
    content: [frame, followUp(job, attempt, open), paper, printer],
  };
}

/** Fetched first, so that a refusal is told in the page and not saved as the file. */
async function download(path) {
  const response = await readFile(path);
  const name = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function followUp(job, attempt, open) {
  const question = remembered(`follow-up ${job.job_id}`, el("input.topic", { ariaLabel: "Follow-up", required: true }));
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
