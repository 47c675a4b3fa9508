// A scanner types wherever the focus is. Send what it types to the page's scan box.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !/^[\p{L}\p{N}]$/u.test(event.key)) return;
  if (event.target.closest("textarea, select, dialog, input:not([type=checkbox])")) return;
  const box = document.querySelector("[data-scanner]");
  if (!box) return;
  event.stopImmediatePropagation();
  box.focus();
}, true);
