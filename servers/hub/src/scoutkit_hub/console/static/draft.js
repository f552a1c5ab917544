// A checked draft, with a mark on each sentence that opens its quote.

import { poll, read } from "./api.js";
import { badge, el, fill, hint, notice, showDialog } from "./dom.js";
import { counted } from "./format.js";
import { TONES, checkCard, isPassing, markOfAll } from "./verdicts.js";

const UNJUDGED = "No language model is set, so only words and numbers were compared. Read the quotes yourself.";

export function markedDraft(path, signal) {
  const [trouble, body] = [el("div"), el("div.card.stack")];

  async function load() {
    const { pieces, warnings, is_judged: isJudged } = await read(`${path}/draft`, {}, signal);
    const marks = pieces.filter((piece) => piece.checks).map((piece) => markOfAll(piece.checks));
    const tally = Object.entries(TONES).map(([mark, tone]) => {
      const times = marks.filter((each) => each === mark).length;
      return times > 0 && badge(`${times} ${mark}`, tone);
    });
    fill(
      body,
      el("p.row.tally", {}, tally, el("small.hint", {}, "Choose a sentence to see its source's words.")),
      [...warnings, ...unreadSources(pieces), ...(isJudged ? [] : [UNJUDGED])].map(notice),
      el("div.draft", { dir: "auto" }, pieces.map((piece) => (piece.checks ? sentence(piece) : piece.text))),
    );
    return true;
  }

  poll(load, 200, signal, trouble);
  return [trouble, body];
}

/** Otherwise a draft whose links are dead would look like one that cites nothing. */
function unreadSources(pieces) {
  const unread = pieces.flatMap((piece) => piece.checks ?? []).filter((check) => check.verdict === "unreachable");
  const sources = new Set(unread.map((check) => check.url)).size;
  return sources ? [`${counted(sources, "source")} could not be read. Choose a sentence that is not checked to see why.`] : [];
}

function sentence({ text, checks }) {
  const mark = markOfAll(checks);
  const passing = checks.filter(isPassing).length;
  const isPartial = mark === "borne out" && passing < checks.length;
  const cards = () => (checks.length ? checks.map(checkCard) : hint("It cites nothing, or states nothing to check."));
  const onclick = () => showDialog("Sentence", "Close", el("b", { dir: "auto" }, text), cards());
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick();
  };
  const label = isPartial ? badge(`${mark} by ${passing} of ${checks.length}`, "warn") : badge(mark, TONES[mark]);
  // A real button cannot wrap with the text around it.
  return el(`span.sentence.${TONES[mark]}`, { role: "button", tabIndex: 0, onclick, onkeydown }, text, label);
}
