// Starts research, and lists the jobs of every client.

import { callTool, poll, read, textOf } from "./api.js";
import { address, el, fill, form, hint, markCurrent, problem, submitButton, whenChanged } from "./dom.js";
import { moment } from "./format.js";
import { isUnfinished, showJob, statusBadge } from "./job.js";

const LIST_EVERY_MS = 3000;

const gist = (text) => text.replace(/[^\p{L}\p{N}]/gu, "").slice(0, 40);

export function researchView() {
  const topic = el("input", { ariaLabel: "Topic", placeholder: "A topic or a question", required: true });
  const refusal = el("div");
  const trouble = el("div");
  const menu = el("nav.menu.jobs", { ariaLabel: "Jobs" });
  const stage = el("div.stack");
  let jobs = [];
  let current = "";
  let asked = null;
  let listedAt = 0;

  const drawMenu = whenChanged(() => {
    const focused = menu.contains(document.activeElement) && document.activeElement.hash;
    fill(menu, el("h2", {}, "Recent jobs"), jobs.length ? jobs.map(jobLink) : hint("None yet."));
    markCurrent(menu, current);
    [...menu.querySelectorAll("a")].find((link) => link.hash === focused)?.focus();
  });

  async function start() {
    fill(refusal);
    // The call answers only at the end or after a long wait, so its job is recognised in the list.
    const text = topic.value;
    const request = { gist: gist(text) };
    try {
      request.ended = (await read("jobs")).jobs.filter((job) => !isUnfinished(job)).map((job) => job.job_id);
      asked = request;
      const result = await callTool("research", "research", { topic: text });
      if (result.isError) throw new Error(textOf(result));
      request.ended = []; // it may have joined a job that had already ended
    } catch (error) {
      if (request.isOpen) return; // the job's own view tells what became of it
      if (asked === request) asked = null;
      fill(refusal, problem(error.message));
    }
  }

  async function refresh(signal) {
    if (!asked && Date.now() - listedAt < LIST_EVERY_MS) return;
    ({ jobs } = await read("jobs", {}, signal));
    listedAt = Date.now();
    drawMenu(jobs);
    const started = asked && jobs.find((job) => gist(job.subject) === asked.gist && !asked.ended.includes(job.job_id));
    if (!started) return;
    asked.isOpen = true;
    [asked, topic.value] = [null, ""];
    location.hash = address("research", { job: started.job_id });
  }

  function show({ job }, signal) {
    current = address("research", { job });
    markCurrent(menu, current);
    listedAt = 0;
    poll(() => refresh(signal), 250, signal, trouble);
    if (job) showJob(stage, job, signal, () => (listedAt = 0));
    else fill(stage, el("div.card.empty", {}, hint("Start research above, or choose a job that any client started.")));
  }

  const starter = form("form.row.starter", start, topic, submitButton("Research"));
  return { element: el("section.split.roomy", {}, menu, el("div.stack", {}, starter, refusal, trouble, stage)), show };
}

function jobLink(job) {
  return el(
    "a",
    { href: address("research", { job: job.job_id }) },
    el("bdi", {}, job.subject),
    el("small.row.hint", {}, statusBadge(job), moment(job.started)),
  );
}
