// The two reading columns: the thread, and what is known around it.

const ROLE_NAMES = { customer: "Customer", agent: "Agent", note: "Private note", failed: "What the agent did wrong, which the label must fail" };

function messageCard(message, unfolded, isToAnswer = false) {
  const copied = [...(message.to || []), ...(message.cc || [])].join(", ");
  const time = element("time", (message.sent_at || "").slice(0, 16).replace("T", " "));
  return element(
    `article.card.${message.role}.${isToAnswer ? "to-answer" : ""}`,
    isToAnswer && element("div.flag", "The message to answer"),
    element("div.head", element("span", element("strong", ROLE_NAMES[message.role]), " ", marked(message.from || ""), copied && element("span.to", "to ", marked(copied))), time),
    message.parts.map(({ quoted, text }) => {
      const body = element("div.text", marked(text.replace(/\n{3,}/g, "\n\n").trimEnd()));
      return quoted ? fold("details.quote", "Quoted text", unfolded, body) : body;
    }),
    (message.attachments || []).map((file) => element("span.tag", `Attachment: ${file.type}`)),
  );
}

// Only when the case changes, and not with the form, so that what the reader has unfolded stays so.
function drawThread() {
  const { view, shown } = app, reviewing = app.queue === "review", quotes = shown.quotes || reviewing;
  const last = view.messages.findLast((message) => message.role === "customer");
  const failed = view.evidence.filter((message) => message.role === "failed"), after = view.evidence.slice(failed.length);
  const later = [view.tags.length > 0 && element("p.soft", "Tags: ", view.tags.map((tag) => element("span.tag", marked(tag)))), after.map((message) => messageCard(message, quotes))];
  const evidence = fold("details.evidence", `What happened next (${after.length}): evidence, not the answer`, shown.evidence || reviewing, later);
  evidence.firstChild.onclick = (event) => {
    if (!reviewing) shown.evidence = !evidence.open;
    if (event.detail) event.target.blur();
  };
  fill(
    "thread",
    element(
      "div.subject",
      element("h1", marked(view.subject || "(no subject)")),
      element("div", element("span.tag", view.intent), (reviewing ? view.flags : view.tail).map((warning) => element("span.tag.warn", warning)), element("span.soft", view.id)),
    ),
    view.messages.map((message) => messageCard(message, quotes, message === last && !reviewing)),
    failed.map((message) => messageCard(message, quotes)),
    present(later).length > 0 && evidence,
  );
}

// A review reads from the top. A label starts at the message to answer, with a little of what led to it.
function scrollToStart() {
  for (const section of [byId("main"), ...byId("main").children]) section.scrollTop = 0;
  const thread = byId("thread"), card = thread.querySelector(".to-answer");
  if (!card || card.getBoundingClientRect().bottom <= thread.getBoundingClientRect().bottom) return;
  const room = thread.clientHeight - thread.firstChild.offsetHeight;
  const above = Math.max(8, Math.min(room / 3, room - card.offsetHeight - 8));
  thread.scrollTop = card.getBoundingClientRect().top - thread.firstChild.getBoundingClientRect().bottom - above;
}

function facts(value) {
  if (value === null || typeof value !== "object") return element("div.text", marked(value));
  return element("dl", leaves(value).map(([path, item]) => [element("dt", marked(path)), element("dd", marked(item))]));
}

function fixtureCard([name, value]) {
  const tools = element("span", button("", "Edit", () => editFixture(name)), " ", button("", "Remove", () => removeFixture(name)));
  return element("div.card.fixture", element("div.head", element("strong", marked(name)), tools), facts(value));
}

function callCard(call) {
  const heading = element("div.head", element("strong", marked(itemText({ tool: call.tool, args: call.args }))), call.earlier && element("span", "before the cut"));
  return element("div.card.call", heading, facts(call.error == null ? call.result : { error: call.error }));
}

function clauseCard(id, isCited) {
  const { heading, text } = app.overview.clauses[id];
  const head = element("div.head", element("strong", heading || id), button("", isCited ? "Cited" : "Cite", () => toggle("clauses", id), { pressed: isCited }));
  return element(`div.card.clause.${isCited ? "cited" : ""}`, head, element("div.text", unwrapped(text)));
}

function drawContext() {
  const { view } = app, reviewing = app.queue === "review", cited = app.form.label.clauses || [];
  const fixtures = Object.entries(view.fixtures);
  const clauses = [...new Set([...view.suggested, ...cited])].filter((id) => !reviewing && app.overview.clauses[id] && !view.changes.some((change) => change.clause === id));
  fill(
    "context",
    !reviewing && (view.differs.length ? [answers(view), policyChanges(view)] : [policyChanges(view), answers(view)]),
    element("h2", "Customer"),
    element("div.card", facts({ ...view.state, today: view.now.slice(0, 10) })),
    element("h2", "What the tools return", button("x", "Add", addFixture)),
    fixtures.length ? fixtures.map(fixtureCard) : element("p.soft", "Nothing yet."),
    view.calls.length > 0 && [element("h2", "Recorded calls"), view.calls.map(callCard)],
    clauses.length > 0 && element("h2", "Policy that may apply"),
    clauses.map((id) => clauseCard(id, cited.includes(id))),
  );
}

const unwrapped = (text) => (text || "").replace(/(?<=\S)\n(?=[^\s\-*\d|])/g, " ").replace(/\n{2,}/g, "\n");

// Word by word, by the longest common subsequence.
function wordDiff(before, after) {
  const [old, now] = [before, after].map((text) => unwrapped(text).match(/\S+\s*/g) || []);
  const same = (i, j) => old[i].trim() === now[j].trim();
  const longest = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--)
    for (let j = now.length - 1; j >= 0; j--) longest[i][j] = same(i, j) ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
  const left = [], right = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    if (i < old.length && j < now.length && same(i, j)) left.push(old[i++]), right.push(now[j++]);
    else if (j === now.length || (i < old.length && longest[i + 1][j] >= longest[i][j + 1])) left.push(element("del", old[i++]));
    else right.push(element("ins", now[j++]));
  }
  return [left, right];
}

function policyChanges(view) {
  return view.changes.map((change) => {
    const sides = wordDiff(change.before, change.after).map((words, side) => element("div.card", element("div.head", side ? "After" : "Before"), element("div.text", words.length ? words : "(nothing)")));
    return [element("h2", `Policy ${change.kind}`), element("p.soft", `The label ${change.why}.`), element("div.pair", sides)];
  });
}

function answers(view) {
  if (!view.answers.length || (view.task === "confirm" && view.answers.length === 1)) return null;
  const fields = Object.keys(boot.fields).filter((name) => view.answers.some(({ label }) => name in label));
  const cards = view.answers.map(({ by, label }, side) => {
    const rows = fields.map((name) => {
      const items = itemsOf(label, name).map(itemText).join("; ") || "none";
      return element(view.differs.includes(name) ? "p.differs" : "p", element("span.soft", `${boot.fields[name].title}: `), marked(items));
    });
    return element("div.card.answer", view.differs.length ? button("lr"[side] || "", `Take ${by}’s`, () => takeOver(label)) : element("strong", by), rows);
  });
  return [element("h2", view.differs.length ? "The answers differ" : "The stored label"), element(cards.length > 1 ? "div.pair" : "div", cards)];
}

function caseText(view, withEvidence = false) {
  const messages = [...view.messages, ...(withEvidence ? view.evidence : [])];
  const written = messages.flatMap((message) => [message.from, ...(message.to || []), ...(message.cc || []), ...message.parts.map((part) => part.text)]);
  const calls = view.calls.map(({ args, result, error }) => [args, result ?? error ?? ""]);
  return present([view.subject, written, withEvidence && view.tags, leaves([view.state, view.fixtures, calls]).map(([, value]) => String(value))]).join("\n");
}
