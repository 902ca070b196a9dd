{
  const scenarios = [...document.querySelectorAll(".scenario")];
  const idsOf = (scenario) => [scenario.id, ...(scenario.dataset.aliases?.split(" ") ?? [])].map((id) => id.toLowerCase());
  const rulesOf = (scenario) => [scenario.dataset.requirement.toLowerCase(), ...idsOf(scenario).map((id) => id.split("/")[0])];
  const requirements = new Set(scenarios.flatMap(rulesOf));
  const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'" };
  const texts = new Map();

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
      texts.set(scenario, `${scenario.firstElementChild.textContent} ${scenario.dataset.words ?? ""} ${written}`.toLowerCase());
    }
    return texts.get(scenario);
  }

  const has = (scenario, word) =>
    requirements.has(word) ? rulesOf(scenario).includes(word) : textOf(scenario).includes(word);
  const view = filtering(scenarios, "scenarios", (scenario, outcome, words) =>
    (!outcome || scenario.dataset.outcome === outcome) && words.every((word) => has(scenario, word)));

  /** A scenario's id opens it. A requirement's id shows its scenarios alone, whatever their outcomes. Former ids work too. */
  function follow() {
    let name;
    try {
      name = decodeURIComponent(location.hash.slice(1));
    } catch {
      return;
    }
    const wanted = name.toLowerCase();
    const one = scenarios.find((each) => each.id === name) ?? scenarios.find((each) => idsOf(each).includes(wanted));
    const chosen = one ? [one] : scenarios.filter((each) => rulesOf(each).includes(wanted));
    const other = chosen.length ? null : document.getElementById(name);
    if (other?.closest("[hidden]")) {
      view.clear();
      other.scrollIntoView();
    }
    if (!chosen.length) return;
    if (!one || one.hidden) view.clear(one ? "" : name);
    for (const scenario of chosen) {
      unpack(scenario);
      scenario.open = true;
    }
    (one ?? document.getElementById("shown")).scrollIntoView();
    chosen[0].firstElementChild.focus({ preventScroll: true });
  }

  document.addEventListener("toggle", ({ target }) => target.matches(".scenario") && unpack(target), true);
  addEventListener("hashchange", follow);
  // A link to the address that is already shown raises no hashchange, and its popstate has just undone the last `follow`.
  document.addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && setTimeout(follow));
  addEventListener("load", follow);
}
