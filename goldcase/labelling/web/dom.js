// Building the page. Text only ever becomes text nodes, so nothing in a ticket can be markup.

const TOKEN = /(\[[A-Z][A-Z_]{0,30}_\d{1,5}(?:\.(?:first|last|initials|last4))?\])/g;
const byId = (id) => document.getElementById(id);
const boot = JSON.parse(byId("boot").textContent);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  node.append(...present(children));
  return node;
}

function fill(id, ...children) {
  byId(id).replaceChildren(...present(children));
}

function marked(text) {
  return String(text).split(TOKEN).map((part, index) => (index % 2 ? element("mark", part) : part));
}

function button(key, text, action, { pressed, primary } = {}) {
  const node = element(primary ? "button.primary" : "button", key && element("kbd", key), text);
  if (pressed !== undefined) node.setAttribute("aria-pressed", pressed);
  node.addEventListener("click", (event) => {
    // After a mouse click, Enter should still save rather than press this button again.
    if (event.detail) node.blur();
    if (event.detail < 2) perform(action);
  });
  return node;
}

function fold(selector, summary, open, ...children) {
  return Object.assign(element(selector, element("summary", summary), children), { open });
}

function tell(text, mood = "") {
  Object.assign(byId("message"), { textContent: text, className: mood });
}

function leaves(value, path = "") {
  if (value === null || typeof value !== "object") return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => leaves(item, path ? `${path}.${key}` : key));
}

const when = (moment) => new Date(moment).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
const listed = (names) => new Intl.ListFormat("en").format([...new Set(names)]);
const kept = (key) => JSON.parse(localStorage.getItem(key));
const keep = (key, value) => localStorage.setItem(key, JSON.stringify(value));

function escapeRegExp(text) {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
