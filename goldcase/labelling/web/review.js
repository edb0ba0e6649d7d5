// The redaction review, and the corrections that can be made to a case: a missed value, its intent, its fixtures.

function drawReview() {
  const { view } = app, approver = view.verdict === "approved" && view.events.findLast((event) => event.type === "approve" && event.stands);
  fill(
    "form",
    view.rejections.map(({ by, identifiable }) => element("p.notice.unsaved", `Rejected by ${by}${identifiable ? ", who can identify someone" : ""}.`)),
    approver && element("p.notice", `Approved by ${approver.by}.`),
    element("h2", "Redaction review"),
    element("p", "Is anyone still identifiable?"),
    element("p.soft", `Risk score: ${view.risk} of 100. The riskiest cases come first.`),
    element("p.soft", "Select anything that was missed, and it is replaced throughout the case."),
    element("div.row.last", button("f", "Redact a missed value", fixMissedValue), button("i", "Correct the intent", correctIntent), button("r", "Reject the case", reject)),
    element("div.row.last", button("Enter", "Approve and go on", finish, { primary: true })),
    drawHistory(view),
  );
}

async function approve() {
  const names = listed(app.view.rejections.map((rejection) => rejection.by));
  if (names) await confirmed(`${names} rejected this case.`, null, "Approve it all the same");
  await store("approve", { details: {} });
}

async function reject() {
  const options = [
    { text: "Someone can be identified", value: true, more: "It is erased from every version and set at the next release." },
    { text: "It is of no use as a test", value: false, more: "It leaves this set, and old versions keep it." },
  ];
  await store("reject", { details: { identifiable: await pick("Why reject it?", options, { deliberate: true }) } });
  await goOn();
}

function likelyMissed(text) {
  const words = text.replace(TOKEN, "\n").match(/\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+|[\p{L}\d][\p{L}\d@.'-]*[\p{L}\d]/gu) || [];
  // A capital says little at the start of a sentence.
  const midSentence = new Set(text.match(/(?<=[\p{Ll},] )\p{Lu}\p{L}*/gu));
  const suspicion = (word) => (/[\d@ ]/.test(word) ? 2 : /^\p{Lu}/u.test(word) ? 1 + midSentence.has(word) : 0);
  return [...new Set(words)].sort((one, other) => suspicion(other) - suspicion(one));
}

async function fixMissedValue() {
  const text = caseText(app.view, true);
  const value = getSelection().toString().trim() || (await pick("Which value was missed?", asOptions(likelyMissed(text)), { typed: asTyped }));
  const fresh = app.overview.entities.map((entity) => ({ text: `A new ${entity.toLowerCase()} token`, value: entity }));
  const existing = tokensIn(text).map((token) => ({ text: `The same as ${token}`, value: token }));
  const kind = await pick(`What is “${value}”?`, [...fresh, ...existing], { search: true });
  const places = await app.backend.preview(app.view.id, value, kind);
  const detail = [places.map((place) => element("p", "…", place.before, element("del", place.text), place.after, "…")), boot.pack && element("p.soft", "When your file is read, the parts of a name are replaced too.")];
  await confirmed(`This replaces ${places.length} ${places.length > 1 ? "places" : "place"}.`, detail, "Replace");
  await store("fix", { details: { value, kind } });
}

async function correctIntent() {
  await store("intent", { details: { intent: await pick("Which intent is it?", asOptions(app.overview.intents), { typed: asName, digits: true }) } });
}

async function addFixture() {
  await editFixture(await pickTool("Which tool's answer does this case need?"));
}

async function editFixture(name) {
  const earlier = app.view.fixtures[name], initial = earlier === undefined ? "" : isSame(parsedValue(String(earlier)), earlier) && !/^[[{]|: /.test(earlier) ? String(earlier) : JSON.stringify(earlier);
  const detail = element("p.soft", "Plain text, JSON, or fields such as status: delivered, items: [lamp, bench]. Fields are added to those that it has.");
  const typed = (text) => {
    const value = parsedFixture(text), addsFields = value?.constructor === Object && earlier?.constructor === Object && !text.startsWith("{");
    return addsFields ? { ...earlier, ...value } : value;
  };
  const value = await pick(`What does ${name} return?`, [], { typed, initial, detail });
  const problems = problemsIn({ fixture: [{ [name]: value }] }, { ...app.view.known, tokens: tokensIn(caseText(app.view, true)) });
  if (problems.length) throw new Error(`Not saved. In the fixture, ${problems[0].message}.`);
  await store("fixture", { details: { name, value } });
}

const removeFixture = (name) => store("fixture", { details: { name, removed: true } });
