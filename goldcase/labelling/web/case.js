// The two reading columns: the thread, and what is known around it.

const ROLE_NAMES = { customer: "Customer", agent: "Agent", note: "Private note" };

function messageCard(message, unfolded) {
  const copied = [...(message.to || []), ...(message.cc || [])].join(", ");
  const time = element("time", (message.sent_at || "").slice(0, 16).replace("T", " "));
  return element(
    `article.card.${message.role}`,
    element("div.head", element("span", element("strong", ROLE_NAMES[message.role]), " ", marked(message.from || ""), copied && element("span.to", "to ", marked(copied))), time),
    message.parts.map(({ quoted, text }) => {
      const body = element("div.text", marked(text.replace(/\n{3,}/g, "\n\n").trimEnd()));
      return quoted ? fold("details.quote", "Quoted text", unfolded, body) : body;
    }),
    (message.attachments || []).map((file) => element("span.tag", `Attachment: ${file.type}`)),
  );
}

function drawThread(view, { quotes, evidence, reviewing }) {
  const later = view.evidence.map((message) => messageCard(message, quotes));
  fill(
    "thread",
    element(
      "div.subject",
      element("h1", marked(view.subject || "(no subject)")),
      element("div", element("span.tag", view.intent), (reviewing ? view.flags : view.tail).map((warning) => element("span.tag.warn", warning)), element("span.soft", view.id)),
    ),
    view.messages.map((message) => messageCard(message, quotes)),
    later.length > 0 && fold("details.evidence", `What happened next (${later.length}): evidence, not the answer`, evidence, later),
  );
}

function facts(value) {
  return element("dl", leaves(value).map(([path, item]) => [element("dt", marked(path)), element("dd", marked(item))]));
}

function drawContext(view, clauses, cited, onTop) {
  const fixtures = Object.entries(view.fixtures);
  const shown = [...new Set([...view.suggested, ...cited])].filter((id) => clauses[id] && !view.changes.some((change) => change.clause === id));
  fill(
    "context",
    onTop,
    element("h2", "Customer"),
    element("div.card", facts({ ...view.state, today: view.now.slice(0, 10) })),
    element("h2", "What the tools return", button("x", "Add", addFixture)),
    fixtures.length ? fixtures.map(([name, value]) => element("div.card", element("strong", marked(name)), facts(value))) : element("p.soft", "Nothing yet."),
    shown.length > 0 && element("h2", "Policy that may apply"),
    shown.map((id) => {
      const heading = element("div.head", element("strong", clauses[id].heading || id), button("", cited.includes(id) ? "Cited" : "Cite", () => toggle("clauses", id), { pressed: cited.includes(id) }));
      return element(`div.card.clause.${cited.includes(id) ? "cited" : ""}`, heading, element("div.text", unwrapped(clauses[id].text)));
    }),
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

function rivalAnswers(view) {
  const fields = Object.keys(boot.fields).filter((name) => view.others.some(({ label }) => label[name]));
  const answers = view.others.map(({ by, label }, side) => {
    const rows = fields.map((name) => {
      const items = itemsOf(label, name).map(itemText).join("; ") || "none";
      return element(view.differs.includes(name) ? "p.differs" : "p", element("span.soft", `${boot.fields[name].title}: `), marked(items));
    });
    return element("div.card.answer", button("lr"[side] || "", `Take ${by}’s`, () => takeOver(label)), rows);
  });
  return [element("h2", "The answers differ"), element("div.pair", answers)];
}
