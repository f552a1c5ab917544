// What a tool has answered, whether through a chat or through the console.

import { REFUSED } from "./polling.js";

export const textOf = (result) => result.content?.find((block) => block.type === "text")?.text ?? "";

/** Its text. A tool's own error is thrown, and is not worth another try. */
export function answerOf(result) {
  if (result.isError) throw new Error(textOf(result), { cause: REFUSED });
  return textOf(result);
}
