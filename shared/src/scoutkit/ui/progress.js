// A job while it runs: its state in a word, its plan and its steps.

import { badge, el, fill, whenChanged } from "./dom.js";

const TONES = { running: "live", paused: "warn", interrupted: "warn", failed: "bad", cancelled: "warn" };

export const isUnfinished = (job) => ["queued", "running", "paused", "interrupted"].includes(job.status);

/** `done` is not green, since it says nothing of the verdicts. */
export function statusBadge(job) {
  if (job.extract) return badge("quotes only", "warn");
  return job.incomplete ? badge("incomplete", "warn") : badge(job.status, TONES[job.status]);
}

export function progressPart() {
  const [plan, steps] = [el("div.stack"), el("ul.steps")];
  const drawPlan = whenChanged((text) => fill(plan, planOf(text)));
  const withoutCounts = (text) => text.replace(/\d+ of \d+$/, "");
  const lines = new Map();
  let told = 0;

  function draw({ progress, progress_count: count, findings }) {
    for (const text of progress.slice(Math.max(0, progress.length - (count - told)))) {
      // A step that comes again moves to the end, and is not repeated.
      const line = lines.get(withoutCounts(text)) ?? el("li");
      lines.set(withoutCounts(text), line);
      steps.append(fill(line, text));
    }
    told = count;
    drawPlan(findings);
  }

  const log = el("div.newest", { role: "log", ariaLabel: "Progress", tabIndex: 0 }, steps);
  return { element: el("div.stack", {}, plan, el("h2", {}, "Steps"), log), draw };
}

/** A plan is a line and then a list of two levels. Other findings are among the steps already. */
function planOf(text) {
  const [head, ...lines] = text.split("\n");
  const items = lines.map((line) => line.match(/^( *)- (.*)/));
  if (/^[-[]/.test(head) || !items.length || items.includes(null)) return [];
  const item = ([, indent, words]) => el(indent ? "li.question" : "li", {}, words);
  return [el("h2", {}, head), el("ul.plan", { ariaLabel: "Plan" }, items.map(item))];
}
