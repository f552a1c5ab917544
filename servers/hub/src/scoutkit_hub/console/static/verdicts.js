// What a check found, in a reader's words.

import { badge, el, hint, webLink } from "./dom.js";

/** From the mark that outweighs the others to the one that yields to all. */
export const TONES = { contradicted: "bad", "borne out": "good", doubtful: "warn", "not found": "bad", "not checked": "plain" };
const MARKS = { supported: "borne out", matched: "borne out", doubtful: "doubtful", unsupported: "not found" };
const MEANINGS = {
  supported: "A model judged this against the quote.",
  matched: "Its words and numbers are in the source. No model judged it.",
};

const markOf = (check) => (check.contradicted ? "contradicted" : (MARKS[check.verdict] ?? "not checked"));

export const isPassing = (check) => markOf(check) === "borne out";
export const markOfAll = (checks) => Object.keys(TONES).find((mark) => checks.map(markOf).includes(mark)) ?? "not checked";

export function checkCard(check) {
  const mark = markOf(check);
  return [
    el("p", {}, badge(mark, TONES[mark]), " ", check.reason || MEANINGS[check.verdict]),
    check.quote && hint(check.contradicted ? "The source says otherwise:" : "The source's words:"),
    check.quote && el("blockquote", { dir: "auto" }, check.quote),
    check.derivation && hint(`Worked out as ${check.derivation}`),
    check.url && el("p", {}, webLink(check.url)),
  ];
}
