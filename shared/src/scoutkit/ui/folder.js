// A folder or a search as a grid that loads as it scrolls.

import { askingForm } from "./asking.js";
import { button, choice, el, fill, form, hint, notice, submitButton, whenChanged } from "./dom.js";
import { counted } from "./format.js";
import { failure, plainWords, poll } from "./polling.js";
import { thumbnails } from "./thumbnails.js";
import { fileName, linkTo, picturesAt } from "./viewer.js";

const ORDERS = { name: "By name", date: "Newest first", taken: "Last taken first", size: "Largest first" };
const SEARCHES = { pattern: "In its name", text: "Written in it", shows: "What it shows" };
const FILTERS = {
  formats: "of the kinds",
  min_bytes: "at least",
  max_bytes: "at most",
  after: "changed since",
  before: "changed before",
  taken_after: "taken since",
  taken_before: "taken before",
};
const SEARCH_AGAIN_MS = 1500;

export function showFolder(scene) {
  const { host, element, place, from, memory, signal } = scene;
  const here = picturesAt(place);
  // Coming back lists the folder anew, as far as it was shown, and keeps the place in it.
  const before = memory.places.get(here) ?? { shown: 0 };
  memory.places.delete(here);
  const isSearch = ["pattern", "text", "shows", "similar_to", "duplicates"].some((name) => place[name]);
  const readPage = (cursor = "") => host.ask({ want: "folder", ...place, cursor }, signal);
  const trail = el("nav.trail", { ariaLabel: "Path", tabIndex: -1 });
  const [trouble, body, tally] = [el("div"), el("div.stack"), el("p.hint.busy", { role: "status", tabIndex: -1 }, "Looking")];
  const [finder, picks, thumbnail] = [finderForm(scene), pickBar(scene), thumbnails(host, signal)];
  const folderLink = (selector, { name, path }) =>
    el(selector, { href: picturesAt({ ...place, folder: path, from }) }, el("bdi", {}, name));
  const tiles = () => [...body.querySelectorAll("a.tile")];

  function cell({ name, path, within, line, group, identical }) {
    const { first, ...rest } = place;
    const href = picturesAt(first ? { ...rest, file: first, other: path, from } : { ...rest, file: path });
    const copies = group && `Group ${group}, ${identical ? "identical" : "similar"}`;
    const remark = [within && `in ${within}`, copies, line && `“${line}”`].filter(Boolean).join(" · ");
    const words = [el("bdi.clamped", {}, name), remark && el("small.hint.clamped", {}, remark)];
    const tile = el("a.tile", { href, title: name }, thumbnail(path), words);
    tile.onclick = () => remember(href);
    return el("div.cell", {}, tile, !first && picks.tick(name, path));
  }

  const remember = (href) => void memory.places.set(here, { href, shown: tiles().length });
  picks.element.addEventListener("click", (event) => {
    if (event.target.href) remember(picturesAt({ ...place, file: [...memory.picked].at(-1) }));
  });

  const draw = whenChanged((page) => {
    const hadFocus = body.contains(document.activeElement) && document.activeElement.getAttribute("href");
    const isTop = !page.trail.length;
    finder.hidden = isTop;
    fill(trail, page.trail.map((step) => folderLink("a", step)));
    fill(
      body,
      page.notes?.map((note) => hint(plainWords(note))),
      !isTop && !page.images.length && !page.unread && (isSearch || !page.folders.length) && hint(nothingIn(place, isSearch, page.trail)),
      (isTop || !isSearch) && el("div.row", {}, page.folders.map((each) => folderLink("a.folder", each))),
      pagedGrid(page, cell, readPage),
    );
    const again = tiles().find((tile) => tile.getAttribute("href") === (hadFocus || before.href));
    (again ?? (hadFocus && trail))?.focus?.({ preventScroll: Boolean(hadFocus) });
    before.href = null;
  });

  async function load() {
    const page = await readPage().finally(() => tally.classList.remove("busy"));
    while (page.cursor && page.images.length < Math.max(before.shown, tiles().length)) {
      const next = await readPage(page.cursor);
      Object.assign(page, { cursor: next.cursor, images: [...page.images, ...next.images] });
    }
    const waiting = page.unread ? ` so far; ${counted(page.unread, "picture")} still to be searched` : "";
    fill(tally, page.trail.length ? counted(page.total, "picture") + waiting : "Allowed folders");
    draw({ ...page, unread: Boolean(page.unread) });
    return !page.unread;
  }

  const plain = { folder: place.folder, first: place.first, from };
  const filters = Object.keys(FILTERS).filter((name) => place[name]).map((name) => `${FILTERS[name]} ${place[name]}`);
  const cancel = el("a", { href: from ?? picturesAt({ folder: place.folder }) }, "Cancel");
  const showAll = () => el("a", { href: picturesAt(plain) }, "Show all pictures");
  fill(
    element,
    place.first && notice([`Choose the picture to compare with ${fileName(place.first)}. `, cancel]),
    place.similar_to && hint(`Copies of ${fileName(place.similar_to)}. `, showAll()),
    filters.length > 0 && hint(`Only pictures ${filters.join(", ")}. `, showAll()),
    el("div.row", {}, trail, tally),
    finder,
    trouble,
    body,
    picks.element,
  );
  scene.focus(place.first ? cancel : tally);
  poll(load, SEARCH_AGAIN_MS, signal, trouble).then(() => {
    if (trouble.firstChild) fill(tally, place.folder && linkTo("Back to the allowed folders", {}));
  });
}

function nothingIn(place, isSearch, trail) {
  const wider = trail.filter((step) => step.path).length > 1 ? " Choose a folder further up to look there." : "";
  if (place.similar_to || place.duplicates) return `No copies were found here.${wider}`;
  return isSearch ? "Nothing was found. Try other words, or another way to search." : "This folder has no pictures.";
}

function finderForm({ host, place, from }) {
  const sought = Object.keys(SEARCHES).find((name) => place[name]) ?? "pattern";
  const words = el("input.grows", { type: "search", name: "words", value: place[sought] ?? "", ariaLabel: "Find pictures" });
  const by = Object.assign(choice("by", SEARCHES, sought), { ariaLabel: "Where to look" });
  // A search puts its ranking in the place of the default order, and duplicates keep their groups.
  const orders = { ...ORDERS, ...((place.text || place.shows) && { name: "Best match" }) };
  if (place.sort) orders[place.sort] ??= `By ${place.sort}`;
  const sort = Object.assign(choice("sort", orders, place.sort), { ariaLabel: "Order", hidden: Boolean(place.duplicates) });
  const copies = el("input", { type: "checkbox", name: "duplicates", checked: Boolean(place.duplicates) });

  function apply() {
    const search = { [by.value]: words.value.trim(), duplicates: copies.checked && "yes" };
    const recursive = Object.values(search).some(Boolean) && "yes";
    host.go(picturesAt({ folder: place.folder, first: place.first, from, ...search, recursive, sort: sort.value }));
  }

  words.placeholder = "Find pictures";
  words.oninput = () => void (words.value || !place[sought] || apply());
  copies.onchange = apply;
  sort.onchange = () => host.go(picturesAt({ ...place, from, sort: sort.value }));
  const find = Object.assign(submitButton("Find"), { name: "find" });
  return form("form.row", apply, words, by, find, sort, el("label.row", {}, copies, "Duplicates"));
}

function pagedGrid(first, cell, readPage) {
  const [grid, footer] = [el("div.grid"), el("div.row")];

  function add(page) {
    const cells = page.images.map(cell);
    grid.append(...cells);
    const more = button("Show more", async () => {
      const hadFocus = document.activeElement === more;
      watcher.disconnect();
      more.disabled = true;
      try {
        const [added] = add(await readPage(page.cursor));
        if (hadFocus) added?.firstChild.focus();
      } catch (error) {
        more.disabled = false;
        fill(footer, more, failure(error));
      }
    });
    const watcher = new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && more.click());
    fill(footer, page.cursor && more);
    if (page.cursor) watcher.observe(more);
    return cells;
  }

  add(first);
  return [grid, footer];
}

/** Ticked pictures stay ticked from folder to folder. */
function pickBar({ host, element: scene, place, memory: { picked } }) {
  const [tally, comparing] = [el("b", { ariaLive: "polite" }), el("span")];
  const about = () => `These pictures, which read_image shows:\n${[...picked].map((path) => JSON.stringify(path)).join("\n")}`;
  const clear = button("Clear", () => {
    const ticks = [...scene.querySelectorAll(".cell :checked")];
    for (const tick of ticks) tick.checked = false;
    picked.clear();
    update();
    ticks.at(-1)?.focus({ preventScroll: true });
  });
  const element = el("div.card.row.picked", {}, tally, comparing, clear, askingForm(host, "Ask about them", about));

  function update() {
    const [file, other] = picked;
    element.hidden = !picked.size || Boolean(place.first);
    fill(tally, `${picked.size} picked`);
    fill(comparing, picked.size === 2 && linkTo("Compare", { ...place, file, other }));
  }

  function tick(name, path) {
    const onchange = ({ target }) => {
      picked[target.checked ? "add" : "delete"](path);
      update();
    };
    return el("input", { type: "checkbox", ariaLabel: `Pick ${name}`, checked: picked.has(path), onchange });
  }

  update();
  return { element, tick };
}
