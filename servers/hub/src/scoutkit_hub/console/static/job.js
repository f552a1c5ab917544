// One job: its progress while it runs, then its report.

import { callTool, consoleUrl, poll, read } from "./api.js";
import { badge, button, el, fill, hint, problem, whenChanged } from "./dom.js";
import { moment } from "./format.js";
import { textBlock } from "./result.js";

const TONES = { queued: "plain", running: "live", done: "good", failed: "bad", cancelled: "warn" };

export const isUnfinished = (job) => job.status === "queued" || job.status === "running";
export const statusBadge = (job) => badge(job.status, TONES[job.status]);

export function showJob(stage, id, signal, onNewState) {
  const trouble = el("div");
  const heading = el("div.row", { role: "status", tabIndex: -1 });
  const body = el("div.stack");
  const steps = el("ol.steps", { role: "log", ariaLabel: "Progress" });
  const findings = el("div.stack");
  const path = `jobs/${encodeURIComponent(id)}`;
  let told = 0;

  const cancel = () =>
    callTool("research", "get_result", { job_id: id, cancel: true }).catch((error) =>
      body.prepend(problem(error.message)),
    );

  const drawState = whenChanged((job) => {
    onNewState();
    const facts = hint(el("span.code", {}, job.tool), ` · ${moment(job.started)}`);
    const hadFocus = heading.contains(document.activeElement);
    fill(heading, statusBadge(job), facts, isUnfinished(job) && el("span.end", {}, button("Cancel", cancel)));
    if (hadFocus) (heading.querySelector("button") ?? heading).focus();
    fill(
      body,
      job.warning && el("p.problem.mild", {}, job.warning),
      job.error && problem(job.error),
      job.result === null
        ? el("div.card.stack", {}, el("h1", {}, el("bdi", {}, job.subject)), el("div.newest", {}, steps), findings)
        : outcome(job, consoleUrl(`${path}/report`), steps),
    );
  });
  const drawFindings = whenChanged((text) => fill(findings, text && [el("h2", {}, "Found so far"), textBlock(text)]));

  async function refresh() {
    const { progress, progress_count: count, findings: found, ...job } = await read(path, {}, signal);
    const first = count - progress.length + 1;
    for (const [index, text] of progress.entries()) {
      if (first + index > told) steps.append(el("li", { value: first + index }, text));
    }
    told = count;
    drawFindings(found);
    drawState(job);
    return !isUnfinished(job);
  }

  fill(stage, trouble, heading, body);
  poll(refresh, 200, signal, trouble);
}

function outcome(job, reportUrl, steps) {
  const folded = (title, content) => el("details.card", {}, el("summary", {}, title), content);
  const result = folded("What the model gets", textBlock(job.result));
  result.open = !job.has_report;
  // The report holds text from pages and models, so it gets no scripts and an origin of its own.
  const sandbox = "allow-popups allow-popups-to-escape-sandbox";
  return [
    job.has_report && el("iframe.report", { sandbox, title: "Report", src: reportUrl }),
    result,
    folded("Progress", steps),
  ];
}
