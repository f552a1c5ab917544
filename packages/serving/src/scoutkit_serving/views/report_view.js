// The report view: a job's plan and progress, and then its report.

import { busy, button, el, fill, hint, notice, problem, whenChanged } from "./dom.js";
import { counted } from "./format.js";
import { connect, openLink, tell, useTool } from "./host.js";
import { failure, plainWords, poll } from "./polling.js";
import { isUnfinished, progressPart, statusBadge } from "./progress.js";
import { reportPart } from "./report.js";
import { textOf } from "./tool_results.js";

const POLL_MS = 700;
const main = document.querySelector("main");
const [trouble, heading, actions] = [el("div"), el("div.stack", { role: "status" }), el("div.row")];
const progress = progressPart();
let watching = new AbortController();

const look = async (query, signal) => JSON.parse(await useTool("report_view", query, signal));

function stop() {
  watching.abort();
  watching = new AbortController();
}

const drawState = whenChanged(({ subject, status, warning, error }) =>
  fill(
    heading,
    el("div.row", {}, el("h1", {}, el("bdi", {}, subject)), statusBadge({ status })),
    warning && notice(plainWords(warning)),
    error && problem(plainWords(error)),
    status === "done" && hint("This job left no report that can be shown here. Its result is in the conversation."),
  ),
);

function watch(query) {
  stop();
  const { signal } = watching;
  async function step() {
    const job = await look(query, signal);
    if (job.report) {
      fill(main, await reportPart(job.report, async (start) => (await look({ ...query, start }, signal)).report));
      offerActions(job.job_id, job.report.flagged);
    } else if (job.status) {
      drawState({ subject: job.subject, status: job.status, warning: job.warning, error: job.error });
      progress.draw(job);
    }
    return Boolean(query.job_id) && !isUnfinished(job);
  }
  poll(step, POLL_MS, signal, trouble).then(() => trouble.firstChild && !signal.aborted && fill(heading));
}

function offerActions(id, flagged) {
  const said = el("span.hint", { ariaLive: "polite" });
  const attempt = (work) => async () => fill(said, await work().catch(failure));

  // It holds no word of a page or a report, since it speaks with the user's voice.
  async function mend() {
    await tell(
      `Mend the ${counted(flagged, "flagged sentence")} of report ${id}. get_result(job_id="${id}") gives the reasons. ` +
        "Correct each from its source, or remove it. Then check the new text with check_citations.",
    );
    return "Asked.";
  }

  async function save() {
    const { url, path } = JSON.parse(await useTool("get_result", { job_id: id, export: "docx" }));
    if (!url) return `Saved as ${path}`;
    return (await openLink(url)) ? "The download has begun." : `Download it from ${url}`;
  }

  const mending = Object.assign(button(`Ask to mend ${counted(flagged, "sentence")}`, attempt(mend)), { className: "primary" });
  fill(actions, flagged > 0 && mending, button("Save as Word", attempt(save)), said);
}

/** Some hosts hand a view only the text of a result. Ours names its job last, after any words of a page. */
function jobIn(text) {
  try {
    const { report_id: report, job_id: job } = JSON.parse(text);
    return report ?? job;
  } catch {
    return [...text.matchAll(/(?:^- Report id: |Next: get_result\(job_id=")([0-9a-f]{16})/gm)].at(-1)?.[1];
  }
}

function end(...content) {
  stop();
  fill(main, content);
}

fill(main, el("div.stack", {}, trouble, fill(heading, busy("Starting")), progress.element));
const bar = await connect({
  "tool-input"({ arguments: given = {} }) {
    const topic = given.topic ?? given.query;
    fill(heading, topic && el("h1", {}, el("bdi", {}, String(topic))), busy(topic ? "Working" : "Reading the sources"));
    if (topic) watch({ topic });
  },
  "tool-result"(result) {
    const id = !result.isError && jobIn(textOf(result));
    if (id) watch({ job_id: id });
    else end(result.isError ? problem(plainWords(textOf(result))) : hint("The result is in the conversation."));
  },
  "tool-cancelled": () => end(hint("This was cancelled.")),
  "resource-teardown": stop,
});
bar.prepend(actions);
