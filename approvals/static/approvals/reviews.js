(() => {
  // The next request opens with its button under the pointer: a double click must not decide it.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest(".decision button")) event.preventDefault();
  });

  for (const button of document.querySelectorAll(".picker [data-add]")) {
    const control = button.previousElementSibling;
    const picked = button.closest(".picker").querySelector(".picked");
    button.hidden = false;
    button.addEventListener("click", () => {
      const { name, value } = control;
      if (!value.trim()) return control.focus();
      let box = [...picked.querySelectorAll("input")].find((each) => each.value === value);
      if (!box) {
        box = Object.assign(document.createElement("input"), { type: "checkbox", name, value });
        const label = Object.assign(document.createElement("label"), { className: "check" });
        const text = document.createElement("bdi");
        text.textContent = control.selectedOptions?.[0].text ?? value;
        label.append(box, text);
        picked.append(label);
      }
      box.checked = true;
      control.value = "";
      control.focus();
    });
  }
})();
