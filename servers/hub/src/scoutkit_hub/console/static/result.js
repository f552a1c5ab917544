// A tool's result: what a person wants of it first, then block by block exactly as the model gets it.

import { badge, button, el, hint, textBlock } from "./dom.js";
import { counted, duration } from "./format.js";
import { webLink } from "./forms.js";
import { jobAddress } from "./job.js";
import { textOf } from "./tool_results.js";

const FLAGGED = ["unsupported", "doubtful", "unreachable"];

const imageUrl = (block) => `data:${block.mimeType};base64,${block.data}`;

export function showResult(result, seconds, readPage) {
  const text = textOf(result);
  const data = parsed(text);
  const job = data.job_id ?? data.report_id ?? data.jobs?.[0]?.job_id;
  const facts = [duration(seconds), ...result.content.map(sizeOf)].join(" · ");
  const faults = (data.claims ?? []).filter((check) => FLAGGED.includes(check.verdict));
  const hits = result.isError ? [] : hitsOf(data, text);
  return [
    el(
      "p.row",
      { role: "status" },
      outcomeBadge(result, data),
      el("span.hint", {}, facts),
      job && el("a", { href: jobAddress({ job_id: job, tool: data.claims ? "check_citations" : data.tool }) }, "Open it"),
    ),
    faults.map((check) => el("p.problem", {}, badge(check.verdict, check.verdict), ` ${check.claim} `, el("i", {}, check.reason))),
    hits.length > 0 && el("ol.hits", { ariaLabel: "Pages found" }, hits.map((hit) => hitItem(hit, readPage))),
    el("h2", {}, "What the model gets"),
    ...result.content.map(showBlock),
  ];
}

function parsed(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

function outcomeBadge(result, data) {
  if (result.isError) return badge("failed", "bad");
  if (data.claims) return Object.entries(data.counts ?? {}).map(([verdict, times]) => times > 0 && badge(`${times} ${verdict}`, verdict));
  if (data.job_id && data.status && data.status !== "done") return badge(`job ${data.status}`, "warn");
  return badge("ok", "good");
}

function hitsOf(data, text) {
  const listed = data.citations ?? data.results ?? data.sources;
  if (Array.isArray(listed)) return listed.filter((hit) => hit.url);
  if (!/^Found \d+ results:/.test(text)) return [];
  const blocks = text.matchAll(/^\[\d+\] (.*)\n {4}URL: (.+)(?:\n {4}Relevance.*)?(?:\n {4}Snippet: (.*))?/gm);
  return Array.from(blocks, ([, title, url, summary]) => ({ title, url, summary }));
}

function hitItem({ title, url, summary }, readPage) {
  const read = button("Read this", () => readPage(url));
  const head = el("div.row", {}, webLink(url, title), el("span.end", {}, read));
  return el("li", {}, head, summary && hint(el("small.clamped", {}, summary)));
}

function showBlock(block) {
  if (block.type === "image") return el("img.sent", { src: imageUrl(block), alt: "The image in the result" });
  return textBlock(block.text ?? JSON.stringify(block, null, 2));
}

function sizeOf(block) {
  if (block.type === "text") return counted(block.text.length, "character");
  return block.data ? `${block.mimeType}, ${Math.ceil((block.data.length * 0.75) / 1000)} kB` : block.type;
}
