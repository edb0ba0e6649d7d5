// One small dialog for every choice: a digit picks, letters filter, and where `typed` allows, Enter takes the text itself.

class Cancelled extends Error {}

function pick(question, options, { typed, hint, digits = true } = {}) {
  const dialog = byId("picker"), input = byId("filter");
  let shown = [], selected = 0;
  return new Promise((resolve, reject) => {
    function finish(option) {
      dialog.close();
      input.blur();
      if (option) resolve(option.value);
      else reject(new Cancelled());
    }
    function draw() {
      const text = input.value.trim(), words = text.toLowerCase().split(/\s+/);
      const matching = options.filter((option) => words.every((word) => option.text.toLowerCase().includes(word))).slice(0, 60);
      const own = typed && text && !matching.some((option) => option.text === text) ? [{ text: `Use “${text}”`, value: typed(text) }] : [];
      shown = hint ? [...own, ...matching] : [...matching, ...own];
      selected = Math.max(0, Math.min(selected, shown.length - 1));
      byId("advice").textContent = hint ? hint(text) : "";
      fill("choices", shown.map((option, number) => {
        const row = element("li", digits && !input.value && number < 9 && element("kbd", number + 1), marked(option.text));
        row.setAttribute("role", "option");
        row.setAttribute("aria-selected", number === selected);
        row.addEventListener("click", () => finish(option));
        return row;
      }));
      byId("choices").children[selected]?.scrollIntoView({ block: "nearest" });
    }
    input.oninput = () => {
      selected = 0;
      draw();
    };
    dialog.onkeydown = (event) => {
      event.stopPropagation();
      if (event.key === "Escape") finish(null);
      else if (event.key === "Enter") shown[selected] && finish(shown[selected]);
      else if (digits && !input.value && /^[1-9]$/.test(event.key) && shown[event.key - 1]) finish(shown[event.key - 1]);
      else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
        selected += event.key === "ArrowDown" ? 1 : -1;
        draw();
      } else return;
      event.preventDefault();
    };
    dialog.oncancel = () => finish(null);
    byId("question").textContent = question;
    input.value = "";
    input.placeholder = !options.length ? "Type, then press Enter" : typed ? "Pick, or type your own" : "Pick, or type to filter";
    draw();
    dialog.showModal();
  });
}

const asOptions = (values) => [...new Set(values)].map((value) => ({ text: String(value), value }));
const asTyped = (text) => text;
