// The label form: what is in it, and how it is drawn. Nothing here stores anything; saving.js does.

// A stored label has new fields last. The form shows these first, and the others after them.
const FIRST = ["required_actions", "ordered", "alternative_actions", "optional_actions", "forbidden_actions", "call_order", "max_calls", "clauses", "must_include", "must_include_any"];
const placeOf = (name) => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
const unsavedKey = () => `goldcase unsaved ${boot.home} ${app.person} ${app.view.id}`;
const isChanged = () => !isSame(app.form.label, app.form.opened);
const blankForm = () => ({ label: {}, opened: {}, earlier: [], problems: [], isTouched: false, draft: null, note: "" });

function labelOf(draft) {
  const label = {};
  for (const { field, value } of draft.items) label[field] = boot.schema.properties[field].type === "array" ? [...(label[field] || []), value] : value;
  return label;
}

// Unsaved changes come back only onto the label and policy that they were made on. Otherwise they are a Backspace away.
function openForm(view) {
  const opened = view.start || (view.draft ? labelOf(view.draft) : {}), unsaved = view.task !== "read" && kept(unsavedKey());
  app.form = { ...blankForm(), label: opened, opened, draft: view.draft, note: view.draft?.note };
  if (!unsaved || isSame(unsaved.label, opened)) return;
  if (isSame(unsaved.basis, basisOf(view))) Object.assign(app.form, { label: unsaved.label, earlier: [opened] });
  else Object.assign(app.form, { earlier: [unsaved.label], note: "The policy or the stored label has changed since you left changes here. Backspace brings them back." });
}

const basisOf = (view) => [view.edition, view.task, view.start, view.settles];

function setLabel(label) {
  if (app.view.task === "read") throw new Error("This dispute is settled. Only someone who had no side in it can change the label.");
  Object.assign(app.form, { label: compact(label), problems: [], isTouched: true });
  if (isChanged()) keep(unsavedKey(), { label: app.form.label, basis: basisOf(app.view) });
  else localStorage.removeItem(unsavedKey());
  tell("");
  draw();
}

function takeOver(label) {
  const before = app.form.label;
  setLabel(structuredClone(label));
  app.form.earlier.push(before);
}

const change = (fields) => takeOver({ ...app.form.label, ...fields });

function replaceItem(name, index, ...items) {
  change({ [name]: Array.isArray(app.form.label[name]) ? app.form.label[name].toSpliced(index, 1, ...items) : items[0] });
}

function toggle(name, item) {
  const items = itemsOf(app.form.label, name), index = items.findIndex((other) => isSame(other, item));
  change({ [name]: index < 0 ? [...items, item] : items.toSpliced(index, 1) });
}

const entryFor = (entries, name, item) => entries?.find(({ field, value }) => field === name && isSame(value, item));

function sourceOf(name, item) {
  const sources = entryFor(app.form.draft?.items, name, item)?.sources;
  return sources && element("span.source", marked(`From ${sources.join("; ")}`));
}

function drawItem(name, item, index) {
  const outdated = entryFor(app.view.outdated, name, item), isOpen = app.view.task !== "read";
  const faults = present([app.form.problems.filter((problem) => problem.field === name && problem.index === index).map((problem) => problem.message), outdated && `It still ${outdated.why}.`]);
  return element(
    `div.item.${FIELDS[name].effect === "forbids" ? "against" : ""}.${faults.length ? "faulty" : ""}`,
    element("span", element("span.what", marked(itemText(item))), sourceOf(name, item), faults.map((fault) => element("span.fault", fault))),
    isOpen && element("span.tools", button("", "Edit", () => editItem(name, index)), button("", "×", () => replaceItem(name, index))),
  );
}

function drawField(name, field, label) {
  if (field.shape === "flag") return element("div.row", button(field.key, field.title, () => addTo(name), { pressed: !!label[name] }));
  const add = app.view.task !== "read" && button(field.key, ["text", "number"].includes(field.shape) ? "Set" : "Add", () => addTo(name));
  return [element("h2", field.title, add), itemsOf(label, name).map((item, index) => drawItem(name, item, index))];
}

// For each task of labelling/state.py, what the form says of it and what its button does.
function wording(view, changed) {
  const authors = listed(view.answers.map((answer) => answer.by));
  const own = view.is_from_earlier_policy ? "Your label from before the policy changed. Check it again." : view.start ? "Your label." : view.is_double && "Two people label this case, so there is no draft.";
  return {
    label: app.form.draft ? ["A draft. It counts for nothing until you have checked and saved it.", changed ? "Save and go on" : "Confirm and go on"] : [own, "Save and go on"],
    confirm: [`The label as ${authors} left it, before the policy changed.`, changed ? "Save and go on" : "Still right"],
    settle: [`${authors} disagree. Take one answer to edit, or start afresh.`, "Settle and go on"],
    agree: ["Your own side of a dispute. Change it if you now agree; otherwise someone else must settle it.", "Save my answer"],
    replace: [`The label as ${authors} left it. Saving a change replaces it.`, changed ? "Replace and go on" : "Go on"],
    read: [`Settled by ${authors}. You had a side in the dispute, so you cannot change it.`, "Go on"],
  }[view.task];
}

function drawForm() {
  const { view, form: { label, note }, shown: { more } } = app, changed = isChanged(), [notice, saveText] = wording(view, changed);
  const isShown = ([name, field]) => more || field.compared === "always" || itemsOf(label, name).length || (name === "ordered" && label.required_actions?.length > 1);
  fill(
    "form",
    present([notice, note]).map((text) => element("p.notice", text)),
    element("h2", ESCALATION.title),
    element("div.row.escalation", ESCALATION.choices.map((value, number) => button(number + 1, value[0].toUpperCase() + value.slice(1), () => change({ escalation: value }), { pressed: label.escalation === value }))),
    sourceOf("escalation", label.escalation),
    Object.entries(FIELDS).filter(isShown).sort(([one], [other]) => placeOf(one) - placeOf(other)).map(([name, field]) => drawField(name, field, label)),
    element("div.row.pinned", button("Enter", saveText, finish, { primary: true }), changed && element("span.notice.unsaved", "Not saved yet.")),
    element("div.row", view.task !== "read" && [button("p", "Same as last", takeOverLast), button("0", "Clear", () => takeOver({}))], button("m", more ? "Fewer fields" : "More fields", showMore)),
    drawHistory(view),
  );
}

function showMore() {
  app.shown.more = !app.shown.more;
  draw();
}

const DEEDS = { label: "labelled", settle: "replaced the label", approve: "approved", reject: "rejected", intent: "set the intent", fixture: "changed the fixture", fix: "hid a value", withdraw: "withdrew their label" };
const eventText = ({ by, type, subject, at }) => `${present([by, DEEDS[type], subject]).join(" ")}, ${when(at)}`;

function drawHistory(view) {
  const row = (event) => element("div.event.soft", element(event.stands ? "span" : "s", eventText(event)), event.can_undo && button("", "Undo", () => undo(view.id, event.id)));
  return view.events.length > 0 && [element("h2", "History", view.can_withdraw && app.queue !== "review" && button("X", "Withdraw my label", withdraw)), view.events.map(row).reverse()];
}
