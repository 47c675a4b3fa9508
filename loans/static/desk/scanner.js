// A scanner types wherever the focus is. Send what it types to the page's scan box.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !/^[\p{L}\p{N}]$/u.test(event.key)) return;
  const typing = "textarea, dialog, select:not([name=condition]), input:not([type=checkbox])";
  if (event.target.closest(typing)) return;
  const box = document.querySelector("[data-scanner]");
  if (!box) return;
  event.stopImmediatePropagation();
  box.focus();
}, true);
