// One job: its plan and progress while it runs, then its outcome.

import { change, consoleUrl, go, read } from "./api.js";
import { address, button, el, fill, hint, notice, problem, textBlock, whenChanged } from "./dom.js";
import { duration, moment } from "./format.js";
import { folded, showDialog } from "./forms.js";
import { followUpForm, keepingButtons } from "./keeping.js";
import { failure, plainWords, poll } from "./polling.js";
import { isUnfinished, progressPart, statusBadge } from "./progress.js";
import { reportPart } from "./report.js";

const PAUSED = "The client that asked for this stopped waiting. It starts no further step until it is resumed.";
const JOINED = "The same request is already under way, so this is its job.";

export const jobAddress = ({ tool, job_id: job }) => address(tool === "check_citations" ? "check" : "research", { job });

/** `view` is where a new job or a deletion leads. With `onEdit`, a draft can be edited. */
export function showJob(stage, id, signal, { view, takesFocus, joined, onChange, onEdit }) {
  const [trouble, refusal, body] = [el("div"), el("div"), el("div.stack")];
  const heading = el("div.row", { role: "status", tabIndex: -1 });
  // Cancel has a place of its own, so that no other button comes under the pointer when the job ends.
  const [stopping, actions] = [el("div.row.actions"), el("div.row.actions.end")];
  const bar = el("div.row", {}, heading, stopping, actions);
  const progress = progressPart();
  const path = `jobs/${encodeURIComponent(id)}`;
  let report = null;

  /** Makes a handler whose failure is told once, until the next try. */
  const attempt = (work) => async () => {
    fill(refusal);
    try {
      await work();
    } catch (error) {
      fill(refusal, failure(error));
    }
  };
  const open = ({ job_id: job }) => signal.aborted || go(address(view, { job }));
  const asking = (text, what) => button(text, attempt(() => change(`${path}/${what}`)));

  function confirmDeletion() {
    const remove = button("Delete for good", () => {
      dialog.close();
      attempt(async () => open(await change(`${path}/delete`)))();
    });
    const words = "The job, its report and the pages kept with it will be gone. Files that were saved from it stay.";
    const dialog = showDialog("Delete this job?", "Keep it", el("p", {}, words), el("p", {}, remove));
  }

  function drawControls(job) {
    const isCheck = job.tool === "check_citations";
    const again = !(isCheck && isOrphan(job)) && button("Run again", attempt(async () => open(await change(`${path}/again`))));
    const edit = isCheck && onEdit && button("Edit", () => onEdit(job));
    const ofAnEnded = [edit, report && keepingButtons(path, signal, attempt), again, button("Delete", confirmDeletion)];
    fill(stopping, isUnfinished(job) && asking("Cancel", "cancel"), job.status === "paused" && asking("Resume", "resume"));
    fill(actions, isUnfinished(job) ? job.status === "interrupted" && again : ofAnEnded);
  }

  function outcome(job) {
    // Such a page holds text from pages and models, so it gets no scripts and an origin of its own.
    const sandbox = "allow-popups allow-popups-to-escape-sandbox";
    const old = !report && job.has_old_page && el("iframe.old-page", { sandbox, title: "Report", src: consoleUrl(`${path}/report`) });
    const raw = Object.assign(folded("What the model gets", textBlock(job.result)), { open: !report && !old });
    const asksMore = report && view === "research" && followUpForm(job, attempt, open);
    return [report && el("div.card.paper", {}, report), old, asksMore, raw, folded("Progress", progress.element)];
  }

  const drawState = whenChanged((job) => {
    onChange?.();
    const took = job.seconds === undefined ? "" : ` · took ${duration(job.seconds)}`;
    const hadFocus = bar.contains(document.activeElement);
    fill(refusal);
    fill(heading, statusBadge(job), hint(moment(job.started), took));
    drawControls(job);
    if (hadFocus) heading.focus();
    fill(
      body,
      joined && isUnfinished(job) && notice(JOINED),
      job.status === "paused" && notice(PAUSED),
      job.warning && notice(plainWords(job.warning)),
      job.error && problem(plainWords(job.error)),
      job.follows && earlier(job),
      job.result === null ? el("div.card.stack", {}, title(job), progress.element) : outcome(job),
    );
    if (takesFocus) {
      heading.focus({ preventScroll: true });
      if (view === "research" && innerWidth > innerHeight) scrollTo(0, 0);
      else heading.scrollIntoView();
    }
    takesFocus &&= view === "check" && isUnfinished(job);
  });

  async function refresh() {
    const job = await read(path, {}, signal);
    report = job.report && (await reportPart(job.report, async (start) => (await read(`${path}/article`, { start }, signal)).report));
    progress.draw(job);
    drawState({ ...job, progress: null, progress_count: null, findings: null, report: null });
    return !isUnfinished(job);
  }

  fill(stage, trouble, bar, refusal, body);
  poll(refresh, 300, signal, trouble);
}

const isOrphan = (job) => job.follows && !job.follows.job_id;

function earlier(job) {
  const isCheck = job.tool === "check_citations";
  if (!isOrphan(job)) {
    const link = el("a", { href: jobAddress(job.follows) }, el("bdi", {}, job.follows.subject));
    return hint(isCheck ? "Cites the sources of " : "Follows ", link);
  }
  return notice(
    isCheck
      ? "The report whose sources this draft cites is gone. To check it again, edit it and add their addresses."
      : "The report that this follows is gone. Run again researches the question on its own.",
  );
}

function title(job) {
  const { topic, query } = job.arguments;
  return el(topic || query ? "h1" : "p", {}, el("bdi", {}, topic ?? query ?? job.subject));
}
