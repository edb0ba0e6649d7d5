// All that stores anything. Each function here runs only on a key or button that says so.

// Less than it takes to read a case, and more than a key's bounce or a second press from habit.
const TIME_TO_LOOK = 600;

async function store(type, content) {
  const { id, seen, edition } = app.view;
  let saved;
  try {
    saved = await app.backend.save({ type, case: id, seen, edition, ...content });
  } catch (error) {
    if (error instanceof Refused) throw error;
    if (!(error instanceof Conflict)) throw new Error(`Not saved. ${error.message}`);
    const own = type === "label" && app.form.label;
    await openQueue(app.queue, id);
    const isSetAside = own && app.view?.id === id && app.view.task !== "read" && !isSame(own, app.form.label);
    if (isSetAside) app.form.earlier.push(own);
    throw new Error(`Not saved. ${error.message}${app.view?.id === id ? " It is shown as it is now." : ""}${isSetAside ? " Backspace brings your answer back." : ""}`);
  }
  if (saved.record && type !== "undo") app.lastSaved = { case: id, record: saved.record, queue: app.queue };
  if (type === "label") localStorage.removeItem(unsavedKey());
  const staysOpen = !["label", "undo", "withdraw"].includes(type) && isSame(basisOf(saved.view), basisOf(app.view));
  await display(saved.view, { keepForm: staysOpen, keepScroll: true });
  const remarks = saved.remarks.map((remark) => ` Note: ${remark}.`).join("");
  tell(saved.record ? `${type === "undo" ? "Undone" : app.backend.savedText}${remarks && `.${remarks}`}` : "Nothing has changed, so there was nothing to store.", saved.record ? "good" : "");
}

async function saveLabel() {
  const { view, form } = app, { label } = form;
  if (!label.escalation) throw new Error("Choose resolve, escalate or either first: 1, 2 or 3.");
  const outdated = view.outdated.filter(({ field, value }) => itemsOf(label, field).some((item) => isSame(item, value)));
  try {
    const problems = problemsIn(label, { ...view.known, clauses: app.overview.citable });
    if (problems.length) throw new Refused(problems);
    if (outdated.length) await confirmed("The label asks for what the policy no longer says.", outdated.map(({ why }) => element("p", `It still ${why}.`)), "Save it all the same");
    await store("label", { label, settles: view.settles, ...(form.draft && { draft: labelOf(form.draft) }) });
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    form.problems = error.problems;
    draw();
    byId("form").querySelector(".faulty")?.scrollIntoView({ block: "center" });
    const [{ field, index, message }] = error.problems;
    throw new Error(`Not saved. ${field in FIELDS ? `${FIELDS[field].title} “${itemText(itemsOf(label, field)[index]).slice(0, 60)}”: ` : ""}${message.replace(/\.$/, "")}.`);
  }
  app.last = { label, view };
  const tools = app.overview.tools;
  for (const action of present(Object.values(label)).filter((item) => item.tool))
    for (const name of [null, ...Object.keys({ ...action.args, ...action.ranges })]) tools[action.tool] = { ...(name && { [name]: { choices: [] } }), ...tools[action.tool] };
}

async function finish() {
  if (performance.now() - app.shownAt < TIME_TO_LOOK && !app.form.isTouched) throw new Error("This case has only just opened. Look it over, then press Enter.");
  if (app.queue === "review") await approve();
  else if (app.view.task === "read" || (app.view.task === "replace" && !isChanged())) tell("");
  else await saveLabel();
  await goOn();
}

async function undo(caseId, record, queue = app.queue) {
  if (app.view?.id !== caseId) await openQueue(queue, caseId);
  if (app.view?.id !== caseId) throw new Error("That case has left the set.");
  await store("undo", { details: { record } });
  app.lastSaved = null;
  await loadOverview(caseId);
  draw();
}

// Just after a save, that save. Otherwise the person's latest on the case that is shown.
function undoLast() {
  const event = app.view?.events.findLast((one) => one.can_undo);
  if (app.lastSaved) return undo(app.lastSaved.case, app.lastSaved.record, app.lastSaved.queue);
  if (!event) throw new Error("There is nothing of yours to undo on this case. What is released stays, but a label can be changed or withdrawn.");
  return undo(app.view.id, event.id);
}

async function withdraw() {
  if (!app.view.can_withdraw) throw new Error("You have no label on this case to withdraw.");
  await confirmed("Withdraw your label?", null, "Withdraw it");
  await store("withdraw", { details: {} });
  await loadOverview(app.view.id);
  draw();
}

async function saveFile() {
  const options = [{ text: "Keep it, and put it in the file", value: true }, { text: "Leave it out", value: false }];
  if (app.view && !app.isListing && app.queue !== "review" && isChanged() && (await pick("The label on screen is not kept yet.", options, { deliberate: true }))) await saveLabel();
  tell(app.backend.download(), "good");
  draw();
}
