// One picture as read_image gives it, or two compared. Each zoom reads the original's pixels anew.

import { callTool, failure, poll, read, textOf } from "./api.js";
import { address, busy, button, el, fill, form, hint, problem } from "./dom.js";
import { regionPicker } from "./region.js";
import { imageUrl, textBlock } from "./result.js";

export const fileName = (path) => path.split(/[/\\](?!x[0-9a-f]{2})/).pop();

/** Draws the frame of the view, and keeps trying `load(stage, side)` while the server is away. */
function layOut(viewer, place, title, links, signal, load) {
  const [trouble, side] = [el("div"), el("aside.card.stack")];
  const stage = el("div.stage", {}, busy("Reading"));
  const back = el("a.button", { href: address("pictures", place) }, "← Folder");
  const head = el("div.row", {}, back, el("h1", {}, el("bdi", {}, title)), el("div.row.end", {}, links));
  const body = el("div.viewer", {}, stage, side);
  fill(viewer, head, trouble, body);
  side.hidden = true;
  const step = async () => {
    await load(stage, side);
    side.hidden = false;
    return true;
  };
  poll(step, 200, signal, trouble).then(() => {
    if (signal.aborted || !trouble.firstChild) return;
    body.remove();
    back.focus();
  });
}

export function showPicture(viewer, { place, file, region = "", frame = "", tile = "" }, signal) {
  const go = (changes) => (location.hash = address("pictures", { ...place, file, frame, region, tile, ...changes }));
  const link = (text, to) => el("a.button", { href: address("pictures", to) }, text);
  const links = [
    (region || tile) && link("Whole picture", { ...place, file, frame }),
    link("Find copies", { folder: place.folder, similar: file }),
    link("Compare with…", { folder: place.folder, first: file }),
  ];
  const focused = viewer.contains(document.activeElement) && document.activeElement.name;

  layOut(viewer, place, fileName(file), links, signal, async (stage, side) => {
    const picture = await read("picture", { path: file, region, frame, tile }, signal);
    const picker = regionPicker(picture, (part) => go({ region: part, tile: "" }));
    const draw = el("button.by-touch", { type: "button", ariaPressed: "false" }, "Zoom by dragging");
    draw.onclick = () => void (draw.ariaPressed = String(picker.classList.toggle("drawing")));
    const steppers = [
      picture.frames > 1 && stepper("Frame", Number(frame || 1), picture.frames, (to) => go({ frame: to, tile: "" })),
      picture.tiles > 1 && stepper("Tile", Number(tile), picture.tiles, (to) => go({ tile: to })),
    ];
    stage.before(el("div.row.tools", {}, steppers, draw));
    fill(stage, picker);
    fill(side, details(picture, file, frame, Boolean(region || tile), signal));
    const again = [...viewer.querySelectorAll("[name]")].find((each) => each.name === focused && !each.disabled);
    (again ?? picker).focus({ preventScroll: true });
  });
}

export function showComparison(viewer, { place, file, other }, signal) {
  layOut(viewer, place, `${fileName(file)} and ${fileName(other)}`, [], signal, async (stage, side) => {
    const result = await callTool("images", "compare_images", { filePath: file, otherPath: other }, { signal });
    if (result.isError) throw new Error(textOf(result), { cause: 400 });
    const src = imageUrl(result.content.find((block) => block.type === "image"));
    fill(stage, el("img.sent", { src, alt: "Both pictures, with the changes marked and numbered" }));
    fill(side, el("h2", {}, "What changed"), textBlock(textOf(result)));
  });
}

/** Steps through 1 to `last`. A `number` of 0 means that none is chosen yet. */
function stepper(name, number, last, go) {
  const input = el("input", { type: "number", name, ariaLabel: name, min: 1, max: last, value: number || "" });
  const step = (text, word, to) => {
    const label = `${word} ${name.toLowerCase()}`;
    return Object.assign(button(text, () => go(to)), { name: label, ariaLabel: label, disabled: to < 1 || to > last });
  };
  const parts = [name, step("‹", "Previous", number - 1), input, `of ${last}`, step("›", "Next", number + 1)];
  return form("form.row.stepper", () => go(input.value), parts.map((part) => el("span", {}, part)));
}

function details({ caption, area }, file, frame, isPart, signal) {
  const output = el("div", { ariaLive: "polite" });
  const ask = (tool, values) => async () => {
    const status = busy("Reading");
    fill(output, status);
    try {
      const result = await callTool("images", tool, { filePath: file, ...values }, { signal });
      status.replaceWith((result.isError ? problem : textBlock)(textOf(result)));
    } catch (error) {
      status.replaceWith(failure(error) || "");
    }
  };
  // Text is recognised in the first frame only.
  const reading = frame <= 1 && button("Read the text", ask("read_image_text", isPart ? { region: area.join(",") } : {}));
  return [
    el("h2", {}, "What the model gets"),
    textBlock(caption),
    hint("Drag over the picture to zoom. Or move the frame with the arrow keys, size it with Shift and the arrow keys ",
      "or with + and −, and press Enter. Escape goes back."),
    el("p.row", {}, button("Metadata", ask("image_info", {})), reading),
    output,
  ];
}
