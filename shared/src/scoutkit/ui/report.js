// Shows the report that the server drew, and keeps the chosen sentence's evidence beside the text.

import { button } from "./dom.js";

const POLICY = window.trustedTypes?.createPolicy("report", { createHTML: (html) => html });
const TAGS = new Set(
  `article div span p h1 h2 h3 h4 h5 h6 ul ol li table thead tbody tr th td blockquote pre code em strong s b i small mark
  br hr a bdi button label input details summary`.split(/\s+/),
);
const MATHML = "http://www.w3.org/1998/Math/MathML";

/** `first` is the first part of the report, and `readPart(start)` gives a later one. */
export async function reportPart(first, readPart) {
  let { html, next } = first;
  while (next) {
    const part = await readPart(next);
    [html, next] = [html + part.html, part.next];
  }
  const report = inert(html);
  const step = button("Next", () => choose(following()));
  let chosen = null;

  const cites = () => [...report.querySelectorAll(".cite[id]")].filter((cite) => cite.checkVisibility());
  const proofOf = (cite) => report.querySelector(`#${cite.getAttribute("popovertarget")}`);

  function following() {
    const shown = cites();
    return shown[(shown.indexOf(chosen) + 1) % shown.length];
  }

  function choose(cite) {
    const wasStepping = document.activeElement === step;
    for (const each of report.querySelectorAll(".chosen")) each.classList.remove("chosen");
    if (chosen) proofOf(chosen).popover = "auto";
    chosen = cite;
    if (!cite) return;
    const proof = proofOf(cite);
    proof.popover = null;
    proof.querySelector(".close").after(step);
    for (const each of [cite, ...cite.labels]) each.classList.add("chosen");
    (wasStepping ? step : proof).focus({ preventScroll: true });
    for (const each of [proof, cite]) each.scrollIntoView({ block: "nearest" });
  }

  function close(event) {
    event.preventDefault();
    chosen.focus({ preventScroll: true });
    choose(null);
  }

  report.onclick = (event) => {
    const cite = event.target.closest(".cite");
    if (event.target.closest(".close")) close(event);
    if (!cite) return;
    event.preventDefault();
    choose(report.querySelector(`#${cite.getAttribute("popovertarget").replace("proof", "cite")}`));
  };
  report.onkeydown = (event) => void (event.key === "Escape" && chosen && close(event));
  report.onchange = () => choose(null);
  return report;
}

/** The server escapes all outside text. Should that ever fail, nothing that can run or load gets through here. */
function inert(html) {
  const { body } = new DOMParser().parseFromString(POLICY?.createHTML(html) ?? html, "text/html");
  for (const element of body.querySelectorAll("*")) {
    if (!TAGS.has(element.localName) && element.namespaceURI !== MATHML) element.replaceWith(element.textContent);
    for (const { name, value } of [...element.attributes]) {
      if (/^(on|style|src|form)/.test(name) || (/href$/.test(name) && !/^https?:/.test(value))) element.removeAttribute(name);
    }
  }
  return body.firstElementChild;
}
