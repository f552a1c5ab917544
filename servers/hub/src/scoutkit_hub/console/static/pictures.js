// The allowed folders as thumbnails, with a search, and one picture up close.

import { consoleUrl, failure, poll, read } from "./api.js";
import { address, button, choice, el, fill, form, hint, notice, submitButton } from "./dom.js";
import { counted } from "./format.js";
import { fileName, showComparison, showPicture } from "./viewer.js";

const ORDERS = { name: "By name", date: "Newest first", size: "Largest first" };
const SEARCHES = { pattern: "In its name", text: "Written in it", shows: "What it shows" };
const SEARCH_AGAIN_MS = 1500;

export function picturesView() {
  const browser = el("div.stack");
  const viewer = el("div.stack");
  let way = null;
  let last = {};
  let shown = 0;

  /** `first` is a picture that waits for another to be compared with. */
  function show({ file, other, region, frame, tile, folder, pattern, text, shows, similar, duplicates, sort, first }, signal) {
    const place = { folder, pattern, text, shows, similar, duplicates, sort, first };
    const here = address("pictures", place);
    browser.hidden = Boolean(file);
    viewer.hidden = !file;
    if (file) {
      last = { file, here };
      shown = browser.querySelectorAll("a.tile").length;
      way = (region || tile || other) ? address("pictures", { ...place, file, frame }) : here;
      return (other ? showComparison : showPicture)(viewer, { place, file, other, region, frame, tile }, signal);
    }
    way = (first || similar || duplicates) && address("pictures", { folder, sort });
    // Coming back from a picture lists the folder anew, as far as it was shown, and keeps the place in it.
    showFolder(browser, place, last.here === here ? { file: last.file, shown } : { shown: 0 }, signal);
    last = {};
  }

  return { element: el("section", {}, browser, viewer), show, back: () => way && (location.hash = way) };
}

function showFolder(browser, place, before, signal) {
  const { folder, first, ...search } = place;
  const query = Object.fromEntries(Object.entries({ path: folder, ...search }).filter(([, value]) => value));
  const readPage = (cursor = "") => read("folder", { ...query, cursor }, signal);
  const focused = browser.contains(document.activeElement) ? document.activeElement.name || "trail" : null;
  const trail = el("nav.trail", { ariaLabel: "Path", tabIndex: -1 });
  const [trouble, body, tally] = [el("div"), el("div.stack"), el("p.hint.busy", { role: "status" }, "Looking")];
  const finder = finderForm(place);
  const link = (selector, { name, path }) =>
    el(selector, { href: address("pictures", { folder: path, sort: place.sort, first }) }, el("bdi", {}, name));
  const isSearch = Boolean(place.text || place.shows || place.similar || place.duplicates);

  async function load() {
    const page = await readPage().finally(() => tally.classList.remove("busy"));
    while (page.cursor && page.images.length < before.shown) {
      const next = await readPage(page.cursor);
      Object.assign(page, { cursor: next.cursor, images: [...page.images, ...next.images] });
    }
    const waiting = page.unread ? ` so far; ${counted(page.unread, "picture")} still to be searched` : "";
    finder.hidden = !page.trail.length;
    fill(trail, page.trail.map((step) => link("a", step)));
    fill(tally, page.trail.length ? counted(page.total, "picture") + waiting : "Allowed folders");
    fill(
      body,
      page.notes?.map((note) => hint(note)),
      !isSearch && page.folders.length > 0 && el("div.row", {}, page.folders.map((each) => link("a.folder", each))),
      pagedGrid(page, place, readPage),
    );
    const href = address("pictures", { ...place, file: before.file });
    if (before.file) [...body.querySelectorAll("a.tile")].find((each) => each.hash === href)?.focus();
    return !page.unread;
  }

  const leave = (text, to) => [" ", el("a", { href: address("pictures", to) }, text)];
  fill(
    browser,
    first && notice([`Choose the picture to compare with ${fileName(first)}.`, leave("Cancel", { folder })]),
    place.similar && notice([`Copies of ${fileName(place.similar)}.`, leave("Show all pictures", { folder })]),
    el("div.row", {}, trail, tally),
    finder,
    trouble,
    body,
  );
  if (focused) (finder.elements[focused] ?? trail).focus();
  poll(load, SEARCH_AGAIN_MS, signal, trouble).then(() => {
    if (trouble.firstChild) fill(tally, Object.values(place).some(Boolean) && leave("Back to the allowed folders", {}));
  });
}

function finderForm(place) {
  const sought = Object.keys(SEARCHES).find((name) => place[name]) ?? "pattern";
  const words = el("input", { type: "search", name: "words", value: place[sought] ?? "", ariaLabel: "Find pictures" });
  const by = Object.assign(choice("by", SEARCHES, sought), { ariaLabel: "Where to look" });
  // A search puts its ranking in the place of the default order, and duplicates keep their groups.
  const orders = place.text || place.shows || place.similar ? { ...ORDERS, name: "Best match" } : ORDERS;
  const sort = Object.assign(choice("sort", orders, place.sort), { ariaLabel: "Order" });
  sort.hidden = Boolean(place.duplicates);
  const copies = el("input", { type: "checkbox", name: "duplicates", checked: Boolean(place.duplicates) });

  function apply() {
    const search = { [by.value]: words.value.trim(), duplicates: copies.checked && "yes" };
    location.hash = address("pictures", { folder: place.folder, first: place.first, ...search, sort: sort.value });
  }

  words.placeholder = "Find pictures";
  words.oninput = () => void (words.value || !place[sought] || apply());
  copies.onchange = apply;
  sort.onchange = () => (place.similar ? (location.hash = address("pictures", { ...place, sort: sort.value })) : apply());
  return form("form.row.finder", apply, words, by, submitButton("Find"), el("label.row", {}, copies, "Duplicates"), sort);
}

function pagedGrid(first, place, readPage) {
  const grid = el("div.grid");
  const footer = el("div.row");

  function add(page) {
    const tiles = page.images.map((image) => tile(image, place));
    grid.append(...tiles);
    const more = button("Show more", async () => {
      more.disabled = true;
      try {
        add(await readPage(page.cursor))[0]?.focus();
      } catch (error) {
        more.disabled = false;
        fill(footer, more, failure(error));
      }
    });
    fill(footer, page.cursor && more);
    return tiles;
  }

  add(first);
  return [grid, footer];
}

function tile({ name, path, version, line, group, identical }, { first, ...place }) {
  const image = el("img", { loading: "lazy", alt: "", src: consoleUrl("thumbnail", { path, version }) });
  image.onerror = () => image.replaceWith(el("span.unreadable.hint", {}, "Cannot be shown"));
  const href = address("pictures", { ...place, ...(first ? { file: first, other: path } : { file: path }) });
  const remark = [group && `Group ${group}, ${identical ? "identical" : "similar"}`, line && `“${line}”`].filter(Boolean).join(" · ");
  return el("a.tile", { href, title: name }, image, el("bdi", {}, name), remark && el("small.hint.clamped", {}, remark));
}
