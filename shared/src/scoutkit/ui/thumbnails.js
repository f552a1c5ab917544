// Thumbnails are fetched a few at a time, and only while they are on the screen.

import { el } from "./dom.js";
import { REFUSED, RETRY_MS, pause } from "./polling.js";

const AT_ONCE = 8;

/** Gives a function that makes the thumbnail of a path. */
export function thumbnails(host, signal) {
  const [paths, wanted] = [new WeakMap(), new Set()];
  let isLoading = false;

  const watcher = new IntersectionObserver((seen) => {
    for (const { target, isIntersecting } of seen) wanted[isIntersecting ? "add" : "delete"](target);
    if (!isLoading) load();
  });

  async function load() {
    isLoading = true;
    while (wanted.size && !signal.aborted) {
      const images = [...wanted].slice(0, AT_ONCE);
      const query = { want: "thumbnails", paths: images.map((image) => paths.get(image)).join("\n") };
      const none = { thumbnails: images.map(() => "") };
      const answer = await host.ask(query, signal).catch((error) => (error.cause === REFUSED ? none : pause(RETRY_MS)));
      answer?.thumbnails.forEach((source, index) => show(images[index], source));
    }
    isLoading = false;
  }

  function show(image, source) {
    watcher.unobserve(image);
    wanted.delete(image);
    if (source) image.src = source;
    else image.replaceWith(el("span.thumb.hint", {}, "Cannot be shown"));
  }

  signal.addEventListener("abort", () => watcher.disconnect());
  return (path) => {
    const image = el("img.thumb", { alt: "" });
    paths.set(image, path);
    watcher.observe(image);
    return image;
  };
}
