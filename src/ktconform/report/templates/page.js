"use strict";
document.documentElement.classList.add("scripted");

{
  const button = document.getElementById("theme");
  const apply = (dark) => button.setAttribute("aria-pressed", dark);
  const choose = (theme) => {
    document.documentElement.dataset.theme = theme;
    apply(theme === "dark");
  };
  // Storage is refused in sandboxed frames, where the choice then lasts for one page.
  const stored = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const remembered = stored((storage) => storage.getItem("ktconform-theme"));
  if (remembered) choose(remembered);
  else apply(matchMedia("(prefers-color-scheme: dark)").matches);
  button.hidden = false;
  button.addEventListener("click", () => {
    const theme = button.getAttribute("aria-pressed") === "true" ? "light" : "dark";
    choose(theme);
    stored((storage) => storage.setItem("ktconform-theme", theme));
  });
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("button.copy")) return;
  const code = target.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected";
  }
  target.addEventListener("blur", () => (target.textContent = "Copy"), { once: true });
});

document.addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (search && event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});

/** Hides the rows that `keep` refuses, and each `[data-group]` that is left empty. */
function showOnly(rows, keep, noun) {
  let shown = 0;
  for (const row of rows) {
    const kept = keep(row);
    if (row.hidden === kept) row.hidden = !kept;
    shown += kept;
  }
  for (const group of document.querySelectorAll("[data-group]")) {
    group.hidden = !group.querySelector("[data-row]:not([hidden])");
  }
  const [some, all] = [shown, rows.length].map((number) => number.toLocaleString("en"));
  document.getElementById("shown").textContent = shown === rows.length ? "" : `${some} of ${all} ${noun} match.`;
}

function searchWords() {
  return document.getElementById("search").value.toLowerCase().split(/\s+/).filter(Boolean);
}
