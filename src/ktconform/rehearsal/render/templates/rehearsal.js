if (document.getElementById("search")) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const buttons = [...document.querySelectorAll("[data-filter]")];
  const texts = new Map(rows.map((row) => [row, row.textContent.toLowerCase()]));
  let outcome = "";
  const filter = () => {
    const words = searchWords();
    const fits = (row) => words.every((word) => texts.get(row).includes(word));
    showOnly(rows, (row) => (!outcome || row.dataset.outcome === outcome) && fits(row), "entries");
  };
  document.getElementById("search").addEventListener("input", filter);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      outcome = button.dataset.filter;
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      filter();
    });
  }
  const reveal = () => document.querySelector("details:target")?.setAttribute("open", "");
  addEventListener("hashchange", reveal);
  addEventListener("load", reveal);
}
