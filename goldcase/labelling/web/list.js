// The list of all cases, with search.

const STATUSES = { "": "Any status", unlabelled: "Not labelled", labelled: "Labelled", stale: "Policy changed", disputed: "Disputed", unreviewed: "Not reviewed", approved: "Approved", rejected: "Rejected" };
const MOST_LISTED = 500;
const list = { inText: new Set(), shown: [], selected: 0, searched: Promise.resolve() };

async function openList() {
  const remark = leaveForm();
  await loadOverview();
  Object.assign(app, { isListing: true, lastSaved: null });
  tell(remark);
  draw();
  await search();
  byId("search").select();
  for (const key of typedAhead.splice(0).filter((one) => one.length === 1)) byId("search").setRangeText(key, byId("search").selectionStart, byId("search").selectionEnd, "end");
  await search();
}

async function search() {
  const text = byId("search").value.trim(), found = text ? await app.backend.search(text) : [];
  if (text !== byId("search").value.trim()) return;
  Object.assign(list, { inText: new Set(found), selected: 0 });
  drawList();
}

function drawList() {
  const words = byId("search").value.toLowerCase().split(/\s+/), status = byId("status").value, all = app.overview.queues.all;
  const matches = (row) => list.inText.has(row.id) || words.every((word) => [row.id, row.intent, ...row.events.map((event) => event.by)].join(" ").toLowerCase().includes(word));
  const found = all.filter((row) => (!status || row.status === status || row.verdict === status) && matches(row));
  list.shown = found.slice(0, MOST_LISTED);
  fill("found", `${found.length} of ${all.length} cases${found.length > MOST_LISTED ? `; the first ${MOST_LISTED} are listed` : ""}`);
  fill("rows", element("tr", ["Case", "Intent", "Label", "Review", "Who did what"].map((title) => element("th", title))), list.shown.map((row, number) => {
    const cells = [row.id, row.intent, STATUSES[row.status], STATUSES[row.verdict], row.events.map((event) => element("div.soft", eventText(event)))];
    const line = element("tr", cells.map((cell) => element("td", cell)));
    line.setAttribute("aria-selected", number === list.selected);
    line.onclick = () => perform(() => jumpTo(row.id));
    return line;
  }));
}

// A case opens for review if that is what the list was filtered by.
function jumpTo(id) {
  return openQueue(["unreviewed", "approved", "rejected"].includes(byId("status").value) ? "review" : "all", id);
}

function listKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") perform(() => openQueue(app.queue, app.view?.id));
  else if (event.key === "Enter") perform(() => list.searched.then(() => list.shown[list.selected] && jumpTo(list.shown[list.selected].id)));
  else if (step && event.target !== byId("status")) {
    list.selected = Math.max(0, Math.min(list.shown.length - 1, list.selected + step));
    drawList();
    byId("rows").children[list.selected + 1]?.scrollIntoView({ block: "nearest" });
  } else return;
  event.preventDefault();
}

fill("status", Object.entries(STATUSES).map(([value, text]) => Object.assign(element("option", text), { value })));
byId("search").oninput = byId("status").onchange = () => (list.searched = search().catch((error) => tell(error.message, "bad")));
