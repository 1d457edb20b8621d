// The slide on show is the one that the address names, so links and the browser's history work too.
addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
  const last = document.querySelectorAll("section").length;
  const shown = Number(location.hash.slice(1)) || 1;
  /** @type {Record<string, number | undefined>} */
  const targets = {
    ArrowRight: shown + 1,
    PageDown: shown + 1,
    " ": shown + 1,
    ArrowLeft: shown - 1,
    PageUp: shown - 1,
    Home: 1,
    End: last,
  };
  const target = targets[event.key];
  if (target !== undefined && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    location.replace(`#${Math.max(1, Math.min(last, target))}`);
  }
});

addEventListener("click", ({ target }) => /** @type {Element} */ (target).closest("figure")?.classList.toggle("enlarged"));
