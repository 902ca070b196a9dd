{
  /** A link to a scenario opens it. */
  const follow = () => document.querySelector(":target")?.closest("details")?.setAttribute("open", "");
  addEventListener("hashchange", follow);
  addEventListener("load", follow);
}
