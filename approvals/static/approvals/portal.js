// Keyboard shortcuts and small conveniences. Every page also works without them.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const visible = (element) => element.getClientRects().length > 0;
  const TYPING = "textarea, select, input:not([type=checkbox], [type=radio], [type=submit])";
  const dialog = document.getElementById("shortcuts");
  const enabled = document.getElementById("shortcuts-on");

  function reveal(element) {
    for (let at = element; (at = at.parentElement.closest("details")); ) at.open = true;
    element.focus();
  }

  function moveRow(step) {
    const rows = all("[data-row]").filter(visible);
    const here = document.activeElement.closest("tr, li") ?? document.activeElement;
    const index = rows.findIndex((row) => here !== document.body && here.contains(row));
    rows[Math.max(0, Math.min(rows.length - 1, index + step))]?.focus();
  }

  function listShortcuts() {
    all(".of-page", dialog).forEach((row) => row.remove());
    for (const target of all("[data-key]")) {
      const row = dialog.querySelector("dl > :nth-child(2)").cloneNode(true);
      row.className = "of-page";
      row.querySelector("kbd").textContent = target.dataset.key;
      row.querySelector("dd").textContent =
        target.ariaLabel ?? (target.labels?.[0] ?? target).textContent;
      dialog.querySelector("dl").append(row);
    }
    dialog.showModal();
  }

  function press(key) {
    const target = all("[data-key]").find((element) => element.dataset.key === key);
    const search = key === "/" && document.querySelector("input[type=search], [role=search] input");
    const box = document.activeElement.closest("tbody tr")?.querySelector("[type=checkbox]");
    if (target) {
      reveal(target);
      if (!target.matches(`${TYPING}, [data-key-focus]`)) target.click();
    } else if (search) search.focus();
    else if (key === "j" || key === "k") moveRow(key === "j" ? 1 : -1);
    else if (key === "x" && box) box.click();
    else return false;
    return true;
  }

  // With an Arabic keyboard layout, a shortcut is the Latin character printed on the same key.
  function latinKey({ key, code, shiftKey }) {
    if (/^[ -~]+$/.test(key)) return key;
    if (code === "Slash") return shiftKey ? "?" : "/";
    return code.startsWith("Key") && !shiftKey ? code.slice(3).toLowerCase() : key;
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      const form = event.target.form;
      // With several buttons, a shortcut must not choose between, say, approving and rejecting.
      const buttons = form ? [...form.elements].filter((field) => field.type === "submit") : [];
      if (buttons.length === 1) form.requestSubmit(buttons[0]);
      return;
    }
    if (!dialog || dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches(TYPING)) return;
    const key = latinKey(event);
    if (event.repeat && !"jk".includes(key)) return;
    if (key === "?") listShortcuts();
    else if (enabled.checked && press(key)) event.preventDefault();
  });

  if (enabled) enabled.checked = localStorage.getItem("shortcuts") !== "off";

  document.addEventListener("change", ({ target }) => {
    if (target === enabled) localStorage.setItem("shortcuts", enabled.checked ? "on" : "off");
    if (target.matches("[data-autosubmit]")) target.form.requestSubmit();
    if (target.dataset.checkAll) {
      for (const box of document.getElementsByName(target.dataset.checkAll)) {
        if (!box.disabled) box.checked = target.checked;
      }
    }
  });

  document.addEventListener("click", (event) => {
    if (event.target.closest("[data-print]")) window.print();
    const copy = event.target.closest("[data-copy]");
    if (copy) {
      const source = document.querySelector(copy.dataset.copy);
      if (source.select) source.select();
      else getSelection().selectAllChildren(source);
      // There is no clipboard over plain HTTP; the text is then left selected.
      navigator.clipboard?.writeText(source.value ?? source.textContent.trim());
    }
    const problem = event.target.closest(".error-summary a");
    const field = problem && document.getElementById(problem.hash.slice(1));
    if (field) {
      event.preventDefault();
      reveal(field.querySelector("input") ?? field);
    }
  });

  // An administrator's menu is taller than a laptop's screen.
  const current = document.querySelector(".menu [aria-current]");
  if (current) current.closest(".menu").scrollTop = current.offsetTop - innerHeight * 0.8;
  document.querySelector(".error-summary")?.focus();
})();
