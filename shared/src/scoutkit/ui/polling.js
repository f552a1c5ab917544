// Asking again until there is an answer, and telling a failure in a person's words.

import { fill, problem } from "./dom.js";

export const OFFLINE = "offline";
export const REFUSED = "refused";
export const RETRY_MS = 2000;
const LABELS = { after: "From", before: "Before", sites: "Only these sites", topic: "Topic", recency: "Age" };

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Messages are written for a model, and name arguments. Advice that needs one which the screen lacks is left out. */
export function plainWords(message) {
  const labelled = message
    .replace(/`(?:text|shows|pattern)` (?=has|is)/g, "What you typed ")
    .replace(/`(\w+)`/g, (whole, name) => (Object.hasOwn(LABELS, name) ? `“${LABELS[name]}”` : whole));
  const [first, ...advice] = labelled.split(/(?<=\.) (?=[A-Z`])/);
  return [first.replaceAll("`", ""), ...advice.filter((each) => !/`\w+`|get_result/.test(each))].join(" ");
}

export const failure = (error) => error.name !== "AbortError" && problem(plainWords(error.message));

/** Repeats `step` until it returns true or `signal` ends it. A failure shows in `trouble`, and is tried again unless
 * the request itself is at fault. A lost connection has a banner of its own. */
export async function poll(step, pauseMs, signal, trouble) {
  while (!signal.aborted) {
    try {
      const isFinished = !document.hidden && (await step());
      if (!signal.aborted) fill(trouble);
      if (isFinished) return;
      await pause(pauseMs);
    } catch (error) {
      if (signal.aborted) return;
      if (trouble.textContent !== plainWords(error.message)) fill(trouble, error.cause !== OFFLINE && failure(error));
      if (error.cause === REFUSED) return;
      await pause(RETRY_MS);
    }
  }
}
