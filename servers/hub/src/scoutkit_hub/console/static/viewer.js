// One picture through read_image. Each zoom is a new call on the original's pixels, and a step in the history.

import { callTool, textOf } from "./api.js";
import { address, busy, button, el, fill, hint, problem } from "./dom.js";
import { regionPicker } from "./region.js";
import { imageUrl, textBlock } from "./result.js";

export async function showPicture(viewer, { place, file, region }, signal) {
  const hrefFor = (part) => address("pictures", { ...place, file, region: part });
  const back = () => (location.hash = region ? hrefFor("") : address("pictures", place));
  const zoom = (part) => (location.hash = hrefFor(part));
  const stage = el("div.stage", {}, busy("Reading"));
  const side = el("aside.card.stack");
  viewer.onkeydown = (event) => event.key === "Escape" && back();
  fill(
    viewer,
    el(
      "div.row",
      {},
      el("a.button", { href: address("pictures", place) }, "← Folder"),
      el("h1", {}, el("bdi", {}, file.split(/[/\\](?!x[0-9a-f]{2})/).pop())),
      region && el("a.button.end", { href: hrefFor("") }, "Whole picture"),
    ),
    el("div.viewer", {}, stage, side),
  );
  const wanted = region ? { filePath: file, region } : { filePath: file };
  try {
    const result = await callTool("images", "read_image", wanted, { signal });
    const caption = textOf(result);
    if (result.isError) throw new Error(caption);
    // An animation comes as a sheet of frames, on which a place means nothing.
    const isSheet = /^Overview of frames/m.test(ownLines(caption));
    const shown = isSheet ? await callTool("images", "read_image", { ...wanted, frame: 1 }, { signal }) : result;
    if (shown.isError) throw new Error(textOf(shown));
    const source = imageUrl(shown.content.find((block) => block.type === "image"));
    const picker = regionPicker(source, shownArea(ownLines(textOf(shown))), zoom);
    fill(stage, picker);
    fill(side, details(textOf(shown), wanted, signal));
    picker.focus({ preventScroll: true });
  } catch (error) {
    if (signal.aborted) return;
    fill(viewer, viewer.firstChild, problem(error.message));
    viewer.querySelector("a").focus();
  }
}

// A caption may end with a drawing's own words, which could pose as its other lines.
const ownLines = (caption) => caption.split("\nText in the drawing:")[0];

function shownArea(caption) {
  const [, width, height] = caption.match(/^Original: (\d+)x(\d+)/m);
  const part = caption.match(/^Region: (\d+),(\d+),(\d+),(\d+)/m)?.slice(1) ?? [0, 0, width, height];
  return part.map(Number);
}

function details(caption, wanted, signal) {
  const output = el("div", { ariaLive: "polite" });
  const ask = (tool, values) => async () => {
    const status = busy("Reading");
    fill(output, status);
    try {
      const result = await callTool("images", tool, values, { signal });
      status.replaceWith((result.isError ? problem : textBlock)(textOf(result)));
    } catch (error) {
      status.replaceWith(problem(error.message));
    }
  };
  return [
    el("h2", {}, "What the model gets"),
    textBlock(caption),
    hint("Drag over the picture to zoom. Or move the frame with the arrow keys, size it with Shift and the arrow keys ",
      "or with + and −, and press Enter. Escape goes back."),
    el(
      "p.row",
      {},
      button("Metadata", ask("image_info", { filePath: wanted.filePath })),
      button("Read the text", ask("read_image_text", wanted)),
    ),
    output,
  ];
}
