// A folder, one picture or two compared, as a state names them. An address holds the state.

import { showComparison } from "./comparison.js";
import { el, fill } from "./dom.js";
import { showFolder } from "./folder.js";
import { picturesAt, showPicture } from "./viewer.js";

/** The `host` has `ask(query, signal)` for data, `useTool(name, args, signal)` for a tool's text, and `go(address)`.
 * In a chat it also has `tell(text)`, which speaks to the assistant.
 *
 * `first` is a picture that waits for another to be compared with, and `from` the address at which that began. */
export function picturesPart(host) {
  const element = el("section.stack.pictures");
  const memory = { places: new Map(), picked: new Set() };
  let way = null;

  function show({ file, other, region, other_region: otherRegion, frame, tile, from, ...place }, signal) {
    const active = document.activeElement;
    const wasInside = element.contains(active) || (active === document.body && element.firstChild && document.hasFocus());
    // What had the focus is about to go, so its successor or the new content takes it.
    const focus = (fallback) => {
      const again = active?.name && [...element.querySelectorAll("[name]")].find((each) => each.name === active.name);
      if (wasInside) (again && !again.disabled ? again : fallback).focus({ preventScroll: true });
    };
    const scene = { host, element: fill(element), place, from, memory, signal, focus };
    const isZoomed = region || tile;
    if (file) way = isZoomed ? picturesAt({ ...place, file, other, frame, from }) : (from ?? picturesAt(place));
    else way = from ?? ((place.similar_to || place.duplicates) && picturesAt({ folder: place.folder }));
    if (memory.pair !== `${file}\n${other}`) Object.assign(memory, { pair: `${file}\n${other}`, compared: null, isApart: false });
    if (other) showComparison(scene, { file, other, region, otherRegion });
    else if (file) showPicture(scene, { file, region, frame, tile });
    else showFolder(scene);
  }

  return { element, show, back: () => way && host.go(way) };
}
