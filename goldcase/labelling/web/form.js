// The label form and the review panel, and what can be picked into them from the case.

const boot = JSON.parse(byId("boot").textContent);
const { escalation: ESCALATION, ...FIELDS } = boot.fields; // declared in schemas/label.py
const ANY = Symbol("any value");

function itemText(item) {
  if (typeof item === "string") return item;
  const values = Object.entries(item.args || {}).map(([name, value]) => `${name}: ${typeof value === "object" ? JSON.stringify(value) : value}`);
  return values.length ? `${item.tool} (${values.join(", ")})` : item.tool;
}

const itemsOf = (label, name) => present([label[name] === true ? "yes" : label[name]]);

function drawField(name, field, label) {
  if (field.shape === "flag") return button(field.key, field.title, () => edit(name), { pressed: !!label[name] });
  const row = (item) => element(field.effect === "forbids" ? "div.item.against" : "div.item", element("span", marked(itemText(item))), button("", "×", () => toggle(name, item)));
  return [element("h2", field.title, button(field.key, field.shape === "text" ? "Write" : "Add", () => edit(name))), itemsOf(label, name).map(row)];
}

function drawForm(label, { more, saveText, notice }) {
  const isShown = ([name, field]) => (name === "ordered" ? label.required_actions?.length > 1 : more || field.compared === "always" || itemsOf(label, name).length);
  fill(
    "form",
    notice && element("p.soft", notice),
    element("h2", ESCALATION.title),
    element("div.row", ESCALATION.choices.map((value, number) => button(number + 1, value[0].toUpperCase() + value.slice(1), () => change({ escalation: value }), { pressed: label.escalation === value }))),
    Object.entries(FIELDS).filter(isShown).map(([name, field]) => drawField(name, field, label)),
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
  const tools = app.overview.tools, args = {};
  const name = await pick(question, asOptions([...Object.keys(tools), ...Object.keys(app.view.fixtures)]), { typed: asTyped });
  const isAlsoRequired = app.label.required_actions?.some((action) => action.tool === name);
  if (!Object.hasOwn(tools, name)) {
    const typed = withArguments ? await pick(`${name} is new. Its arguments, as names with commas between`, [{ text: "No arguments", value: "" }], { typed: asTyped }) : "";
    const described = present(typed.split(/[\s,]+/)).map((argument) => [argument, { type: /amount|total|price|count/i.test(argument) ? "number" : "string", choices: [] }]);
    tools[name] = Object.fromEntries(described);
  }
  for (const [argument, schema] of withArguments || isAlsoRequired ? Object.entries(tools[name]) : []) {
    const value = await pickArgument(name, argument, schema, !withArguments);
    if (value !== ANY) args[argument] = value;
  }
  return Object.keys(args).length ? { tool: name, args } : { tool: name };
}

function pickItem({ shape, effect, title: prompt, choices, suggests }) {
  if (shape === "actions") return pickAction(prompt, effect !== "forbids");
  if (shape === "text") return pick(prompt, [{ text: "Nothing in particular", value: "" }], { typed: asTyped, digits: false });
  if (choices.length) return pick(prompt, asOptions(choices));
  if (suggests === "clauses") return pick(prompt, asOptions([...app.view.suggested, ...Object.keys(app.overview.clauses)]));
  const values = suggests === "values" ? quotableValues() : suggests === "sources" ? [...Object.keys(app.view.fixtures), ...app.view.suggested] : suggests;
  return pick(prompt, asOptions(values), { typed: asTyped, hint: rubricHint, digits: false });
}

// The last label, with its arguments read from this case where they came from the last one's fixtures.
async function adapted(label, from) {
  const copy = structuredClone(label), here = new Map(leaves(app.view.fixtures)), there = leaves(from.fixtures);
  const moved = (value) => here.get(there.find(([, old]) => old === value)?.[0]);
  const isOffered = (value) => caseText(app.view).includes(String(value));
  for (const action of Object.keys(FIELDS).flatMap((name) => itemsOf(copy, name))) {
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
