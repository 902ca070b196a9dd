// Search and filter for a page of `[data-row]` elements. `data-words` adds to a row's text, and `data-tags` is what filters match.
if (document.getElementById("search")) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const texts = new Map(rows.map((row) => [row, `${row.textContent} ${row.dataset.words ?? ""}`.toLowerCase()]));
  const view = filtering(rows, document.getElementById("shown").dataset.noun, (row, filter, words) =>
    (!filter || (row.dataset.tags ?? "").split(" ").includes(filter)) && words.every((word) => texts.get(row).includes(word)));

  /** A link to what the filters hide clears them. */
  const follow = () => {
    const target = document.querySelector(":target");
    if (!target?.closest("[hidden]")) return;
    view.clear();
    target.scrollIntoView();
  };
  addEventListener("hashchange", follow);
  addEventListener("load", follow);
}
