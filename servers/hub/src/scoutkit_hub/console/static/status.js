// The state of a job or a call, in a word.

import { badge } from "./dom.js";

const TONES = {
  queued: "plain",
  running: "live",
  paused: "warn",
  interrupted: "warn",
  done: "good",
  failed: "bad",
  cancelled: "warn",
};

export const isUnfinished = (job) => ["queued", "running", "paused", "interrupted"].includes(job.status);

export function statusBadge(job) {
  if (job.extract) return badge("quotes only", "warn");
  return job.incomplete ? badge("incomplete", "warn") : badge(job.status, TONES[job.status]);
}
