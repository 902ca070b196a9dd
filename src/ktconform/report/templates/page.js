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
    group.hidden = shown < rows.length && !group.querySelector("[data-row]:not([hidden])");
  }
  const [some, all] = [shown, rows.length].map((number) => number.toLocaleString("en"));
  document.getElementById("shown").textContent = shown === rows.length ? "" : `${some} of ${all} ${noun} match.`;
}

/** The terms of the search. Words in quotes are one term, and so are a few phrases whose words alone find their opposites. */
function searchWords() {
  const text = document.getElementById("search").value.toLowerCase().replace(/\s+/g, " ");
  const terms = text.matchAll(/(?<!\S)"([^"]+ [^"]+)"|\bno fix\b|\bno upstream report\b|\bfix announced\b|\S+/g);
  return [...terms].map(([whole, quoted]) => quoted ?? whole);
}

/**
 * Filters rows by the toolbar, whose state is kept in the address: `q` for the search, `filter` for the `[data-filter]`
 * buttons, and its own name for each <select>, which matches the words of the rows' data attribute of that name.
 * `keep(row, filter, words)` decides on the first two.
 */
function filtering(rows, noun, keep) {
  const search = document.getElementById("search");
  const buttons = [...document.querySelectorAll("[data-filter]")];
  const selects = [...document.querySelectorAll(".toolbar select")];
  let filter = "";
  let isTyping = false;

  function refresh() {
    const words = searchWords();
    const chosen = selects.filter((each) => each.value);
    const isChosen = (row) => chosen.every(({ name, value }) => (row.dataset[name] ?? "").split(" ").includes(value));
    showOnly(rows, (row) => isChosen(row) && keep(row, filter, words), noun);
    for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.filter === filter);
    const isNarrowed = Boolean(filter || words.length || chosen.length);
    for (const each of document.querySelectorAll("[data-unfiltered]")) each.hidden = isNarrowed;
  }

  /** A value that the page does not offer counts as none. */
  function take(query) {
    search.value = query.get("q") ?? "";
    filter = buttons.find((each) => each.dataset.filter === query.get("filter"))?.dataset.filter ?? "";
    for (const select of selects) {
      select.value = [...select.options].find((each) => each.value === query.get(select.name))?.value ?? "";
    }
    refresh();
  }

  function write(method, query, hash) {
    try {
      history[method](null, "", Object.assign(new URL(location), { search: query, hash }));
    } catch {
      // A sandboxed frame may not change its address.
    }
  }

  /** Each choice is a step back, and so is a spell of typing. */
  function changed(byTyping) {
    refresh();
    const state = [["q", search.value], ["filter", filter], ...selects.map(({ name, value }) => [name, value])];
    write(byTyping && isTyping ? "replaceState" : "pushState", new URLSearchParams(state.filter(([, value]) => value)), "");
    isTyping = byTyping;
    const edge = Math.max(0, search.closest(".toolbar").getBoundingClientRect().bottom);
    const hidden = edge - document.getElementById("shown").getBoundingClientRect().top;
    if (hidden > 1) scrollBy(0, -hidden);
  }

  function restore() {
    isTyping = false;
    take(new URLSearchParams(location.search));
  }

  search.addEventListener("input", () => changed(true));
  for (const select of selects) select.addEventListener("change", () => changed(false));
  for (const button of buttons) {
    button.addEventListener("click", () => {
      if (!button.dataset.filter) take(new URLSearchParams());
      filter = button.dataset.filter === filter ? "" : button.dataset.filter;
      changed(false);
    });
  }
  addEventListener("popstate", restore);
  restore();

  return {
    /** Drops the filters for the sake of the address's fragment, which may stand for a search of its own. */
    clear(text = "") {
      write("replaceState", "", location.hash);
      take(new URLSearchParams({ q: text }));
    },
  };
}
