// Search and filter for a page of `[data-row]` elements. `data-words` adds to a row's text, and `data-tags` is what filters match.
if (document.getElementById("search")) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const filters = [...document.querySelectorAll("[data-filter]")];
  const search = document.getElementById("search");
  const texts = new Map(rows.map((row) => [row, `${row.textContent} ${row.dataset.words ?? ""}`.toLowerCase()]));
  let tag = "";

  const refresh = () => {
    const words = searchWords();
    const keep = (row) =>
      (!tag || row.dataset.tags.split(" ").includes(tag)) && words.every((word) => texts.get(row).includes(word));
    showOnly(rows, keep, document.getElementById("shown").dataset.noun);
    for (const filter of filters) filter.setAttribute("aria-pressed", filter.dataset.filter === tag);
  };
  search.addEventListener("input", refresh);
  for (const filter of filters) {
    filter.addEventListener("click", () => {
      tag = filter.dataset.filter === tag ? "" : filter.dataset.filter;
      if (!filter.dataset.filter) search.value = "";
      refresh();
    });
  }
  // Going back to a page restores the text of its search box, and raises no input event.
  addEventListener("pageshow", refresh);
}
