// The queues, the keyboard and saving.

const QUEUES = { label: "Label", relabel: "Policy changed", disputes: "Disputes", review: "Redaction review" };
const HELP = { j: "next", k: "back", "]": "next queue", q: "quotes", e: "evidence", "-": "remove", Backspace: "undo", h: "hide a value" };
const app = { queue: "label", position: 0, view: null, label: {}, isChanged: false, undo: [], last: null, shown: { more: false, quotes: false, evidence: false } };
const rows = () => app.overview.queues[app.queue];
const unfinishedKey = () => `goldcase unfinished ${app.person} ${app.queue} ${app.view.id} ${app.view.revision}`;

// Keys pressed while a save or load is under way wait their turn, so that fast typing is never lost.
let isBusy = false;
const typedAhead = [];

async function perform(action) {
  if (isBusy) return;
  isBusy = true;
  try {
    await action();
  } catch (error) {
    typedAhead.length = 0;
    if (!(error instanceof Cancelled)) tell(error.message, "bad");
  }
  isBusy = false;
  while (typedAhead.length && !isBusy) press(typedAhead.shift());
  while (typedAhead.length && byId("picker").open) typeIntoPicker(typedAhead.shift());
}

function typeIntoPicker(key) {
  const isText = byId("picker").dispatchEvent(new KeyboardEvent("keydown", { key, cancelable: true })) && key.length === 1;
  if (isText) Object.assign(byId("filter"), { value: byId("filter").value + key }).oninput();
}

function draw() {
  const queues = app.overview.queues, left = (name) => queues[name].filter((row) => !row.done).length;
  const tabs = Object.keys(QUEUES).filter((name) => queues[name].length || name === app.queue || name === "label");
  fill("tabs", tabs.map((name) => button("", [QUEUES[name], " ", element("span.soft", left(name))], () => openQueue(name), { pressed: name === app.queue })));
  const done = rows().length - left(app.queue);
  fill("progress", Object.assign(element("progress"), { max: rows().length || 1, value: done }), `${done} of ${rows().length} done`);
  const keys = shortcuts();
  fill("keys", Object.entries(HELP).map(([key, text]) => keys[key] && button(key, text, keys[key])));
  const { view, queue, shown } = app, reviewing = queue === "review";
  document.body.dataset.case = view?.id || "";
  if (!view) {
    fill("thread", element("div.empty", element("h1", rows().length ? "All done here." : "Nothing is waiting here."), element("p.soft", boot.pack ? "Press w to save your work as a file." : "Your work goes into the next release.")));
    fill("context");
    return fill("form");
  }
  drawThread(view, { quotes: shown.quotes || reviewing, evidence: shown.evidence || reviewing, reviewing });
  const onTop = queue === "relabel" ? policyChanges(view) : queue === "disputes" && view.others.length > 1 && rivalAnswers(view);
  drawContext(reviewing ? { ...view, suggested: [] } : view, app.overview.clauses, app.label.clauses || [], onTop);
  if (reviewing) return drawReview(view);
  const saveText = { label: "Save and go on", relabel: app.isChanged ? "Save and go on" : "Still right", disputes: "Settle and go on" }[queue];
  const source = view.others[0];
  drawForm(app.label, { more: shown.more, saveText, notice: queue !== "disputes" && source && `The label as ${source.by} left it.` });
}

async function show(position) {
  const row = rows()[position];
  const view = row ? await app.backend.load(row.id) : null;
  Object.assign(app, { position, view, undo: [], label: {}, isChanged: false });
  if (view && app.queue !== "review") {
    const saved = app.queue === "disputes" ? (row.done ? view.mine : null) : row.done && boot.pack ? view.mine : view.others.length === 1 || app.queue === "relabel" ? view.others.at(-1) || view.mine : view.mine;
    const unfinished = localStorage.getItem(unfinishedKey());
    Object.assign(app, { label: unfinished ? JSON.parse(unfinished) : structuredClone(saved?.label || {}), isChanged: !!unfinished });
  }
  draw();
  for (const section of byId("main").children) section.scrollTop = 0;
}

function nextOpen() {
  const later = rows().findIndex((row, position) => position > app.position && !row.done);
  const any = later >= 0 ? later : rows().findIndex((row) => !row.done);
  return any >= 0 ? any : rows().length;
}

async function openQueue(name) {
  await saveIfWhole();
  Object.assign(app, { overview: await app.backend.overview(), queue: name, position: -1 });
  byId("title").textContent = app.overview.title;
  await show(nextOpen());
}

async function nextQueue(step) {
  const fresh = await app.backend.overview();
  const names = Object.keys(QUEUES).filter((name) => fresh.queues[name].length || name === app.queue || name === "label");
  await openQueue(names.at((names.indexOf(app.queue) + step) % names.length));
}

async function move(step) {
  await saveIfWhole();
  if (rows().length) await show(Math.max(0, Math.min(rows().length - 1, app.position + step)));
}

function change(fields, { replace = false } = {}) {
  app.undo.push(app.label);
  setLabel(replace ? fields : { ...app.label, ...fields });
}

function setLabel(label) {
  Object.assign(app, { label, isChanged: true });
  localStorage.setItem(unfinishedKey(), JSON.stringify(label));
  tell("");
  draw();
}

function toggle(name, item) {
  if (name in app.label && !Array.isArray(app.label[name] ?? [])) return change({ [name]: undefined });
  const items = itemsOf(app.label, name), others = items.filter((other) => itemText(other) !== itemText(item));
  change({ [name]: others.length < items.length ? others : [...others, item] });
}

async function edit(name) {
  if (FIELDS[name].shape === "flag") return change({ [name]: !app.label[name] });
  const item = await pickItem(FIELDS[name]);
  if (["text", "number"].includes(FIELDS[name].shape)) change({ [name]: item });
  else if (name === "clauses" || !app.label[name]?.some((other) => itemText(other) === itemText(item))) toggle(name, item);
}

async function removeItem() {
  const items = Object.keys(FIELDS).flatMap((name) => itemsOf(app.label, name).map((item) => ({ text: `${FIELDS[name].title}: ${itemText(item)}`, value: [name, item] })));
  if (items.length) toggle(...(await pick("Remove which?", items)));
}

async function pickTimes() {
  const actions = ["required_actions", "optional_actions"].flatMap((name) => itemsOf(app.label, name).map((item) => ({ text: itemText(item), value: [name, item] })));
  if (actions.length) await setTimes(...(actions.length > 1 ? await pick("How often: which action?", actions) : actions[0].value));
}

const takeOver = (label) => label && change(structuredClone(label), { replace: true });

function flip(name) {
  app.shown[name] = !app.shown[name];
  draw();
}

async function takeOverLast() {
  if (!app.last) throw new Error("There is no last label yet.");
  takeOver(await adapted(app.last.label, app.last.view));
}

async function record(type, content) {
  app.view = await app.backend.save({ type, case: app.view.id, edition: app.overview.edition, ...content });
  tell(app.backend.savedText, "good");
}

async function saveLabel() {
  const { label, view } = app, key = unfinishedKey();
  if (!label.escalation) throw new Error("Choose resolve, escalate or either first: 1, 2 or 3.");
  const clash = label.required_actions?.find((action) => label.forbidden_actions?.some((banned) => banned.tool === action.tool && !banned.ranges && Object.entries(banned.args || {}).every(([name, value]) => action.args?.[name] === value)));
  if (clash) throw new Error(`${clash.tool} is both required and forbidden.`);
  // Only someone who has been shown the others' answers replaces them.
  const settles = app.queue !== "label" || view.others.length === 1 ? view.others.map((other) => other.id) : [];
  try {
    await record("label", { label: { ...label, case: view.id }, settles, revision: view.revision });
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    await show(app.position);
    app.undo.push(label);
    throw new Error(`Not saved. ${error.message} That label is shown now; Backspace brings yours back.`);
  }
  localStorage.removeItem(key);
  Object.assign(app, { last: { label, view }, isChanged: false });
  rows()[app.position].done = true;
}

async function saveIfWhole() {
  if (app.view && app.isChanged && app.label.escalation) await saveLabel();
}

async function finish() {
  if (app.queue === "review") return decide("approve");
  await saveLabel();
  await show(nextOpen());
}

async function decide(type) {
  await record(type, { details: {} });
  rows()[app.position].done = true;
  await show(nextOpen());
}

async function amend(type, details) {
  await record(type, { details });
  draw();
}

async function fixMissedValue() {
  const text = caseText(app.view, true), words = text.replace(TOKEN, "\n").match(/\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+|[\p{L}\d][\p{L}\d@.'-]*[\p{L}\d]/gu) || [];
  // A capital says little at the start of a sentence.
  const isMidSentence = (word) => new RegExp(`[\\p{Ll},] ${escapeRegExp(word)}(?!\\p{L})`, "u").test(text);
  const suspicious = (word) => (/[\d@ ]/.test(word) ? 2 : /^\p{Lu}/u.test(word) ? 1 + isMidSentence(word) : 0);
  const ranks = new Map([...new Set(words)].map((word) => [word, suspicious(word)]));
  const value = getSelection().toString().trim() || (await pick("Which value was missed?", asOptions(words.sort((one, other) => ranks.get(other) - ranks.get(one))), { typed: asTyped, digits: false }));
  const fresh = app.overview.entities.map((entity) => ({ text: `A new ${entity.toLowerCase()} token`, value: entity }));
  const existing = tokensIn(text).map((token) => ({ text: `The same as ${token}`, value: token }));
  await amend("fix", { value, kind: await pick(`What is “${value}”?`, [...fresh, ...existing]) });
  rows()[app.position].done &&= app.queue !== "review";
}

async function correctIntent() {
  await amend("intent", { intent: await pick("Which intent is it?", asOptions(app.overview.intents), { typed: asTyped }) });
}

async function addFixture() {
  const name = await pick("Which tool's answer does this case need?", asOptions([...Object.keys(app.view.fixtures), ...Object.keys(app.overview.tools)]), { typed: asTyped });
  const text = await pick(`What does ${name} return? For example: status: delivered, total: 84.20`, [], { typed: asTyped });
  const pairs = text.split(/,\s*(?=\w[\w ]*:)/).map((pair) => pair.match(/^([^:]+):\s*(.*)$/));
  const fields = pairs.every(Boolean) && Object.fromEntries(pairs.map(([, key, value]) => [key.trim(), parsedValue(value.trim())]));
  const earlier = app.view.fixtures[name];
  await amend("fixture", { name, value: text.startsWith("{") ? JSON.parse(text) : fields ? { ...(earlier?.constructor === Object && earlier), ...fields } : parsedValue(text) });
}

function scrollColumn(id, pages) {
  byId(id).scrollBy({ top: pages * byId(id).clientHeight * 0.6 });
}

function shortcuts() {
  const anywhere = { j: () => move(1), k: () => move(-1), "]": () => nextQueue(1), "[": () => nextQueue(-1), w: app.backend.download };
  if (!app.view) return anywhere;
  const reading = {
    Enter: finish,
    x: addFixture,
    ArrowDown: () => scrollColumn("thread", 1),
    ArrowUp: () => scrollColumn("thread", -1),
    ArrowRight: () => scrollColumn("context", 1),
    ArrowLeft: () => scrollColumn("context", -1),
  };
  if (app.queue === "review") return { ...anywhere, ...reading, f: fixMissedValue, i: correctIntent, r: () => decide("reject") };
  return {
    ...anywhere,
    ...reading,
    ...Object.fromEntries(ESCALATION.choices.map((escalation, number) => [number + 1, () => change({ escalation })])),
    ...Object.fromEntries(Object.entries(FIELDS).map(([name, field]) => [field.key, () => edit(name)])),
    p: takeOverLast,
    m: () => flip("more"),
    q: () => flip("quotes"),
    e: () => flip("evidence"),
    h: fixMissedValue,
    y: pickTimes,
    l: () => takeOver(app.view.others[0]?.label),
    r: () => takeOver(app.view.others[1]?.label),
    "-": removeItem,
    Backspace: () => app.undo.length && setLabel(app.undo.pop()),
  };
}

function press(key) {
  const action = shortcuts()[key];
  if (action) perform(action);
  return action;
}

document.addEventListener("keydown", (event) => {
  const pressesButton = event.key === "Enter" && event.target.matches("button, summary");
  if (!app.overview || pressesButton || event.metaKey || (event.ctrlKey && !event.altKey) || (event.repeat && event.key === "Enter")) return;
  if (isBusy) {
    if (event.key.length === 1 || event.key === "Enter") typedAhead.push(event.key);
  } else if (press(event.key)) event.preventDefault();
});

perform(async () => {
  while (!app.person) app.person = boot.person || sessionStorage.getItem("goldcase person") || (await pick("Who are you?", asOptions(boot.people), { typed: asTyped }).catch(() => null));
  app.backend = boot.pack ? packBackend(app.person, boot.pack) : serverBackend(app.person);
  const { queues, is_draft: isDraft } = await app.backend.overview();
  sessionStorage.setItem("goldcase person", app.person);
  fill("who", app.person, boot.pack && button("w", "Save my work as a file", app.backend.download));
  const order = isDraft ? ["review", "label"] : ["relabel", "label", "disputes"];
  await openQueue(order.find((name) => queues[name].some((row) => !row.done)) || "label");
});
