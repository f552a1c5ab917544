// The allowed folders as thumbnails, and one picture up close.

import { consoleUrl, read } from "./api.js";
import { address, button, el, fill, form, hint, problem } from "./dom.js";
import { counted } from "./format.js";
import { showPicture } from "./viewer.js";

const ORDERS = { name: "By name", date: "Newest first", size: "Largest first" };

export function picturesView() {
  const browser = el("div.stack");
  const viewer = el("div.stack");
  let listed = null;
  let lastFile = null;

  async function show({ file, region, folder = "", pattern = "", sort = "" }, signal) {
    const place = { folder, pattern, sort };
    browser.hidden = Boolean(file);
    viewer.hidden = !file;
    if (file) {
      lastFile = file;
      return showPicture(viewer, { place, file, region }, signal);
    }
    // Coming back from a picture keeps the pages that were loaded, and the place in them.
    if (!lastFile || listed !== address("pictures", place)) {
      listed = (await showFolder(browser, place, signal)) ? address("pictures", place) : null;
    }
    if (signal.aborted) return;
    const href = address("pictures", { ...place, file: lastFile });
    if (lastFile) [...browser.querySelectorAll("a.tile")].find((link) => link.hash === href)?.focus();
    lastFile = null;
  }

  return { element: el("section", {}, browser, viewer), show };
}

async function showFolder(browser, place, signal) {
  const query = { path: place.folder, pattern: place.pattern, sort: place.sort };
  let page;
  try {
    page = await read("folder", query, signal);
  } catch (error) {
    const wayBack = Object.values(place).some(Boolean) && el("a", { href: "#pictures" }, "Back to the allowed folders");
    if (!signal.aborted) fill(browser, problem(error.message), wayBack);
    return false;
  }
  const focused = browser.contains(document.activeElement) ? document.activeElement.name || "trail" : null;
  const folderLink = (selector, { name, path }) =>
    el(selector, { href: address("pictures", { folder: path, sort: place.sort }) }, el("bdi", {}, name));
  const trail = el("nav.trail", { ariaLabel: "Path", tabIndex: -1 }, page.trail.map((step) => folderLink("a", step)));
  const filter = filterForm(place);
  const isFolder = page.trail.length > 0;
  fill(
    browser,
    el("div.row", {}, trail, hint(isFolder ? counted(page.total, "picture") : "Allowed folders"), isFolder && filter),
    page.folders.length > 0 && el("div.row", {}, page.folders.map((folder) => folderLink("a.folder", folder))),
    pagedGrid(page, place, (cursor) => read("folder", { ...query, cursor })),
  );
  if (focused) (filter.elements[focused] ?? trail).focus();
  return true;
}

function filterForm(place) {
  const pattern = el("input", { type: "search", name: "pattern", value: place.pattern, ariaLabel: "Filter by name" });
  pattern.placeholder = "Filter by name";
  const options = Object.entries(ORDERS).map(([value, text]) =>
    el("option", { value, selected: value === place.sort }, text),
  );
  const apply = () => (location.hash = address("pictures", { ...place, pattern: pattern.value, sort: sort.value }));
  const sort = el("select", { name: "sort", ariaLabel: "Order", onchange: apply }, options);
  return form("form.row.end", apply, pattern, sort);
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
        fill(footer, more, problem(error.message));
      }
    });
    fill(footer, page.cursor && more);
    return tiles;
  }

  add(first);
  return [grid, footer];
}

function tile({ name, path }, place) {
  const image = el("img", { loading: "lazy", alt: "", src: consoleUrl("thumbnail", { path }) });
  image.onerror = () => image.replaceWith(el("span.unreadable.hint", {}, "Cannot be shown"));
  return el("a.tile", { href: address("pictures", { ...place, file: path }), title: name }, image, el("bdi", {}, name));
}
