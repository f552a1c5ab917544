// Two pictures, one over the other, with a slider between them. They zoom together.

import { askingForm } from "./asking.js";
import { busy, el, fill, hint } from "./dom.js";
import { counted } from "./format.js";
import { REFUSED, plainWords, poll } from "./polling.js";
import { layer, placed, regionPicker, zoomButtons } from "./region.js";
import { layOut, partsOf, picturesAt } from "./viewer.js";

const LEAST_ZOOM_PX = 360;

export function showComparison(scene, { file, other, region, otherRegion }) {
  const { host, place, from, memory } = scene;
  const at = (frames = []) => picturesAt({ ...place, file, other, from, region: frames[0], other_region: frames[1] });

  layOut(scene, "Comparison", async () => {
    const pictures = await readBoth(scene, [file, other], [region, otherRegion]);
    const asked = region && otherRegion && [region, otherRegion].map((each) => each.split(",").map(Number));
    const [one, two] = pictures.map((picture) => picture.size);
    const scale = two[0] / one[0];
    const whole = [0, 0, one[0], Math.max(one[1], Math.round(two[1] / scale))];
    const frames = asked || [whole, whole.map((side) => Math.round(side * scale))];
    // The second keeps its offset from the first, so that what was lined up stays so.
    const beside = (box) => box.map((side, index) => Math.round(index < 2 ? frames[1][index] + (side - frames[0][index]) * scale : side * scale));
    const zoom = (box) => host.go(at(box ? [box, beside(box)] : []));

    const sides = pictures.map((picture, index) => el("div.side", {}, picture.source ? layer(picture, frames[index]) : " "));
    const names = toldApart(pictures.map((picture) => picture.path));
    const stage = el("div.pair-of-pictures");
    const arrange = () => fill(stage, (memory.isApart ? apart : overlaid)(sides, names, (content) => regionPicker(frames[0], content, zoom)));
    const tick = (text, checked, act) => el("label.row", {}, el("input", { type: "checkbox", checked, onchange: ({ target }) => act(target.checked) }), text);
    const ticks = [
      tick("Slider", !memory.isApart, (isOn) => arrange((memory.isApart = !isOn))),
      tick("Mark changes", true, (isOn) => stage.classList.toggle("unmarked", !isOn)),
    ];
    arrange();

    const changes = changeList(scene, pictures, (boxes) => at(framesAround(boxes, scale)), (boxes) => {
      boxes.forEach((box, index) => box && sides[index].append(placed(el("i.change"), box, frames[index])));
    });
    const about = () => pictures.map(({ path, area }) => `read_image(${JSON.stringify({ filePath: path, region: asked ? area?.join(",") : undefined })})`).join("\nand ");
    const content = [
      el("div.row", {}, zoomButtons(stage, frames[0], whole.slice(2), zoom), el("div.row.end", {}, ticks)),
      changes,
      stage,
      askingForm(host, "Ask about these two", () => `${about()} show them.`),
    ];
    return [content, stage.querySelector(".picker")];
  });
}

function overlaid(sides, names, picker) {
  const slider = el("input.slider", { type: "range", ariaLabel: "Slide between the two pictures" });
  const divider = el("i.divider");
  const both = picker([sides, divider]);
  // A drag that starts on the line moves it, and draws no region.
  divider.onpointerdown = (event) => {
    event.stopPropagation();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (!divider.hasPointerCapture(pointerId)) return;
    const { left, width } = both.getBoundingClientRect();
    slider.value = (100 * (clientX - left)) / width;
    slider.oninput();
  };
  slider.oninput = () => both.style.setProperty("--split", `${slider.value}%`);
  slider.oninput();
  return [el("div.row.sides", {}, el("bdi", {}, `◀ ${names[0]}`), el("bdi", {}, `${names[1]} ▶`)), slider, both];
}

const apart = (sides, names, picker) => sides.map((side, index) => [el("p.sides", {}, el("bdi", {}, names[index])), picker(side)]);

/** A region may lie beyond the end of the shorter picture, which then shows nothing there. */
function readBoth({ host, signal }, files, regions) {
  const read = async (file, index) => {
    try {
      return await host.ask({ want: "picture", file, region: regions[index] ?? "" }, signal);
    } catch (error) {
      if (!regions[index] || error.cause !== REFUSED) throw error;
      const { path, size } = await host.ask({ want: "picture", file }, signal);
      return { path, size };
    }
  };
  return Promise.all(files.map(read));
}

/** As much of the end of each path as differs. */
function toldApart(paths) {
  const ends = (length) => paths.map((path) => partsOf(path).slice(-length).join("/"));
  let length = 1;
  while (ends(length)[0] === ends(length)[1] && length < partsOf(paths[0]).length) length += 1;
  return ends(length);
}

/** A frame around the change in each picture, so that it is lined up even where the page has scrolled. */
function framesAround([ours, theirs], scale) {
  const [first, second] = [ours ?? theirs.map((side) => side / scale), theirs ?? ours.map((side) => side * scale)];
  const width = Math.max(LEAST_ZOOM_PX, 1.3 * first[2], (1.3 * second[2]) / scale);
  const height = Math.max(width / 6, 1.3 * first[3], (1.3 * second[3]) / scale);
  const [left, top] = [Math.min(first[0], (width - first[2]) / 2), Math.min(first[1], (height - first[3]) / 2)];
  const around = ([x, y], by) => [x - left * by, y - top * by, width * by, height * by].map(Math.round);
  return [around(first, 1), around(second, scale)];
}

function changeList({ host, memory, signal }, [one, two], addressOf, mark) {
  const [trouble, list] = [el("div"), el("div", {}, busy("Looking for changes"))];
  const worded = ([old, now]) => (old && now ? `“${old}” became “${now}”` : old ? `“${old}” is gone` : `“${now}” is new`);

  function item({ regions, edits, look }) {
    mark(regions);
    const where = regions.every(Boolean) ? "Changed" : `Only in the ${regions[0] ? "first" : "second"}`;
    // The slider would cut through the very words that are to be read.
    const onclick = () => void (memory.isApart = true);
    return el("li", {}, el("a", { href: addressOf(regions), onclick }, edits.map(worded).join("; ") || look || where));
  }

  async function load() {
    // Comparing takes seconds, so a zoom uses the last answer.
    const query = { want: "changes", file: one.path, other: two.path };
    memory.compared ??= await host.ask(query, signal);
    const { changes, notes } = memory.compared;
    const title = changes.length ? `${counted(changes.length, "change")}. Choose one to zoom to it.` : "No change in what both show.";
    const content = [el("ol.changes", {}, changes.map(item)), notes.map((note) => hint(plainWords(note)))];
    fill(list, el("details", { open: changes.length < 6 }, el("summary", {}, title), content));
    return true;
  }

  poll(load, 200, signal, trouble).then(() => trouble.firstChild && fill(list));
  return [trouble, list];
}
