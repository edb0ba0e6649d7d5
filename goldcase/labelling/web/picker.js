// One small dialog for every choice. Enter takes the highlighted row, and that is never something other than was typed.

class Cancelled extends Error {}

// typed: reads the text as a value, so that it is a choice itself, and the first. Digits then type, and pick no row.
// search: letters match anywhere, as in a clause's text. Otherwise only a row that starts with them is highlighted.
// deliberate: a question whose answer must not be typed ahead or given by habit, so nothing is highlighted at first.
function pick(question, options, { typed, hint, detail, initial = "", search = false, deliberate = false, digits = !typed } = {}) {
  const dialog = byId("picker"), input = byId("filter");
  const couldTypeDigits = options.some((option) => (search ? /\b\d/ : /^\d/).test(`${option.text} ${option.more || ""}`));
  const digitsPick = () => digits && !input.value && !couldTypeDigits;
  let shown = [], selected = -1;
  return new Promise((resolve, reject) => {
    function finish(option) {
      dialog.close();
      // The browser moves the focus out only at its next frame, and until then the dialog would swallow keys.
      if (dialog.contains(document.activeElement)) document.activeElement.blur();
      if (option) resolve(option.value);
      else reject(new Cancelled());
    }
    function filter() {
      const text = input.value.trim(), lower = text.toLowerCase(), words = lower.split(/\s+/);
      const has = (own) => words.every((word) => own.toLowerCase().includes(word));
      const rank = (option) => [option.text.toLowerCase() === lower, option.text.toLowerCase().startsWith(lower), has(option.text), has(`${option.text} ${option.more || ""}`)].indexOf(true);
      shown = options.filter((option) => rank(option) >= 0).sort((one, other) => rank(one) - rank(other));
      selected = (text || !deliberate) && shown.length && (search || rank(shown[0]) < 2) ? 0 : -1;
      byId("advice").textContent = hint ? hint(text) : "";
      if (typed && text && shown[0]?.text !== text) {
        try {
          const value = typed(text);
          shown.unshift({ text: `Use “${text}”`, value, more: typeof value === "object" && JSON.stringify(value) });
          selected = 0;
        } catch (error) {
          if (!(error instanceof Unreadable)) throw error;
          byId("advice").textContent = error.message;
          selected = -1;
        }
      }
      draw();
    }
    function draw() {
      const isNumbered = digitsPick();
      fill("choices", shown.map((option, number) => {
        const row = element("li", isNumbered && number < 9 && element("kbd", number + 1), marked(option.text), option.more && element("span.soft", option.more));
        row.setAttribute("role", "option");
        row.setAttribute("aria-selected", number === selected);
        row.addEventListener("click", (event) => event.detail < 2 && finish(option));
        return row;
      }));
      byId("choices").children[selected]?.scrollIntoView({ block: "nearest" });
    }
    input.oninput = filter;
    dialog.onkeydown = (event) => {
      event.stopPropagation();
      const step = { ArrowDown: 1, ArrowUp: -1, Tab: event.shiftKey ? -1 : 1 }[event.key];
      if (event.isComposing) return;
      if (event.key === "Escape") finish(null);
      else if (event.key === "Enter") !event.repeat && shown[selected] && finish(shown[selected]);
      else if (digitsPick() && /^[1-9]$/.test(event.key)) shown[event.key - 1] && finish(shown[event.key - 1]);
      else if (step) {
        selected = Math.max(0, Math.min(selected + step, shown.length - 1));
        draw();
      } else return;
      event.preventDefault();
    };
    dialog.oncancel = byId("cancel").onclick = () => finish(null);
    dialog.onmousedown = ({ target, clientX: x, clientY: y, detail: clicks }) => {
      const { left, right, top, bottom } = dialog.getBoundingClientRect();
      if (target === dialog && clicks < 2 && (x < left || x > right || y < top || y > bottom)) finish(null);
    };
    byId("question").textContent = question;
    fill("detail", detail);
    input.value = initial;
    input.placeholder = !options.length ? "Type, then press Enter" : typed ? "Pick with the arrows, or type your own" : "Pick, or type to filter";
    filter();
    dialog.showModal();
    input.select();
    if (deliberate && !typed) typedAhead.length = 0;
    while (typedAhead.length && dialog.open) typeIntoPicker(typedAhead.shift());
  });
}

function typeIntoPicker(key) {
  const input = byId("filter"), isText = byId("picker").dispatchEvent(new KeyboardEvent("keydown", { key, cancelable: true }));
  if (!isText) return;
  const start = key === "Backspace" ? Math.max(0, Math.min(input.selectionStart, input.selectionEnd - 1)) : input.selectionStart;
  input.setRangeText(key === "Backspace" ? "" : key, start, input.selectionEnd, "end");
  input.oninput();
}

// Goes on only if the person says so.
async function confirmed(question, detail, yes, no = "Go back") {
  if (!(await pick(question, [{ text: yes, value: true }, { text: no, value: false }], { detail, deliberate: true }))) throw new Cancelled();
}

const asOptions = (values) => [...new Set(values)].map((value) => ({ text: String(value), value }));
const asTyped = (text) => text;

function asName(text) {
  if (text.length > boot.longest_name) throw new Unreadable(`A name takes up to ${boot.longest_name} characters.`);
  return text;
}
