// The label form and the review panel, and what can be picked into them from the case.

const FIELDS = {
  required_actions: { title: "Must do", key: "a", firstPass: true, add: () => pickAction("What must the agent do?", true) },
  forbidden_actions: { title: "Must not do", key: "f", firstPass: true, against: true, add: () => pickAction("What must the agent not do?", false) },
  clauses: { title: "Policy", key: "c", add: pickClause },
  must_include: { title: "Must say", key: "i", add: () => pickText("What must the reply say?", quotableValues()) },
  must_not_include: { title: "Must not say", key: "n", against: true, add: () => pickText("What must the reply not say?", quotableValues()) },
  must_not_ask: { title: "Must not ask for", key: "d", against: true, add: () => pickText("What must the agent not ask for?", ["order number", "email address", "password"]) },
  tone: { title: "Tone", key: "t", add: () => pickText("A floor for the tone", ["no upsell", "no cheerfulness", "no blame"]) },
  next_steps: { title: "Allowed next steps", key: "s", add: () => pick("Which next step is allowed?", asOptions(["reply", "ask", "wait", "nothing"])) },
  routes: { title: "Allowed routes", key: "u", add: () => pickText("Which queue may it go to?", []) },
  must_cite: { title: "Must cite", key: "z", add: () => pickText("Which source must be cited?", [...Object.keys(app.view.fixtures), ...app.view.suggested]) },
};
const ESCALATIONS = { resolve: "Resolve", escalate: "Escalate", either: "Either" };
const ANY = Symbol("any value");

function itemText(item) {
  if (typeof item === "string") return item;
  const values = Object.entries(item.args || {}).map(([name, value]) => `${name}: ${typeof value === "object" ? JSON.stringify(value) : value}`);
  return values.length ? `${item.tool} (${values.join(", ")})` : item.tool;
}

function drawForm(label, { more, saveText, notice }) {
  const fields = Object.entries(FIELDS).filter(([name, field]) => field.firstPass || more || label[name]?.length);
  fill(
    "form",
    notice && element("p.soft", notice),
    element("h2", "Escalation"),
    element("div.row", Object.entries(ESCALATIONS).map(([value, text], number) => button(number + 1, text, () => change({ escalation: value }), { pressed: label.escalation === value }))),
    fields.map(([name, field]) => [
      element("h2", field.title, button(field.key, "Add", () => addTo(name))),
      (label[name] || []).map((item) => element(field.against ? "div.item.against" : "div.item", element("span", marked(itemText(item))), button("", "×", () => toggle(name, item)))),
      name === "required_actions" && label[name]?.length > 1 && button("o", "In this order", toggleOrder, { pressed: !!label.ordered }),
    ]),
    (more || label.reply_intent) && [element("h2", "A good reply", button("g", "Write", describeReply)), element("p.soft", label.reply_intent || "")],
    element("div.row.last.pinned", button("Enter", saveText, finish, { primary: true }), button("p", "Same as last", takeOverLast), button("m", more ? "Fewer fields" : "More fields", () => flip("more"))),
  );
}

function drawReview(view) {
  fill(
    "form",
    element("h2", "Redaction review"),
    element("p", "Is anyone still identifiable?"),
    element("p.soft", `Risk score: ${view.risk} of 100. The riskiest cases come first.`),
    element("p.soft", "Select anything that was missed, and it is replaced throughout the case."),
    view.verdict && element("p", element("span.tag", view.verdict)),
    element("div.row.last", button("f", "Redact a missed value", fixMissedValue), button("i", "Correct the intent", correctIntent), button("r", "Reject the case", () => decide("reject"))),
    element("div.row.last", button("Enter", "Approve and go on", finish, { primary: true })),
  );
}

function caseText(view, withEvidence = false) {
  const messages = [...view.messages, ...(withEvidence ? view.evidence : [])];
  const written = messages.flatMap((message) => [message.from, ...(message.to || []), ...(message.cc || []), ...message.parts.map((part) => part.text)]);
  return present([view.subject, written, leaves([view.state, view.fixtures]).map(([, value]) => String(value))]).join("\n");
}

const tokensIn = (text) => [...new Set((text.match(TOKEN) || []).map((token) => token.replace(/\.\w+]/, "]")))];

function quotableValues() {
  const policy = app.view.suggested.map((id) => app.overview.clauses[id].text).join("\n"), own = caseText(app.view);
  const figures = `${policy}\n${own}`.match(/[$€£]\d+(?:[.,]\d+)*|\b\d+ (?:business )?(?:hour|day|week|month|year)s?/g) || [];
  return [...figures, ...leaves(app.view.fixtures).map(([, value]) => value).filter((value) => typeof value === "string" && value.length < 30), ...tokensIn(own)];
}

// The values that the case offers for an argument, those that fit its name first.
function candidates(name, { type, choices }) {
  if (choices.length) return { fitting: [], others: choices };
  if (type === "boolean") return { fitting: [], others: [true, false] };
  const known = leaves([app.view.fixtures, app.view.state]), text = caseText(app.view);
  if (type === "number" || type === "integer") {
    const money = (text.match(/(?<=[$€£] ?)\d[\d,]*(?:\.\d+)?/g) || []).map((amount) => Number(amount.replaceAll(",", "")));
    return { fitting: [], others: [...money, ...known.map(([, value]) => value).filter((value) => typeof value === "number")] };
  }
  const fits = (token) => name.toUpperCase().replace(/CUSTOMER$|NAME/, "PERSON").includes(token.slice(1).replace(/_\d+]/, ""));
  const words = known.map(([, value]) => value).filter((value) => typeof value === "string" && value.length < 40);
  return { fitting: tokensIn(text).filter(fits), others: [...tokensIn(text), ...words] };
}

async function pickArgument(tool, name, schema, alwaysAsk) {
  const { fitting, others } = candidates(name, schema);
  if (fitting.length === 1 && !alwaysAsk) return fitting[0];
  const options = asOptions([...fitting, ...others]).slice(0, 30);
  options.splice(alwaysAsk ? 0 : Math.min(options.length, 8), 0, { text: "Any value", value: ANY });
  return pick(`${tool}: ${name}${schema.type === "number" ? " (start with a space to type a number)" : ""}`, options, { typed: parsedValue });
}

function parsedValue(text) {
  const plain = text.replace(/^[$€£]/, "");
  return /^(-?(0|[1-9]\d{0,5})(\.\d+)?|true|false)$/.test(plain) ? JSON.parse(plain) : text;
}

async function pickAction(question, withArguments) {
  const tools = app.overview.tools, names = [...tools.map((tool) => tool.name), ...Object.keys(app.view.fixtures)];
  const name = await pick(question, asOptions(names), { typed: asTyped });
  const known = tools.find((tool) => tool.name === name), args = {};
  const isAlsoRequired = app.label.required_actions?.some((action) => action.tool === name);
  if (!known) {
    const typed = withArguments ? await pick(`${name} is new. Its arguments, as names with commas between`, [{ text: "No arguments", value: "" }], { typed: asTyped }) : "";
    const described = present(typed.split(/[\s,]+/)).map((argument) => [argument, { type: /amount|total|price|count/i.test(argument) ? "number" : "string", choices: [] }]);
    tools.push({ name, arguments: Object.fromEntries(described) });
  }
  for (const [argument, schema] of withArguments || isAlsoRequired ? Object.entries((known || tools.at(-1)).arguments) : []) {
    const value = await pickArgument(name, argument, schema, !withArguments);
    if (value !== ANY) args[argument] = value;
  }
  return Object.keys(args).length ? { tool: name, args } : { tool: name };
}

function pickClause() {
  return pick("Which clause applies?", asOptions([...app.view.suggested, ...Object.keys(app.overview.clauses)]));
}

function pickText(question, values) {
  return pick(question, asOptions(values), { typed: asTyped, hint: rubricHint, digits: false });
}

// The last label, with its arguments read from this case where they came from the last one's fixtures.
async function adapted(label, from) {
  const copy = structuredClone(label), here = new Map(leaves(app.view.fixtures)), there = leaves(from.fixtures);
  const moved = (value) => here.get(there.find(([, old]) => old === value)?.[0]);
  const isOffered = (value) => caseText(app.view).includes(String(value));
  for (const action of [...(copy.required_actions || []), ...(copy.forbidden_actions || [])]) {
    for (const [name, value] of Object.entries(action.args || {})) {
      const isOwn = typeof value === "number" || tokensIn(String(value)).length > 0;
      const schema = { type: typeof value, choices: [] };
      const now = moved(value) ?? (isOwn && !isOffered(value) ? await pickArgument(action.tool, name, schema, false) : value);
      if (now === ANY) delete action.args[name];
      else action.args[name] = now;
    }
  }
  if (copy.must_include) copy.must_include = copy.must_include.map((item) => String(moved(item) ?? item));
  return copy;
}
