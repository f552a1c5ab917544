// One job: its plan and progress while it runs, then its outcome.

import { change, failure, poll, read } from "./api.js";
import { address, button, el, fill, folded, hint, notice, problem, showDialog, whenChanged } from "./dom.js";
import { markedDraft } from "./draft.js";
import { duration, moment } from "./format.js";
import { reportParts } from "./report.js";
import { textBlock } from "./result.js";
import { isUnfinished, statusBadge } from "./status.js";

const UNWRITTEN = "No model wrote this report, so it holds only quotes from the sources.";
const PAUSED = "The client that asked for this stopped waiting. It starts no further step until it is resumed.";
const JOINED = "The same request is already under way, so this is its job.";

/** `view` is where a new job or a deletion leads. */
export function showJob(stage, id, signal, { view, takesFocus, joined, onChange }) {
  const [trouble, refusal] = [el("div"), el("div")];
  const heading = el("div.row", { role: "status", tabIndex: -1 });
  const actions = el("div.row.actions.end");
  const body = el("div.stack");
  const steps = el("ol.steps", { ariaLabel: "Progress" });
  const findings = el("div.stack");
  const path = `jobs/${encodeURIComponent(id)}`;
  let told = 0;

  /** Makes a handler whose failure is told once, until the next try. */
  const attempt = (work) => async () => {
    fill(refusal);
    try {
      await work();
    } catch (error) {
      fill(refusal, failure(error));
    }
  };
  const open = ({ job_id: job }) => signal.aborted || (location.hash = address(view, { job }));

  function confirmDeletion() {
    const remove = button("Delete for good", () => {
      dialog.close();
      attempt(async () => open(await change(`${path}/delete`)))();
    });
    const words = "The job, its report and the pages kept with it will be gone. Files that were saved from it stay.";
    const dialog = showDialog("Delete this job?", "Keep it", el("p", {}, words), el("p", {}, remove));
  }

  function controls(job) {
    const cancel = button("Cancel", attempt(() => change(`${path}/cancel`)));
    const again = button("Run again", attempt(async () => open(await change(`${path}/again`))));
    if (job.status === "paused") return [button("Resume", attempt(() => change(`${path}/resume`))), cancel];
    if (job.status === "interrupted") return [cancel, again];
    return isUnfinished(job) ? [cancel] : [again, button("Delete", confirmDeletion)];
  }

  function outcome(job, report) {
    const raw = folded("What the model gets", textBlock(job.result));
    const draft = job.tool === "check_citations" && markedDraft(path, signal);
    raw.open = !report && !draft;
    return [report?.content, draft, raw, folded("Progress", steps)];
  }

  const drawState = whenChanged((job) => {
    onChange?.();
    const report = job.has_report && reportParts(job, path, signal, { attempt, open });
    const took = job.seconds === undefined ? "" : ` · took ${duration(job.seconds)}`;
    const hadFocus = actions.contains(document.activeElement);
    fill(refusal);
    fill(heading, statusBadge(job), hint(moment(job.started), took));
    fill(actions, report && report.buttons, controls(job));
    if (hadFocus) heading.focus();
    const log = el("div.newest", { role: "log", ariaLabel: "Progress", tabIndex: 0 });
    fill(
      body,
      joined && isUnfinished(job) && notice(JOINED),
      job.status === "paused" && notice(PAUSED),
      job.warning && notice(job.warning),
      job.extract && notice(UNWRITTEN),
      job.error && problem(job.error),
      job.result === null
        ? el("div.card.stack", {}, title(job), findings, fill(log, steps))
        : outcome(job, report || null),
    );
    if (takesFocus) {
      heading.focus({ preventScroll: true });
      if (view === "research" && innerWidth > innerHeight) scrollTo(0, 0);
      else heading.scrollIntoView();
    }
    takesFocus &&= view === "check" && isUnfinished(job);
  });
  const drawFindings = whenChanged((text) => fill(findings, text && findingsOf(text)));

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

  fill(stage, trouble, el("div.row", {}, heading, actions), refusal, body);
  poll(refresh, 300, signal, trouble);
}

function title(job) {
  const { topic, query } = job.arguments;
  return el(topic || query ? "h1" : "p", {}, el("bdi", {}, topic ?? query ?? job.subject));
}

/** A plan is a line and then a list of two levels. Anything else is shown as it came. */
function findingsOf(text) {
  const [head, ...lines] = text.split("\n");
  const items = lines.map((line) => line.match(/^( *)- (.*)/));
  if (/^[-[]/.test(head) || !items.length || items.includes(null)) return [el("h2", {}, "Found so far"), textBlock(text)];
  const item = ([, indent, words]) => el(indent ? "li.question" : "li", {}, words);
  return [el("h2", {}, head), el("ul.plan", { ariaLabel: "Plan" }, items.map(item))];
}
