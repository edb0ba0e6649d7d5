// The label form and the review panel, and what can be picked into them from the case.

const boot = JSON.parse(byId("boot").textContent);
const { escalation: ESCALATION, ...FIELDS } = boot.fields; // declared in schemas/label.py
// A stored label has new fields last. The form shows these first, and the others after them.
const FIRST = ["required_actions", "ordered", "alternative_actions", "optional_actions", "forbidden_actions", "call_order", "max_calls", "clauses", "must_include", "must_include_any"];
const placeOf = (name) => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
const ANY = Symbol("any value");

const rangeText = ({ min, max }) => (min === max ? `${min}` : max == null ? `${min} or more` : min == null ? `up to ${max}` : `${min} to ${max}`);

function itemText(item) {
  if (typeof item !== "object") return String(item);
  if (Array.isArray(item)) return item.map(itemText).join(typeof item[0] === "string" ? " or " : " and ");
  const values = Object.entries(item.args || {}).map(([name, value]) => `${name}: ${typeof value === "object" ? JSON.stringify(value) : value}`);
  values.push(...Object.entries(item.ranges || {}).map(([name, range]) => `${name}: ${rangeText(range)}`));
  return present([item.tool, values.length > 0 && `(${values.join(", ")})`, item.times && `× ${rangeText(item.times)}`]).join(" ");
}

// `10..50`, `10..` or `..50`, as in a sheet.
function parsedRange(text) {
  const [, min, max] = text.replace(/[$€£ ]/g, "").match(/^(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?$/) || [];
  return (min || max) && { ...(min && { min: Number(min) }), ...(max && { max: Number(max) }) };
}

const itemsOf = (label, name) => (Array.isArray(label[name]) ? label[name] : present([label[name] === true ? "yes" : label[name]]));

function drawField(name, field, label) {
  if (field.shape === "flag") return button(field.key, field.title, () => edit(name), { pressed: !!label[name] });
  const row = (item) => element(field.effect === "forbids" ? "div.item.against" : "div.item", element("span", marked(itemText(item))), element("span.tools", item.tool && field.effect !== "forbids" && button("", "how often", () => setTimes(name, item)), button("", "×", () => toggle(name, item))));
  return [element("h2", field.title, button(field.key, ["text", "number"].includes(field.shape) ? "Set" : "Add", () => edit(name))), itemsOf(label, name).map(row)];
}

function drawForm(label, { more, saveText, notice }) {
  const isShown = ([name, field]) => more || field.compared === "always" || itemsOf(label, name).length || (name === "ordered" && label.required_actions?.length > 1);
  fill(
    "form",
    notice && element("p.soft", notice),
    element("h2", ESCALATION.title),
    element("div.row", ESCALATION.choices.map((value, number) => button(number + 1, value[0].toUpperCase() + value.slice(1), () => change({ escalation: value }), { pressed: label.escalation === value }))),
    Object.entries(FIELDS).filter(isShown).sort(([one], [other]) => placeOf(one) - placeOf(other)).map(([name, field]) => drawField(name, field, label)),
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
  return pick(`${tool}: ${name}${schema.type === "number" ? " (start with a space to type a number, or a range such as 10..50)" : ""}`, options, { typed: (text) => parsedRange(text) || parsedValue(text) });
}

function parsedValue(text) {
  const plain = text.replace(/^[$€£]/, "");
  return /^(-?(0|[1-9]\d{0,5})(\.\d+)?|true|false)$/.test(plain) ? JSON.parse(plain) : text;
}

async function pickAction(question, withArguments) {
  const tools = app.overview.tools, args = {}, ranges = {};
  const name = await pick(question, asOptions([...Object.keys(tools), ...Object.keys(app.view.fixtures)]), { typed: asTyped });
  const isAlsoRequired = app.label.required_actions?.some((action) => action.tool === name);
  if (!Object.hasOwn(tools, name)) {
    const typed = withArguments ? await pick(`${name} is new. Its arguments, as names with commas between`, [{ text: "No arguments", value: "" }], { typed: asTyped }) : "";
    const described = present(typed.split(/[\s,]+/)).map((argument) => [argument, { type: /amount|total|price|count/i.test(argument) ? "number" : "string", choices: [] }]);
    tools[name] = Object.fromEntries(described);
  }
  for (const [argument, schema] of withArguments || isAlsoRequired ? Object.entries(tools[name]) : []) {
    const value = await pickArgument(name, argument, schema, !withArguments);
    if (value !== ANY) (typeof value === "object" ? ranges : args)[argument] = value;
  }
  return { tool: name, ...(Object.keys(args).length && { args }), ...(Object.keys(ranges).length && { ranges }) };
}

async function setTimes(name, action) {
  const options = [{ text: "Once", value: undefined }, { text: "Twice", value: { min: 2, max: 2 } }, { text: "Once or twice", value: { min: 1, max: 2 } }, { text: "Once or more", value: { min: 1 } }];
  const times = await pick(`How often may ${action.tool} be called? Start with a space to type a range such as 1..3`, options, { typed: (text) => parsedRange(text) || parsedRange(`${text}..${text}`) });
  change({ [name]: app.label[name].map((other) => (other === action ? { ...action, times } : other)) });
}

async function pickSet(pickOne, more) {
  const items = [await pickOne()];
  while (await pick(itemText(items), [{ text: "That is all", value: false }, { text: more, value: true }])) items.push(await pickOne());
  return items;
}

async function pickOrder() {
  const tools = asOptions([...Object.keys(app.overview.tools), ...Object.keys(app.view.fixtures)]);
  const first = await pick("Which call must come first?", tools, { typed: asTyped });
  const later = [{ text: "quoting an amount, a date or a code", value: "quoting" }, ...tools.filter((tool) => tool.value !== first)];
  return `${first} before ${await pick(`${first} comes before`, later, { typed: asTyped })}`;
}

function pickItem(field) {
  const { shape, effect, title: prompt, choices, suggests } = field;
  if (shape === "action sets") return pickSet(() => pickAction(prompt, true), "And another action");
  if (shape === "phrase sets") return pickSet(() => pickItem({ ...field, shape: "phrases" }), "Or another phrase");
  if (shape === "number") return pick(prompt, [], { typed: parsedValue });
  if (suggests === "tool pairs") return pickOrder();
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
  for (const action of present(Object.values(copy))) {
    for (const [name, value] of Object.entries(action.args || {})) {
      const isOwn = typeof value === "number" || tokensIn(String(value)).length > 0;
      const schema = { type: typeof value, choices: [] };
      const now = moved(value) ?? (isOwn && !isOffered(value) ? await pickArgument(action.tool, name, schema, false) : value);
      if (now === ANY) delete action.args[name];
      else if (typeof now === "object" && now !== value) {
        delete action.args[name];
        action.ranges = { ...action.ranges, [name]: now };
      } else action.args[name] = now;
    }
  }
  if (copy.must_include) copy.must_include = copy.must_include.map((item) => String(moved(item) ?? item));
  return copy;
}
