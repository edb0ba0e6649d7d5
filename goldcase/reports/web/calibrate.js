"use strict";
// Answers go to the local server. A pack keeps them in the browser until they are saved to a file.

const byId = (id) => document.getElementById(id);
const page = document.querySelector("main").dataset, isPack = "pack" in page;
const forms = [...document.querySelectorAll("form.reply")];
const questionsOf = (form) => [...new Set([...form.querySelectorAll("input")].map((input) => input.name))];
let person = page.person, saved = {}, position = 0, isSaving = false;
const isDone = (form) => questionsOf(form).every((question) => question in saved);

function tell(text, mood = "") {
  Object.assign(byId("message"), { textContent: text || "\u00a0", className: mood });
}

// Stores the answers, if there are any, and gives all that this person has stored.
async function exchange(answers) {
  if (isPack) {
    const key = `goldcase calibration ${page.draw} ${person}`, all = { ...JSON.parse(localStorage.getItem(key)), ...answers };
    localStorage.setItem(key, JSON.stringify(all));
    return all;
  }
  const headers = { "X-Token": new URLSearchParams(location.search).get("token") };
  const response = await fetch(answers ? "/api/save" : "/api/load", { method: "POST", headers, body: JSON.stringify({ person, answers }) }).catch(() => {
    throw new Error("goldcase calibrate is no longer running. What was saved before is safe.");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

function show(wanted) {
  position = (wanted + forms.length) % forms.length;
  forms.forEach((form, place) => (form.hidden = place !== position));
  const done = forms.filter(isDone).length;
  byId("progress").textContent = `Reply ${position + 1} of ${forms.length}${isDone(forms[position]) ? ", answered" : ""}. ${done} done.`;
  forms[position].querySelector("input").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function showNextOpen() {
  const later = forms.findIndex((form, place) => place >= position && !isDone(form));
  const open = later < 0 ? forms.findIndex((form) => !isDone(form)) : later;
  show(open < 0 ? position : open);
  return open >= 0;
}

async function start() {
  try {
    saved = await exchange();
  } catch (error) {
    byId("who").hidden = false;
    return tell(error.message, "bad");
  }
  for (const form of forms.filter(isDone)) for (const question of questionsOf(form)) form.elements[question].value = saved[question] ? "yes" : "no";
  byId("who").hidden = true;
  byId("work").hidden = false;
  tell(showNextOpen() ? "" : "You have answered them all.");
}

async function save(event) {
  event.preventDefault();
  if (isSaving) return;
  isSaving = true;
  try {
    saved = await exchange(Object.fromEntries([...new FormData(event.target)].map(([question, word]) => [question, word === "yes"])));
    const ending = isPack ? " That was the last: now save your answers to a file, and send it back." : " That was the last. Thank you.";
    tell((isPack ? "Kept in this browser." : "Saved.") + (showNextOpen() ? "" : ending), "good");
  } catch (error) {
    tell(`Not saved. ${error.message}`, "bad");
  }
  isSaving = false;
}

function onKey(event) {
  const word = { y: "yes", n: "no" }[event.key.toLowerCase()], form = forms[position];
  if (!word || byId("work").hidden || isSaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const fields = [...form.querySelectorAll("fieldset")];
  const field = document.activeElement.closest("fieldset") || fields.find((one) => !one.querySelector(":checked"));
  if (!field) return;
  field.querySelector(`[value=${word}]`).checked = true;
  (fields[fields.indexOf(field) + 1]?.querySelector("input") || form.querySelector("button.primary")).focus();
}

function download() {
  const file = new Blob([JSON.stringify({ format: 1, person, answers: saved })], { type: "application/json" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "calibration-answers.json" }).click();
}

for (const form of forms) form.addEventListener("submit", save);
addEventListener("keydown", onKey);
byId("back").onclick = () => show(position - 1);
byId("skip").onclick = () => show(position + 1);
byId("download")?.addEventListener("click", download);
byId("who").onsubmit = (event) => {
  event.preventDefault();
  person = byId("name").value;
  start();
};
if (person) start();
else {
  byId("who").hidden = false;
  byId("name").focus();
}
