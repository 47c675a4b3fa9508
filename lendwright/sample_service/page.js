let shown;

async function refresh() {
  if (document.hidden) return;
  const { on, tables } = await (await fetch("/activity")).json();
  for (const [name, checked] of Object.entries(on)) {
    document.getElementById(name).ariaChecked = checked;
  }
  // Replacing unchanged tables would lose the reader's selection and scroll position.
  if (tables !== shown) document.getElementById("tables").innerHTML = shown = tables;
}

setInterval(refresh, 1000);
