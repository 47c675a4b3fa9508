// htmx for the portal: polling that backs off, and failures that leave the page usable.
(() => {
  const SLOWEST = 15; // times a region's own interval
  const SWAPPED_REFUSALS = [400, 409, 422];
  const regions = new WeakMap();
  const isPoll = (element) => element.matches("[data-poll]");

  function trouble(kind) {
    for (const note of document.querySelectorAll("[id^=trouble-]")) {
      note.hidden = note.id !== `trouble-${kind}`;
    }
  }

  function schedule(region, slowness) {
    clearTimeout(regions.get(region)?.timer);
    const ask = () => region.isConnected && !document.hidden && htmx.trigger(region, "poll");
    regions.set(region, { slowness, timer: setTimeout(ask, region.dataset.poll * 1000 * slowness) });
  }

  function isEdited(field) {
    if (field.closest("[hx-preserve]") || field.type === "hidden" || field.closest("dialog")) return false;
    if (field.options) {
      const first = [...field.options].findIndex((option) => option.defaultSelected);
      return field.selectedIndex !== Math.max(first, 0);
    }
    if (field.type === "checkbox" || field.type === "radio") {
      return field.checked !== field.defaultChecked;
    }
    return field.value !== field.defaultValue;
  }

  const hasEdits = (root) => [...root.querySelectorAll("input, textarea, select")].some(isEdited);

  const wake = () => document.querySelectorAll("[data-poll]").forEach((at) => schedule(at, 0.25));
  document.addEventListener("visibilitychange", wake);
  window.addEventListener("focus", wake);
  window.addEventListener("online", wake);

  document.addEventListener("htmx:load", () => {
    for (const region of document.querySelectorAll("[data-poll]")) {
      if (!regions.has(region)) schedule(region, 0.5);
    }
  });

  document.addEventListener("htmx:configRequest", ({ detail }) => {
    detail.headers["X-CSRFToken"] = document.getElementById("main").dataset.csrf;
  });

  // The sign-in page must neither land in a fragment nor take away what someone is typing.
  document.addEventListener("htmx:beforeOnLoad", (event) => {
    const { xhr, requestConfig } = event.detail;
    const sentTo = xhr.getResponseHeader("HX-Redirect");
    const asked = new URL(requestConfig.path, location.href);
    const answered = new URL(sentTo ?? xhr.responseURL, location.href);
    const signedOut = answered.pathname !== asked.pathname && answered.searchParams.has("next");
    if (signedOut && (!sentTo || hasEdits(document))) {
      event.preventDefault();
      trouble("signed-out");
    }
  });

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const { xhr, target, requestConfig } = detail;
    if (SWAPPED_REFUSALS.includes(xhr.status) && !isPoll(requestConfig.elt)) {
      detail.shouldSwap = true;
      detail.isError = false;
    }
    trouble(detail.isError ? "offline" : null);
    if (!detail.shouldSwap || !isPoll(requestConfig.elt)) return;
    if (hasEdits(target)) {
      detail.shouldSwap = false;
      return trouble("changed");
    }
    const opened = [...target.querySelectorAll("details[id][open]")].map(({ id }) => id);
    const said = target.querySelector("[data-announce]")?.textContent;
    const restore = () => {
      for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
      const news = document.getElementById(target.id)?.querySelector("[data-announce]");
      if (news && news.textContent !== said) {
        document.getElementById("announcer").textContent = news.textContent;
      }
    };
    document.addEventListener("htmx:afterSwap", restore, { once: true });
  });

  for (const failure of ["htmx:sendError", "htmx:timeout"]) {
    document.addEventListener(failure, () => trouble("offline"));
  }

  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    const region = detail.requestConfig.elt;
    if (!isPoll(region) || !region.isConnected) return;
    schedule(region, Math.min(SLOWEST, (regions.get(region)?.slowness ?? 1) * 1.3));
  });

  document.addEventListener("htmx:afterSettle", ({ target }) => {
    target.querySelector(".error-summary")?.focus();
  });
})();
