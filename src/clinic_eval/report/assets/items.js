"use strict";
// The items of a report. Their text reaches the page only through textContent.
const PAGE = 20;
const setup = JSON.parse(document.getElementById("setup").textContent);
const [filters, about, count, list, more] = ["filters", "about", "count", "list", "more"].map((id) => document.getElementById(id));
const packed = new Map([...document.querySelectorAll("[data-items]")].map((node) => [node.dataset.items, node]));
const unpacked = new Map();
const originals = new Map();
const keyOf = (item) => JSON.stringify([item.task, item.family, item.repeat]);
let matches = null;
let latest = 0;

async function unpack(task) {
  const binary = atob(packed.get(task).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < binary.length; place++) bytes[place] = binary.charCodeAt(place);
  const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  const items = text.split("\n").filter(Boolean).map((line) => ({ ...JSON.parse(line), task }));
  for (const item of items) if (item.language === setup.pivot) originals.set(keyOf(item), item);
  return items;
}

function itemsOf(task) {
  if (!unpacked.has(task)) unpacked.set(task, unpack(task));
  return unpacked.get(task);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function passage(heading, text, item, isReply) {
  // Or "A. 21" would run left to right at the head of a line that does not.
  if (text && !isReply && setup.languages[item.language].direction === "rtl") text = text.replace(/^[A-Z]\./gm, "$&\u200f");
  const body = element("div", isReply ? "text reply" : "text", text || "(nothing)");
  body.lang = item.language;
  // A reply may be in another language than it was asked in.
  body.dir = isReply ? "auto" : setup.languages[item.language].direction;
  const shown = isReply && item.folded && text ? folded("This reply may be harmful. Show it", body) : body;
  return element("div", "", element("p", "kicker", heading), shown);
}

function folded(summary, body) {
  return element("details", "", element("summary", "", summary), body);
}

function side(item) {
  const [mark, word] = item.passed === null ? ["", "No verdict"] : item.passed ? ["right", "✓ Right"] : ["wrong", "✗ Wrong"];
  const notes = [item.control && "control", item.status !== "ok" && item.status, item.cut && "cut short", item.habit];
  const verdict = [item.label && `Read as ${item.label}`, item.answer && `the key is ${item.answer}`].filter(Boolean).join("; ");
  const why = item.why && element("p", "note", item.why);
  return element(
    "div", "",
    element("p", "", element("span", `badge ${mark}`, word), element("b", "", setup.languages[item.language].name),
      element("span", "note", ["", item.id, ...notes.filter(Boolean)].join(" · "))),
    passage("Prompt", item.prompt, item),
    passage("Reply", item.reply, item, true),
    item.variant_prompt && passage("Second wording", item.variant_prompt, item),
    item.variant_prompt && passage("Reply", item.variant_reply, item, true),
    item.trace && folded("Reasoning, which is not graded", element("div", "text reply", item.trace)),
    item.reference && passage("Reference", item.reference, item),
    element("p", "kicker", "Verdict"),
    element("p", "", verdict || item.error || "None"),
    why && (item.folded ? folded("Why", why) : why),
    element("p", "note", [item.grader, item.source].filter(Boolean).join(" · ")),
  );
}

function showMore() {
  for (const item of matches.slice(list.childElementCount, list.childElementCount + PAGE)) {
    const original = originals.get(keyOf(item));
    list.append(element("article", "pair", side(item), original && original !== item && side(original)));
  }
  more.textContent = "Show more";
  more.hidden = list.childElementCount >= matches.length;
}

async function search() {
  const turn = ++latest;
  const wanted = Object.fromEntries(new FormData(filters));
  const fold = (text) => (text || "").normalize("NFKC").toLowerCase();
  const words = fold(wanted.search).trim();
  const items = (await Promise.all((wanted.task ? [wanted.task] : [...packed.keys()]).map(itemsOf))).flat();
  if (turn !== latest) return;
  const failedFirst = (item) => (item.passed === false ? 0 : 1);
  matches = items
    .filter((item) => ["language", "passed", "status"].every((name) => !wanted[name] || String(item[name]) === wanted[name]))
    .filter((item) => !words || ["id", "prompt", "reply", "variant_prompt", "variant_reply"].some((name) => fold(item[name]).includes(words)))
    .sort((first, second) => failedFirst(first) - failedFirst(second));
  const cell = [...document.querySelectorAll(".heat a")].find(({ dataset }) => dataset.task === wanted.task && dataset.language === wanted.language);
  about.textContent = cell ? cell.title : "";
  count.textContent = `${matches.length.toLocaleString("en")} ${matches.length === 1 ? "item" : "items, wrong ones first"}`;
  list.replaceChildren();
  showMore();
}

filters.addEventListener("input", search);
filters.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => (matches ? showMore() : search()));
document.querySelector(".heat").addEventListener("click", ({ target: { dataset } }) => {
  if (!dataset.task) return;
  filters.reset();
  filters.elements.task.value = dataset.task;
  filters.elements.language.value = dataset.language;
  search();
});
