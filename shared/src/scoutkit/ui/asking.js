// Hands pictures or a region to the assistant, with the person's question.

import { el, fill, form, submitButton } from "./dom.js";
import { failure } from "./polling.js";

/** `about()` says what the question is about. Outside a chat there is nobody to ask, and so no form. */
export function askingForm(host, label, about) {
  const question = el("input.grows", { ariaLabel: label, placeholder: label });
  const said = el("span.hint", { ariaLive: "polite" });

  async function send() {
    try {
      await host.tell(`${question.value.trim() || "Look at this."}\n\n${about()}`);
      question.value = "";
      fill(said, "Sent.");
    } catch (error) {
      fill(said, failure(error));
    }
  }

  return host.tell && form("form.row.asking", send, question, submitButton("Send"), said);
}
