// One picture as read_image gives it. Each zoom reads the original's pixels anew.

import { askingForm } from "./asking.js";
import { address, busy, button, el, fill, hint, textBlock } from "./dom.js";
import { failure, poll } from "./polling.js";
import { layer, regionPicker, zoomButtons } from "./region.js";

export const fileName = (path) => partsOf(path).at(-1);
export const partsOf = (path) => path.split(/[/\\](?!x[0-9a-f]{2})/);
export const picturesAt = (state) => address("pictures", state);
export const linkTo = (text, state) => el("a.button", { href: picturesAt(state) }, text);

/** Keeps trying `load`, which gives the content and what in it takes the focus, while the server is away. */
export function layOut({ element, place, from, signal, focus }, title, load) {
  const [trouble, links] = [el("div"), el("div.row.end")];
  const body = el("div.stack", {}, el("div.stage", {}, busy("Reading")));
  const back = el("a.button", { href: from ?? picturesAt(place) }, from ? "← Back" : "← Folder");
  fill(element, el("div.row", {}, back, el("h1", {}, el("bdi", {}, title)), links), trouble, body);
  focus(back);
  const step = async () => {
    const [content, main] = await load(links, back);
    fill(body, content);
    focus(main);
    return true;
  };
  poll(step, 200, signal, trouble).then(() => trouble.firstChild && body.remove());
}

export function showPicture(scene, { file, region = "", frame = "", tile = "" }) {
  const { host, place, signal } = scene;
  const state = { ...place, file, frame, region, tile };
  const go = (changes) => host.go(picturesAt({ ...state, ...changes }));
  const zoom = (box) => go({ region: box?.join(","), tile: "" });

  layOut(scene, fileName(file), async (links, back) => {
    const picture = await host.ask({ want: "picture", file, region, frame, tile }, signal);
    const { path, area, size } = picture;
    const isPart = Boolean(region || Number(tile));
    const folder = place.folder ?? path.slice(0, -fileName(path).length);
    const picker = regionPicker(area, layer(picture, area), zoom);
    if (!Object.keys(place).length && host.tell) back.href = picturesAt({ folder });
    fill(
      links,
      linkTo("Find copies", { folder: picture.root, similar_to: path, recursive: "yes" }),
      linkTo("Compare with…", { folder, first: path, from: picturesAt(state) }),
    );
    const controls = [
      zoomButtons(picker, area, size, zoom),
      picture.frames > 1 && stepper("Frame", Number(frame) || 1, picture.frames, (to) => go({ frame: to, tile: "" })),
      picture.tiles > 1 && stepper("Tile", Number(tile), picture.tiles, (to) => go({ tile: to })),
    ];
    const shown = { filePath: path, ...(isPart && { region: area.join(",") }), ...(frame > 1 && { frame: Number(frame) }) };
    const asking = askingForm(host, `Ask about this ${isPart ? "region" : "picture"}`, () => `read_image(${JSON.stringify(shown)}) shows it.`);
    return [[el("div.row", {}, controls), el("div.stage", {}, picker), asking, details(scene, picture, shown)], picker];
  });
}

/** Steps through 1 to `last`. A `number` of 0 means that none is chosen yet. */
function stepper(name, number, last, go) {
  const input = el("input", { type: "number", name, ariaLabel: name, min: 1, max: last, value: number || "", placeholder: "all" });
  const step = (text, word, to) => {
    const label = `${word} ${name.toLowerCase()}`;
    return Object.assign(button(text, () => go(to)), { name: label, ariaLabel: label, disabled: to < 1 || to > last });
  };
  input.onchange = () => input.reportValidity() && go(input.value);
  return el("div.row.stepper", {}, name, step("‹", "Previous", number - 1), input, `of ${last}`, step("›", "Next", number + 1));
}

function details({ host, signal }, { caption }, shown) {
  const output = el("div", { ariaLive: "polite" });
  const use = (tool, values) => async () => {
    const status = busy("Reading");
    fill(output, status);
    status.replaceWith(await host.useTool(tool, values, signal).then(textBlock, (error) => failure(error) || ""));
  };
  const reading = button("Read the text", use("read_image_text", shown));
  const keys = "Arrow keys move a frame, Shift and the arrow keys size it, and Enter zooms to it. Escape goes back.";
  return el(
    "details.about-picture",
    { open: !host.tell },
    el("summary", {}, "Details"),
    el("div.stack", {}, textBlock(caption), el("p.row", {}, button("Metadata", use("image_info", { filePath: shown.filePath })), reading), output, hint(keys)),
  );
}
