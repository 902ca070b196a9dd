if (document.getElementById("search")) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const texts = new Map(rows.map((row) => [row, row.textContent.toLowerCase()]));
  const view = filtering(rows, "entries", (row, outcome, words) =>
    (!outcome || row.dataset.outcome === outcome) && words.every((word) => texts.get(row).includes(word)));
  const reveal = () => {
    const target = document.querySelector("details:target");
    target?.setAttribute("open", "");
    if (!target?.hidden) return;
    view.clear();
    target.scrollIntoView();
  };
  addEventListener("hashchange", reveal);
  addEventListener("load", reveal);
}
