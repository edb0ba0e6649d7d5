// A pack's work, kept in this browser until it is saved as a file. Every pack for one person and set shares it.

const HIDDEN = "█████";

function packBackend(person, pack) {
  const storageKey = `goldcase work ${pack.id}`, { edition } = pack.overview;
  const isImported = (entry) => pack.cases[entry.case]?.seen.includes(entry.entry);
  const stored = () => (kept(storageKey) || []).filter((entry) => !isImported(entry));
  const isUndone = (entry, all) => all.some((other) => other.type === "undo" && other.details.record === entry.entry);
  const valueAt = (view, [number, , start, end]) => [...(view.texts.find(([own]) => own === number)?.[1] || "")].slice(start, end).join("");

  const effects = {
    label(view, { label, edition: seen }) {
      // An answer given under an earlier policy is still sent, and is offered here to be checked again.
      Object.assign(view, { start: label, draft: null, can_withdraw: true, is_from_earlier_policy: seen !== edition });
      if (view.status === "unlabelled") view.status = "labelled";
      for (const queue of Object.keys(view.done)) if (queue !== "review") view.done[queue] = seen === edition;
    },
    withdraw(view) {
      Object.assign(view, { start: null, can_withdraw: false, status: "unlabelled", done: { ...view.done, label: false } });
    },
    approve: (view) => Object.assign(view, { verdict: "approved", rejections: [] }),
    reject: (view, { details }) => Object.assign(view, { verdict: "rejected", rejections: [...view.rejections, { by: person, ...details }] }),
    intent: (view, { details }) => Object.assign(view, details),
    fixture(view, { details: { name, value, removed } }) {
      if (removed) delete view.fixtures[name];
      else view.fixtures[name] = value;
      view.known.tokens = tokensIn(caseText(view));
      if (view.known.tools.length && !removed) view.known.tools.push(name);
    },
    fix(view, { details: { place } }) {
      const value = valueAt(view, place);
      if (!value || [...view.texts.find(([number]) => number === place[0])[1]].length !== place[1]) return;
      const hide = (key, item) => (typeof item === "string" && key !== "role" ? item.replace(asWholeWords(value), HIDDEN) : item);
      for (const part of ["subject", "messages", "evidence", "tags", "state", "fixtures", "calls", "draft"]) view[part] = JSON.parse(JSON.stringify(view[part]), hide);
      view.hidden.push(value);
      if (view.verdict === "approved") view.verdict = "unreviewed";
    },
    undo(view, { details }) {
      for (const event of view.events) if (event.id === details.record) event.stands = false;
    },
  };

  function load(id, all = stored()) {
    const view = { ...structuredClone(pack.cases[id]), hidden: [] };
    // What came with the pack is undone where it is stored, since only there can the case be worked out without it.
    for (const event of view.events) event.can_undo = false;
    for (const entry of all.filter((one) => one.case === id)) {
      const stands = !isUndone(entry, all), { name, intent } = entry.details || {};
      view.seen.push(entry.entry);
      if (stands) effects[entry.type](view, entry);
      if (entry.type !== "undo") view.events.push({ id: entry.entry, by: person, at: entry.saved_at, type: entry.type, subject: name || intent, stands, can_undo: stands });
    }
    view.done.review = view.verdict !== "unreviewed";
    return view;
  }

  function places(view, value) {
    const found = view.texts.flatMap(([number, text]) => [...text.matchAll(asWholeWords(value))].map((match) => ({ number, text, start: match.index, end: match.index + match[0].length })));
    if (!/[\p{L}\d].*[\p{L}\d]/su.test(value) || value.match(TOKEN)) throw new Error("Select the missed value alone: at least two letters or digits, and no token.");
    if (!found.length) throw new Error("That value is not in the case as a whole word. Select all of it.");
    return found;
  }

  const quotes = (entry, value) => stringsTypedIn(entry.label ? Object.values(entry.label).flat() : [entry.details?.name, entry.details?.value, entry.details?.intent]).some((text) => asWholeWords(value).test(text));

  // The file says where a hidden value is, in characters as Python counts them, and never what it is.
  function withoutValues(entry, view, all) {
    if (view.hidden.some((value) => quotes(entry, value))) throw new Error("That quotes a value that you have hidden.");
    if (entry.type !== "fix") return entry;
    const { value, kind } = entry.details, [{ number, text, start, end }] = places(view, value);
    if (all.some((other) => other.case === view.id && !isUndone(other, all) && quotes(other, value))) throw new Error("Something that you saved on this case quotes that value. Undo it first, under History.");
    return { ...entry, details: { kind, place: [number, ...[text, text.slice(0, start), text.slice(0, end)].map((part) => [...part].length)] } };
  }

  return {
    savedText: "Kept in this browser",
    edition: async () => edition,
    load: async (id) => load(id),
    unsent: () => stored().filter((entry) => !entry.sent).length,
    async overview() {
      const overview = structuredClone(pack.overview), all = stored();
      const views = new Map([...new Set(all.map((entry) => entry.case))].filter((id) => id in pack.cases).map((id) => [id, load(id, all)]));
      for (const [queue, rows] of Object.entries(overview.queues))
        for (const row of rows.filter(({ id }) => views.has(id))) {
          const { done, status, verdict, intent, events } = views.get(row.id);
          Object.assign(row, queue === "all" ? { done: status === "labelled", status, verdict, intent, events: events.filter((event) => event.stands) } : { done: done[queue] });
        }
      return { ...overview, person };
    },
    async search(text) {
      const all = stored(), words = text.toLowerCase().split(/\s+/);
      return Object.keys(pack.cases).filter((id) => ((own) => words.every((word) => own.includes(word)))(caseText(load(id, all), true).toLowerCase()));
    },
    preview: async (id, value) => places(load(id), value).map(({ text, start, end }) => ({ before: text.slice(Math.max(0, start - 30), start), text: text.slice(start, end), after: text.slice(end, end + 30) })),
    async save(given) {
      const all = stored(), view = load(given.case, all);
      if (!isSame(given.seen, view.seen)) throw new Conflict("This case was saved in another tab since you opened it.");
      const id = `r${[...crypto.getRandomValues(new Uint8Array(6))].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
      const entry = { ...withoutValues(given, view, all), by: person, entry: id, saved_at: new Date().toISOString() };
      keep(storageKey, [...all, entry]);
      return { record: id, remarks: [], view: load(given.case) };
    },
    // Returns what it has to say. What was undone is left out, and its undoing cancels it if an earlier file had it.
    download() {
      const all = stored(), wasSent = (id) => !all.some((entry) => entry.entry === id && !entry.sent);
      const entries = all.filter((entry) => (entry.type === "undo" ? wasSent(entry.details.record) : !isUndone(entry, all)));
      if (!entries.length) throw new Error("There is nothing to save yet, so no file was written.");
      const lines = entries.map(({ sent, ...entry }) => `${JSON.stringify(entry)}\n`);
      Object.assign(element("a"), { href: URL.createObjectURL(new Blob(lines)), download: `${pack.name}.jsonl` }).click();
      keep(storageKey, all.map((entry) => ({ ...entry, sent: true })));
      const count = new Set(entries.map((entry) => entry.case)).size;
      return `Saved ${pack.name}.jsonl, with your work on ${count} ${count === 1 ? "case" : "cases"}. Send it to whoever gave you this page.`;
    },
  };
}
