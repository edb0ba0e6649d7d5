// Who is labelling, which case is shown, and the keyboard.

const QUEUES = { label: "Label", relabel: "Policy changed", disputes: "Disputes", review: "Redaction review" };
const HELP = { j: "next", k: "back", "]": "next queue", q: "quotes", e: "evidence", ".": "edit", "-": "remove", Backspace: "step back", U: "undo save", h: "hide a value" };
const app = { queue: "label", position: 0, view: null, form: blankForm(), shownAt: 0, isListing: false, last: null, lastSaved: null, shown: { more: false, quotes: false, evidence: false } };
const rows = () => app.overview.queues[app.queue];
const tabNames = () => Object.keys(QUEUES).filter((name) => app.overview.queues[name].length || name === app.queue || name === "label");

// Keys pressed while the page waits for the server take their turn, but never on a case that was not yet shown.
let isBusy = false;
const typedAhead = [];

async function perform(action) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Cancelled)) {
      typedAhead.length = 0;
      tell(error.message, "bad");
    }
  }
  document.body.ariaBusy = isBusy = false;
  while (typedAhead.length && !isBusy) press(typedAhead.shift());
}

function draw() {
  const queues = app.overview.queues, left = (name) => queues[name].filter((row) => !row.done).length;
  const tabs = tabNames().map((name) => button("", [QUEUES[name], " ", element("span.soft", left(name))], () => leaveFor(() => openQueue(name)), { pressed: name === app.queue && !app.isListing }));
  fill("tabs", tabs, button("/", "All cases", openList, { pressed: app.isListing || app.queue === "all" }));
  const done = rows().length - left(app.queue), unsent = app.backend.unsent?.();
  fill("progress", Object.assign(element("progress"), { max: rows().length || 1, value: done }), `${done} of ${rows().length} done`);
  fill("who", boot.pack ? [app.person, button("w", `Save my work as a file${unsent ? ` (${unsent} new)` : ""}`, saveFile)] : button("", `${app.person} (change)`, signIn));
  const keys = app.isListing ? {} : shortcuts();
  fill("keys", Object.entries(HELP).map(([key, text]) => keys[key] && button(key, text, keys[key])));
  byId("title").textContent = app.overview.title;
  byId("main").hidden = app.isListing;
  byId("list").hidden = !app.isListing;
  document.body.dataset.case = app.view?.id || "";
  if (app.view) {
    drawContext();
    return app.queue === "review" ? drawReview() : drawForm();
  }
  fill("thread", element("div.empty", element("h1", rows().length ? "All done here." : "Nothing is waiting here."), element("p.soft", boot.pack ? "Press w to save your work as a file." : "Your work goes into the next release.")));
  fill("context");
  fill("form");
}

// A case that is no longer in its queue, such as a dispute that has been settled, is kept in view among all cases.
async function loadOverview(id = app.view?.id, queue = app.queue) {
  const overview = await app.backend.overview(), has = (name) => overview.queues[name].some((row) => row.id === id);
  Object.assign(app, { overview, queue: !has(queue) && has("all") ? "all" : queue });
  app.position = rows().findIndex((row) => row.id === id);
}

async function display(view, { keepForm = false, keepScroll = false } = {}) {
  if (view && view.edition !== app.overview.edition) await loadOverview(view.id);
  app.view = view;
  history.replaceState(null, "", `#${app.queue}/${view?.id || ""}`);
  if (!view) app.form = blankForm();
  else {
    for (const [name, queue] of Object.entries(app.overview.queues))
      for (const row of queue) if (row.id === view.id) row.done = name === "all" ? view.status === "labelled" : (view.done[name] ?? true);
    if (!keepForm) openForm(view);
    drawThread();
  }
  draw();
  if (!keepScroll) scrollToStart();
  if (keepForm) return;
  app.shownAt = performance.now();
  typedAhead.length = 0;
  if (view?.asks_model && app.queue !== "review") awaitModel(view);
}

// The model's draft takes the place of the quick one only while the form is untouched.
async function awaitModel(view) {
  const form = Object.assign(app.form, { note: app.form.note || "The model is writing its draft…" });
  drawForm();
  const draft = await app.backend.draft(view.id).catch((error) => ({ note: `${error.message} This draft was made without it.` }));
  if (app.form !== form) return;
  form.note = draft?.note;
  if (draft?.items?.length && !form.isTouched && !isChanged() && !isBusy) {
    openForm(Object.assign(app.view, { draft }));
    app.shownAt = performance.now();
  }
  draw();
}

async function show(position) {
  const view = rows()[position] ? await app.backend.load(rows()[position].id) : null;
  app.position = position;
  await display(view);
}

// To the next case that is waiting, past any that a colleague has done meanwhile.
async function goOn() {
  const positions = [...rows().keys()], after = app.position;
  for (const position of [...positions.slice(after + 1), ...positions.slice(0, Math.max(0, after))]) {
    const row = rows()[position], view = !row.done && (await app.backend.load(row.id));
    if (view && (app.queue === "all" || view.done[app.queue] === false)) return (app.position = position), display(view);
    row.done = true;
  }
  await show(rows().length);
}

async function openQueue(name, id = null) {
  await loadOverview(id, name);
  app.isListing = false;
  document.activeElement.blur();
  await (app.position < 0 ? goOn() : show(app.position));
}

const leaveForm = () => (app.view && app.queue !== "review" && isChanged() ? "The changes that you left are not saved. They wait on that case." : "");

async function leaveFor(go) {
  const remark = leaveForm();
  await go();
  app.lastSaved = null;
  tell(remark);
}

async function nextQueue(step) {
  await loadOverview();
  const names = tabNames();
  await openQueue(names.at((names.indexOf(app.queue) + step) % names.length));
}

const move = (step) => rows().length && show(Math.max(0, Math.min(rows().length - 1, app.position + step)));

// Before the policy's values are offered, in case it has been edited while the page was open.
async function followPolicy() {
  if ((await app.backend.edition()) === app.view.edition) return;
  await openQueue(app.queue, app.view.id);
  throw new Error("The policy has changed. The case is shown under the new one.");
}

function unfold(name) {
  app.shown[name] = !app.shown[name];
  for (const details of byId("thread").querySelectorAll(name === "quotes" ? ".quote" : ".evidence")) details.open = app.shown[name];
  const evidence = name === "evidence" && byId("thread").querySelector(".evidence[open]");
  if (evidence) byId("thread").scrollBy({ top: Math.max(0, evidence.getBoundingClientRect().top - byId("thread").getBoundingClientRect().top - byId("thread").clientHeight / 2) });
}

function scrollColumn(id, pages) {
  byId(id).scrollBy({ top: pages * byId(id).clientHeight * 0.6 });
}

function shortcuts() {
  const moves = { j: () => move(1), k: () => move(-1), "]": () => nextQueue(1), "[": () => nextQueue(-1) };
  const anywhere = { ...Object.fromEntries(Object.entries(moves).map(([key, go]) => [key, () => leaveFor(go)])), "/": openList, U: undoLast, w: boot.pack && saveFile };
  if (!app.view) return anywhere;
  const reading = {
    Enter: finish,
    x: addFixture,
    ArrowDown: () => scrollColumn("thread", 1),
    ArrowUp: () => scrollColumn("thread", -1),
    ArrowRight: () => scrollColumn("context", 1),
    ArrowLeft: () => scrollColumn("context", -1),
  };
  if (app.queue === "review") return { ...anywhere, ...reading, f: fixMissedValue, i: correctIntent, r: reject };
  const side = (number) => () => app.view.differs.length && takeOver(app.view.answers[number].label);
  return {
    ...anywhere,
    ...reading,
    ...Object.fromEntries(ESCALATION.choices.map((escalation, number) => [number + 1, () => change({ escalation })])),
    ...Object.fromEntries(Object.entries(FIELDS).map(([name, field]) => [field.key, () => addTo(name)])),
    0: () => takeOver({}),
    p: takeOverLast,
    m: showMore,
    q: () => unfold("quotes"),
    e: () => unfold("evidence"),
    h: fixMissedValue,
    y: pickTimes,
    l: side(0),
    r: side(1),
    X: withdraw,
    ".": async () => editItem(...(await pickOwnItem("Edit which?"))),
    "-": async () => replaceItem(...(await pickOwnItem("Remove which?"))),
    Backspace: () => app.form.earlier.length && setLabel(app.form.earlier.pop()),
  };
}

function press(key) {
  const action = !app.isListing && shortcuts()[key];
  if (action) perform(action);
  return action;
}

document.addEventListener("keydown", (event) => {
  const pressesButton = event.key === "Enter" && event.target.matches("button, summary");
  if (!app.overview || pressesButton || event.metaKey || (event.ctrlKey && !event.altKey) || (event.repeat && event.key === "Enter")) return;
  if (app.isListing && (!isBusy || event.target === byId("search"))) listKey(event);
  else if (isBusy) {
    if (event.key.length > 1 && !["Enter", "Escape", "Backspace", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    typedAhead.push(event.key);
    event.preventDefault();
  } else if (press(event.key)) event.preventDefault();
});

async function startAs(name) {
  const backend = boot.pack ? packBackend(name, boot.pack) : serverBackend(name), overview = await backend.overview();
  const [queue, id] = app.person ? [] : location.hash.slice(1).split("/");
  Object.assign(app, { backend, overview, person: overview.person, view: null, last: null, lastSaved: null });
  sessionStorage.setItem("goldcase person", app.person);
  const order = overview.is_draft ? ["review", "label"] : ["relabel", "label", "disputes"];
  tell("Opening the cases…");
  await openQueue(queue in overview.queues ? queue : order.find((one) => overview.queues[one].some((row) => !row.done)) || "label", id);
  tell("");
}

async function signIn() {
  let refusal = "", name = "";
  for (const people = await serverBackend("").people(); ; ) {
    try {
      name = await pick("Who are you?", asOptions(people), { typed: asTyped, deliberate: true, initial: name, detail: refusal && element("p.fault", refusal) });
      return await startAs(name);
    } catch (error) {
      if (error instanceof Cancelled && app.person) return;
      refusal = error.message;
    }
  }
}

perform(async () => {
  const name = boot.pack ? boot.person : sessionStorage.getItem("goldcase person") || boot.person;
  await (name ? startAs(name) : signIn());
});
