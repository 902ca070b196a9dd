{
  const scenarios = [...document.querySelectorAll(".scenario")];
  const filters = [...document.querySelectorAll("[data-filter]")];
  const search = document.getElementById("search");
  const requirements = new Set(scenarios.map((each) => each.dataset.requirement.toLowerCase()));
  const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'" };
  const texts = new Map();
  let outcome = "";

  const unopenedBody = (scenario) => scenario.querySelector(":scope > noscript");

  function unpack(scenario) {
    const body = unopenedBody(scenario);
    if (!body) return;
    body.insertAdjacentHTML("afterend", body.textContent);
    body.remove();
  }

  /** What a search looks at: all but the labels and commands that every scenario has. */
  function textOf(scenario) {
    if (!texts.has(scenario)) {
      const body = unopenedBody(scenario)?.textContent ?? scenario.querySelector(".body").innerHTML;
      const written = body
        .replace(/<dt>.*?<\/dt>|<span class="command">.*?<\/span>|<figure[^]*?<\/figure>|<\/?var>/g, "")
        .replace(/<[^>]*>/g, " ")
        .replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);
      texts.set(scenario, `${scenario.firstElementChild.textContent} ${written}`.toLowerCase());
    }
    return texts.get(scenario);
  }

  function refresh() {
    const words = searchWords();
    const has = (scenario, word) =>
      requirements.has(word) ? scenario.dataset.requirement.toLowerCase() === word : textOf(scenario).includes(word);
    const keep = (scenario) =>
      (!outcome || scenario.dataset.outcome === outcome) && words.every((word) => has(scenario, word));
    showOnly(scenarios, keep, "scenarios");
    for (const filter of filters) filter.setAttribute("aria-pressed", filter.dataset.filter === outcome);
    document.getElementById("not-seen")?.toggleAttribute("hidden", Boolean(outcome || words.length));
  }

  function reset(text) {
    outcome = "";
    search.value = text;
    refresh();
  }

  /** A scenario's id opens it. A requirement's id shows its scenarios alone, whatever their outcomes. */
  function follow() {
    let name;
    try {
      name = decodeURIComponent(location.hash.slice(1));
    } catch {
      return;
    }
    const one = scenarios.find((each) => each.id === name);
    const chosen = one ? [one] : scenarios.filter((each) => each.dataset.requirement === name);
    if (!chosen.length) return;
    if (!one || one.hidden) reset(one ? "" : name);
    for (const scenario of chosen) {
      unpack(scenario);
      scenario.open = true;
    }
    (one ?? document.getElementById("shown")).scrollIntoView();
    chosen[0].firstElementChild.focus({ preventScroll: true });
  }

  document.addEventListener("toggle", ({ target }) => target.matches(".scenario") && unpack(target), true);
  search.addEventListener("input", refresh);
  for (const filter of filters) {
    filter.addEventListener("click", () => {
      outcome = filter.dataset.filter === outcome ? "" : filter.dataset.filter;
      if (!filter.dataset.filter) search.value = "";
      refresh();
    });
  }
  addEventListener("hashchange", follow);
  // A link to the address that is already shown raises no hashchange.
  document.addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && follow());
  addEventListener("load", follow);
}
