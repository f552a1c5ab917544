// A tool's result, block by block, exactly as the model gets it.

import { textOf } from "./api.js";
import { address, badge, el } from "./dom.js";
import { counted, duration } from "./format.js";

export const imageUrl = (block) => `data:${block.mimeType};base64,${block.data}`;
export const textBlock = (text) => el("pre", { tabIndex: 0 }, text);

export function showResult(result, seconds) {
  const jobs = new Set(Array.from(textOf(result).matchAll(/^ *"job_id": "(\w+)"/gm), (found) => found[1]));
  const facts = [duration(seconds), ...result.content.map(sizeOf)].join(" · ");
  return [
    el(
      "p.row",
      { role: "status" },
      result.isError ? badge("isError", "bad") : badge("ok", "good"),
      el("span.hint", {}, facts),
      jobs.size > 0 && el("a", { href: address("research", { job: [...jobs][0] }) }, "Open in Research"),
    ),
    ...result.content.map(showBlock),
  ];
}

function showBlock(block) {
  if (block.type === "image") return el("img.sent", { src: imageUrl(block), alt: "The image in the result" });
  return textBlock(block.text ?? JSON.stringify(block, null, 2));
}

function sizeOf(block) {
  if (block.type === "text") return counted(block.text.length, "character");
  return block.data ? `${block.mimeType}, ${Math.ceil((block.data.length * 0.75) / 1000)} kB` : block.type;
}
