"use strict";
// The filters. Every case is in the page already, so it reads whole without this script.

const byId = (id) => document.getElementById(id);
const cases = [...document.querySelectorAll("details.case")], filters = ["change", "intent", "dimension"];
const texts = new Map();

function textOf(one) {
  if (!texts.has(one)) texts.set(one, one.textContent.toLowerCase());
  return texts.get(one);
}

function isWanted(one) {
  const phrase = byId("search").value.trim().toLowerCase();
  const fits = (name) => [one.dataset[name], ...one.dataset[name].split("|")].includes(byId(name).value);
  return filters.every((name) => !byId(name).value || fits(name)) && (!phrase || textOf(one).includes(phrase));
}

function filter() {
  for (const one of cases) one.hidden = !isWanted(one);
  const shown = cases.filter((one) => !one.hidden);
  byId("found").textContent = `${shown.length} of ${cases.length}`;
  return shown;
}

function openLinked() {
  const linked = byId(location.hash.slice(1));
  if (cases.includes(linked)) Object.assign(linked, { open: true, hidden: false }).scrollIntoView();
}

for (const name of [...filters, "search"]) byId(name).addEventListener("input", filter);
for (const reason of document.querySelectorAll("[data-search]")) {
  reason.onclick = () => {
    byId("change").value = "stops the gate";
    byId("intent").value = byId("dimension").value = "";
    byId("search").value = reason.dataset.search;
    for (const one of filter().slice(0, 3)) one.open = true;
  };
}
addEventListener("hashchange", openLinked);
filter();
openLinked();
